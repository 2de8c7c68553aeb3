import { defineOperation, type Value } from "../graph.js";

const middle = defineOperation({
  name: "median",
  shape: () => [],
  emit(onnx, inputs) {
    const flat = inputs.map((input) => onnx.node("Reshape", [input, onnx.integers([-1])]));
    const values =
      flat.length === 1 ? flat[0] : onnx.node("Compress", [flat[0], onnx.node("Cast", [flat[1]], { to: 9 })]);
    // A zero stands in for an empty selection, and is cut off again from any other.
    const count = onnx.node("Max", [onnx.node("Shape", [values]), onnx.integers([1])]);
    const padded = onnx.node("Concat", [values, onnx.filled([1], 0)], { axis: 0 });
    const candidates = onnx.node("Slice", [padded, onnx.integers([0]), count]);
    const half = onnx.node("Div", [onnx.node("Add", [count, onnx.integers([1])]), onnx.integers([2])]);
    const lower = onnx.node("TopK", [candidates, half], { largest: 0, sorted: 0 }, 2);
    return onnx.node("ReduceMax", [lower], { keepdims: 0 });
  },
});

/**
 * The lower median of all entries, or of those where `mask` (of the same shape) is not zero; 0 if there are none.
 * It is held constant in differentiation, as a kernel's bandwidth should be.
 */
export function median(x: Value, mask?: Value): Value {
  return middle(mask ? [x, mask] : [x]);
}
