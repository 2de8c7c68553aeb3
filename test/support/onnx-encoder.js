import { writeFileSync } from "node:fs";
import { encodeModel } from "../../dist/runtime/onnx.js";

/** Writes an ONNX encoder whose embedding is the mean of each quarter of each channel of a 16 px image. */
export function writeQuarterEncoder(path, { channels = 3, dims = ["rows", channels, 16, 16], gain = 1 } = {}) {
  const model = encodeModel({
    inputs: [{ name: "pixels", type: "float32", dims }],
    outputs: [
      { name: "maps", type: "float32", dims: ["rows", channels, 2, 2] },
      { name: "pooled", type: "float32", dims: ["rows", 4 * channels] },
    ],
    nodes: [
      { op: "Mul", inputs: ["pixels", "gain"], outputs: ["scaled"] },
      {
        op: "AveragePool",
        inputs: ["scaled"],
        outputs: ["maps"],
        attributes: { kernel_shape: [8, 8], strides: [8, 8] },
      },
      { op: "Flatten", inputs: ["maps"], outputs: ["pooled"] },
    ],
    constants: new Map([["gain", { dims: [], data: Float32Array.of(gain) }]]),
  });
  writeFileSync(path, model);
  return path;
}
