import type { Architecture, ConvolutionOptions } from "./backbone.js";

const EPSILON = 1e-3;

const STAGES = [
  { block: "plain", blocks: 2, stride: 1 },
  { block: "fused", blocks: 4, stride: 2 },
  { block: "fused", blocks: 4, stride: 2 },
  { block: "depthwise", blocks: 6, stride: 2 },
  { block: "depthwise", blocks: 9, stride: 1 },
  { block: "depthwise", blocks: 15, stride: 2 },
] as const;

/** EfficientNetV2-S (Tan and Le, 2021), with the padding and batch norm of its TensorFlow weights. */
export const efficientNetV2S: Architecture = (net, images) => {
  const { onnx } = net;
  const gated = (x: string, gate: string): string => onnx.node("Mul", [x, onnx.node("Sigmoid", [gate])]);
  const silu = (x: string): string => gated(x, x);
  const normed = (x: string, name: string, norm: string, options?: ConvolutionOptions): string =>
    net.convolution(x, name, { ...options, same: true, norm: { name: norm, epsilon: EPSILON } });

  const branches = {
    plain: (x: string, at: string): string => silu(normed(x, `${at}.conv`, `${at}.bn1`)),
    fused: (x: string, at: string, stride: number): string =>
      normed(silu(normed(x, `${at}.conv_exp`, `${at}.bn1`, { stride })), `${at}.conv_pwl`, `${at}.bn2`),
    depthwise(x: string, at: string, stride: number): string {
      const wide = silu(normed(x, `${at}.conv_pw`, `${at}.bn1`));
      const mixed = silu(normed(wide, `${at}.conv_dw`, `${at}.bn2`, { stride, groups: net.channels(`${at}.conv_dw`) }));
      const squeezed = silu(net.convolution(onnx.node("GlobalAveragePool", [mixed]), `${at}.se.conv_reduce`));
      return normed(gated(mixed, net.convolution(squeezed, `${at}.se.conv_expand`)), `${at}.conv_pwl`, `${at}.bn3`);
    },
  };

  let maps = silu(normed(images, "conv_stem", "bn1", { stride: 2 }));
  for (const [stage, { block, blocks, stride }] of STAGES.entries()) {
    for (let index = 0; index < blocks; index++) {
      const branch = branches[block](maps, `blocks.${stage}.${index}`, index === 0 ? stride : 1);
      maps = index === 0 && stage > 0 ? branch : onnx.node("Add", [branch, maps]);
    }
  }
  return silu(normed(maps, "conv_head", "bn2"));
};
