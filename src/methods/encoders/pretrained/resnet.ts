import type { Architecture } from "./backbone.js";

const EPSILON = 1e-5;

/** He et al. (2016), with so many blocks in each stage. A bottleneck strides in its 3 × 3 convolution. */
export function resnet(stages: number[], block: "basic" | "bottleneck"): Architecture {
  const [layers, strided] = block === "basic" ? [2, 1] : [3, 2];
  return (net, images) => {
    const { onnx } = net;
    const relu = (x: string): string => onnx.node("Relu", [x]);
    const normed = (x: string, name: string, norm: string, stride: number): string =>
      net.convolution(x, name, { stride, norm: { name: norm, epsilon: EPSILON } });

    const stem = relu(normed(images, "conv1", "bn1", 2));
    let maps = onnx.node("MaxPool", [stem], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] });
    for (const [stage, blocks] of stages.entries()) {
      for (let index = 0; index < blocks; index++) {
        const name = `layer${stage + 1}.${index}`;
        const stride = stage > 0 && index === 0 ? 2 : 1;
        let branch = maps;
        for (let layer = 1; layer <= layers; layer++) {
          branch = normed(branch, `${name}.conv${layer}`, `${name}.bn${layer}`, layer === strided ? stride : 1);
          if (layer < layers) branch = relu(branch);
        }
        const widens = index === 0 && (stage > 0 || block === "bottleneck");
        const shortcut = widens ? normed(maps, `${name}.downsample.0`, `${name}.downsample.1`, stride) : maps;
        maps = relu(onnx.node("Add", [branch, shortcut]));
      }
    }
    return maps;
  };
}
