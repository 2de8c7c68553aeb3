import { defineOperation, type Value } from "../graph.js";
import { demand, entries, resolveAxis, type Shape, sameShape, showShape } from "../shape.js";

const reshaping = defineOperation<Shape>({
  name: "reshape",
  rearranges: true,
  shape([from], to) {
    const fits = [1, 2].every((rows) => entries(from, rows) === entries(to, rows));
    demand(fits && to.every(Number.isInteger), `cannot become ${showShape(to)}`);
    return to;
  },
  emit: (onnx, [x], { shape }) => onnx.reshape(x, shape),
  gradient: (upstream, { inputs: [x] }) => [reshape(upstream, x.shape)],
});

/** No size is inferred: −1 is `BATCH`, and `BATCH * k` is k entries for each row. */
export function reshape(x: Value, shape: Shape): Value {
  if (sameShape(x.shape, shape)) return x;
  return reshaping.made(x) ? reshape(x.inputs[0], shape) : reshaping([x], shape);
}

const transposing = defineOperation<readonly number[]>({
  name: "transpose",
  shape([shape], order) {
    demand(order.length === shape.length && shape.every((_, axis) => order.includes(axis)), `bad order ${order}`);
    return order.map((axis) => shape[axis]);
  },
  emit: (onnx, inputs, { settings: perm }) => onnx.node("Transpose", inputs, { perm }),
  gradient(upstream, { settings: order }) {
    const inverse = order.map((_, axis) => order.indexOf(axis));
    return [transpose(upstream, inverse)];
  },
});

/** Axis i of the result is axis `order[i]` of x. */
export function transpose(x: Value, order: readonly number[] = [1, 0]): Value {
  return transposing([x], order);
}

const joining = defineOperation<number>({
  name: "concat",
  shape(shapes, axis) {
    const fits = (shape: Shape): boolean => shape[axis] >= 0 && sameShape(shape.with(axis, 0), shapes[0].with(axis, 0));
    demand(shapes.every(fits), `the parts must agree outside axis ${axis}, which cannot be the batch`);
    const total = shapes.reduce((size, shape) => size + shape[axis], 0);
    return shapes[0].with(axis, total);
  },
  emit: (onnx, inputs, { settings: axis }) => onnx.node("Concat", inputs, { axis }),
  gradient(upstream, { inputs, settings: axis }) {
    let end = 0;
    return inputs.map(({ shape }) => {
      end += shape[axis];
      return slice(upstream, end - shape[axis], end, axis);
    });
  },
});

export function concat(parts: Value[], axis = -1): Value {
  return parts.length === 1 ? parts[0] : joining(parts, resolveAxis(parts[0].shape, axis));
}

const slicing = defineOperation<{ axis: number; start: number; end: number }>({
  name: "slice",
  shape([shape], { axis, start, end }) {
    demand(start >= 0 && start <= end && end <= shape[axis], `axis ${axis} has no range ${start} to ${end}`);
    return shape.with(axis, end - start);
  },
  emit: (onnx, [x], { settings: { axis, start, end } }) =>
    onnx.node("Slice", [x, onnx.integers([start]), onnx.integers([end]), onnx.integers([axis])]),
  gradient: (upstream, { inputs: [x], settings: { axis, start, end } }) => [
    pad(upstream, start, x.shape[axis] - end, axis),
  ],
});

/** Entries start … end − 1 along an axis other than the batch. */
export function slice(x: Value, start: number, end: number, axis = -1): Value {
  const along = resolveAxis(x.shape, axis);
  return start === 0 && end === x.shape[along] ? x : slicing([x], { axis: along, start, end });
}

const zeroFilled = defineOperation<Shape>({
  name: "zeros",
  shape: (_, shape) => shape,
  emit: (onnx, _, { shape }) => onnx.filled(shape, 0),
});

export function zeros(shape: Shape): Value {
  return zeroFilled([], shape);
}

/** Zeros before and after, along one axis. */
export function pad(x: Value, before: number, after: number, axis = -1): Value {
  const margin = (size: number): Value[] => (size > 0 ? [zeros(x.shape.with(axis, size))] : []);
  return concat([...margin(before), x, ...margin(after)], axis);
}

const stopping = defineOperation({ name: "stopGradient", shape: ([shape]) => shape, emit: (_, [x]) => x });

/** The same numbers, held constant in differentiation. */
export function stopGradient(x: Value): Value {
  return stopping([x]);
}

type GradientRule = (upstream: Value) => Value[];

const overriding = defineOperation<GradientRule>({
  name: "withGradient",
  shape: ([shape]) => shape,
  emit: (_, [result]) => result,
  gradient: (upstream, { settings: rule }) => [null, ...rule(upstream)],
});

/** `result`, whose gradients for `inputs` come from `rule`, where that is cheaper than differentiating its parts. */
export function withGradient(result: Value, inputs: Value[], rule: GradientRule): Value {
  return overriding([result, ...inputs], rule);
}
