import { defineOperation, type Value } from "../graph.js";
import { broadcastShapes, demand, type Shape, sameShape } from "../shape.js";
import { sumTo } from "./arithmetic.js";

/** Which operands have their last two axes swapped first. */
export interface Transposes {
  transposeLeft?: boolean;
  transposeRight?: boolean;
}

function swapLast(items: Shape): Shape {
  return [...items.slice(0, -2), ...items.slice(-2).reverse()];
}

const product = defineOperation<Transposes>({
  name: "matmul",
  shape(shapes, { transposeLeft, transposeRight }) {
    const left = transposeLeft ? swapLast(shapes[0]) : shapes[0];
    const right = transposeRight ? swapLast(shapes[1]) : shapes[1];
    demand(left.length >= 2 && right.length >= 2, "both operands need two axes or more");
    demand(left.at(-1) === right.at(-2), "the inner sizes differ");
    return [...broadcastShapes(left.slice(0, -2), right.slice(0, -2)), left[left.length - 2], right[right.length - 1]];
  },
  emit(onnx, inputs, { shape, inputs: operands, settings: { transposeLeft = false, transposeRight = false } }) {
    // The runtime repacks the right operand, so where both are long, as in a convolution's gradient, put the smaller there.
    const summedOverBatch = shape.length === 2 && !transposeLeft && transposeRight && operands[0].shape[1] < 0;
    if (summedOverBatch && shape[0] > 0 && shape[0] < shape[1]) {
      return onnx.node("Transpose", [onnx.node("Gemm", inputs.toReversed(), { transB: 1 })]);
    }
    if (shape.length === 2) return onnx.node("Gemm", inputs, { transA: +transposeLeft, transB: +transposeRight });
    // The runtime folds these transposes into the product.
    const swapped = [transposeLeft, transposeRight].map((swap, i) =>
      swap ? onnx.node("Transpose", [inputs[i]], { perm: swapLast([...operands[i].shape.keys()]) }) : inputs[i],
    );
    return onnx.node("MatMul", swapped);
  },
  gradient(upstream, { inputs: [left, right], settings: { transposeLeft, transposeRight } }) {
    const toLeft = transposeLeft
      ? matmul(right, upstream, { transposeLeft: transposeRight, transposeRight: true })
      : matmul(upstream, right, { transposeRight: !transposeRight });
    const toRight = transposeRight
      ? matmul(upstream, left, { transposeLeft: true, transposeRight: transposeLeft })
      : matmul(left, upstream, { transposeLeft: !transposeLeft });
    return [sumTo(toLeft, left.shape), sumTo(toRight, right.shape)];
  },
});

/** The matrix product over the last two axes. Earlier axes broadcast. */
export function matmul(left: Value, right: Value, transposes: Transposes = {}): Value {
  return product([left, right], transposes);
}

const productPlus = defineOperation({
  name: "affine",
  shape([left, right, offset]) {
    demand(left.length === 2 && right.length === 2 && left[1] === right[0], "the matrices do not fit");
    const shape = [left[0], right[1]];
    demand(sameShape(broadcastShapes(shape, offset), shape), "the offset does not fit");
    return shape;
  },
  emit: (onnx, inputs) => onnx.node("Gemm", inputs),
  gradient: (upstream, { inputs: [left, right, offset] }) => [
    matmul(upstream, right, { transposeRight: true }),
    matmul(left, upstream, { transposeLeft: true }),
    sumTo(upstream, offset.shape),
  ],
});

/** left · right + offset for matrices, in one pass. */
export function affine(left: Value, right: Value, offset: Value): Value {
  return productPlus([left, right, offset]);
}
