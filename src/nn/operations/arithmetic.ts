// Broadcasting, its adjoint (the sum) and arithmetic: each one's gradient needs the others.
import { defineOperation, type Value } from "../graph.js";
import { broadcastShapes, demand, entries, resolveAxis, type Shape, sameShape } from "../shape.js";
import { reshape } from "./layout.js";
import { batchSize, lift, type Operand } from "./sources.js";

export type Axes = number | readonly number[];
type Binary = (left: Operand, right: Operand) => Value;

function binary(name: string, op: string, gradient: (upstream: Value, node: Value) => Value[]): Binary {
  const build = defineOperation({
    name,
    shape: ([left, right]) => broadcastShapes(left, right),
    emit: (onnx, inputs) => onnx.node(op, inputs),
    gradient: (upstream, node) => gradient(upstream, node).map((part, i) => sumTo(part, node.inputs[i].shape)),
  });
  return (left, right) => build([lift(left), lift(right)]);
}

function comparison(name: string, op: string): Binary {
  const build = defineOperation({
    name,
    shape: ([left, right]) => broadcastShapes(left, right),
    emit: (onnx, inputs) => onnx.node("Cast", [onnx.node(op, inputs)], { to: 1 }),
  });
  return (left, right) => build([lift(left), lift(right)]);
}

/** A tie sends the gradient to the left operand. */
function choose(upstream: Value, rightWins: Value): Value[] {
  const toRight = mul(upstream, rightWins);
  return [sub(upstream, toRight), toRight];
}

export const add: Binary = binary("add", "Add", (upstream) => [upstream, upstream]);
export const sub: Binary = binary("sub", "Sub", (upstream, { inputs }) => [
  upstream,
  neg(sumTo(upstream, inputs[1].shape)),
]);
export const mul: Binary = binary("mul", "Mul", (upstream, { inputs: [left, right] }) => [
  mul(upstream, right),
  mul(upstream, left),
]);
export const div: Binary = binary("div", "Div", (upstream, node) => {
  const scaled = div(upstream, node.inputs[1]);
  return [scaled, neg(sumTo(mul(scaled, node), node.inputs[1].shape))];
});
export const maximum: Binary = binary("maximum", "Max", (upstream, { inputs: [left, right] }) =>
  choose(upstream, greater(right, left)),
);
export const minimum: Binary = binary("minimum", "Min", (upstream, { inputs: [left, right] }) =>
  choose(upstream, less(right, left)),
);

/** Comparisons give 1 or 0, and have no gradient. */
export const greater: Binary = comparison("greater", "Greater");
export const equal: Binary = comparison("equal", "Equal");
export const less: Binary = (left, right) => greater(right, left);

export function neg(x: Value): Value {
  return mul(x, -1);
}

export function clip(x: Value, low: Operand, high: Operand): Value {
  return minimum(maximum(x, low), high);
}

const broadcasting = defineOperation<Shape>({
  name: "broadcast",
  shape([from], to) {
    demand(sameShape(broadcastShapes(from, to), to), "the target shape is smaller");
    return to;
  },
  emit: (onnx, [x], { shape }) => onnx.node("Expand", [x, onnx.sizes(shape)]),
  gradient: (upstream, { inputs: [x] }) => [sumTo(upstream, x.shape)],
});

export function broadcast(x: Operand, shape: Shape): Value {
  const value = lift(x);
  return sameShape(value.shape, shape) ? value : broadcasting([value], shape);
}

const collapse = ([shape]: Shape[], axes: number[]): Shape => shape.map((size, i) => (axes.includes(i) ? 1 : size));

const summing = defineOperation<number[]>({
  name: "sum",
  shape: collapse,
  emit: (onnx, [x], { settings: axes }) => onnx.node("ReduceSum", [x, onnx.integers(axes)]),
  gradient: (upstream, { inputs: [x] }) => [broadcast(upstream, x.shape)],
});

const largest = defineOperation<number[]>({
  name: "max",
  shape: collapse,
  emit: (onnx, inputs, { settings: axes }) => onnx.node("ReduceMax", inputs, { axes }),
  gradient(upstream, node) {
    const winners = equal(node.inputs[0], node);
    return [mul(winners, div(upstream, sum(winners, node.settings, true)))];
  },
});

function listAxes({ shape }: Value, axes: Axes | undefined): number[] {
  return axes === undefined ? [...shape.keys()] : [axes].flat().map((axis) => resolveAxis(shape, axis));
}

function reduce(build: typeof summing, x: Value, axes: Axes | undefined, keep: boolean): Value {
  const listed = listAxes(x, axes);
  const reduced = listed.every((axis) => x.shape[axis] === 1) ? x : build([x], listed);
  const remaining = x.shape.filter((_, axis) => !listed.includes(axis));
  return keep ? reduced : reshape(reduced, remaining);
}

/** Reductions cover every axis unless told which. With `keep`, the reduced axes stay, with size 1. */
export function sum(x: Value, axes?: Axes, keep = false): Value {
  return reduce(summing, x, axes, keep);
}

export function mean(x: Value, axes?: Axes, keep = false): Value {
  const sizes = listAxes(x, axes).map((axis) => x.shape[axis]);
  const total = mul(sum(x, axes, keep), 1 / entries(sizes));
  return sizes.reduce((result, size) => (size < 0 ? div(result, batchSize()) : result), total);
}

/** Tied entries share the gradient equally. */
export function max(x: Value, axes?: Axes, keep = false): Value {
  return reduce(largest, x, axes, keep);
}

export function min(x: Value, axes?: Axes, keep = false): Value {
  return neg(max(neg(x), axes, keep));
}

/** Undoes broadcasting from `shape`, by summing. */
export function sumTo(x: Value, shape: Shape): Value {
  const rank = x.shape.length;
  const axes = [...x.shape.keys()].filter((axis) => (shape.at(axis - rank) ?? 1) !== x.shape[axis]);
  return reshape(sum(x, axes, true), shape);
}
