import { Emitter } from "../../../nn/emitter.js";
import { encodeModel } from "../../../runtime/onnx.js";
import { type Block, type Layers, runBlocks } from "./architecture.js";
import type { FrozenNetwork } from "./frozen.js";
import type { TimmWeights } from "./timm-weights.js";

/** Nothing is differentiated, so maps stay in the runtime's own layout, where its convolutions are fastest. */
function frozenLayers(onnx: Emitter, weights: TimmWeights): Layers<string> {
  return {
    convolution(x, name, options = {}) {
      const { stride = 1, depthwise, same } = options;
      const { dims, weight, bias } = weights.filters(name, options);
      const inputs = [x, onnx.tensor({ dims, data: weight }), onnx.tensor({ dims: [bias.length], data: bias })];
      return onnx.node("Conv", inputs, {
        strides: [stride, stride],
        group: depthwise ? dims[0] : 1,
        ...(same && stride > 1 ? { auto_pad: "SAME_UPPER" } : { pads: new Array(4).fill(dims[2] >> 1) }),
      });
    },
    relu: (x) => onnx.node("Relu", [x]),
    gated: (x, gate) => onnx.node("Mul", [x, onnx.node("Sigmoid", [gate])]),
    add: (x, y) => onnx.node("Add", [x, y]),
    maxPool: (x) => onnx.node("MaxPool", [x], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] }),
    average: (x) => onnx.node("GlobalAveragePool", [x]),
  };
}

/** The first blocks of a network, up to each channel's mean or to maps of [batch, height, width, channels]. */
export function frozenBlocks(blocks: Block[], weights: TimmWeights, end: "features" | "maps"): FrozenNetwork {
  const onnx = new Emitter();
  const net = frozenLayers(onnx, weights);
  const maps = runBlocks(blocks, net, "images");
  const [output, dims] =
    end === "features"
      ? [onnx.node("Flatten", [net.average(maps)]), ["rows", "features"]]
      : [onnx.node("Transpose", [maps], { perm: [0, 2, 3, 1] }), ["rows", "down", "across", "channels"]];
  const model = encodeModel({
    inputs: [{ name: "images", type: "float32", dims: ["rows", 3, "height", "width"] }],
    outputs: [{ name: output, type: "float32", dims }],
    nodes: onnx.nodes,
    constants: onnx.constants,
  });
  return { model, input: "images", output };
}
