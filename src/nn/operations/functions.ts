import type { Emitter } from "../emitter.js";
import { defineOperation, type Value } from "../graph.js";
import { add, div, mul, sub, sum } from "./arithmetic.js";

type Unary = (x: Value) => Value;

function unary(
  name: string,
  emit: string | ((onnx: Emitter, x: string, node: Value) => string),
  gradient?: (upstream: Value, x: Value, y: Value) => Value,
): Unary {
  const build = defineOperation({
    name,
    shape: ([shape]) => shape,
    emit: (onnx, [x], node) => (typeof emit === "string" ? onnx.node(emit, [x]) : emit(onnx, x, node)),
    gradient: gradient && ((upstream, node) => [gradient(upstream, node.inputs[0], node)]),
  });
  return (x) => build([x]);
}

// A ramp so steep that it is a step for every normal float32. The runtime vectorises it, unlike Sign and Greater.
const isPositive: Unary = unary("isPositive", (onnx, x) =>
  onnx.node("HardSigmoid", [x], { alpha: { float: 2 ** 127 }, beta: { float: 0 } }),
);

export const sign: Unary = unary("sign", "Sign");
export const exp: Unary = unary("exp", "Exp", (upstream, _, y) => mul(upstream, y));
export const log: Unary = unary("log", "Log", (upstream, x) => div(upstream, x));
export const sqrt: Unary = unary("sqrt", "Sqrt", (upstream, _, y) => div(mul(upstream, 0.5), y));
export const abs: Unary = unary("abs", "Abs", (upstream, x) => mul(upstream, sign(x)));
export const relu: Unary = unary("relu", "Relu", (upstream, _, y) => mul(upstream, isPositive(y)));
export const softplus: Unary = unary("softplus", "Softplus", (upstream, x) => mul(upstream, sigmoid(x)));
export const square: Unary = unary(
  "square",
  (onnx, x) => onnx.node("Mul", [x, x]),
  (upstream, x) => mul(mul(upstream, 2), x),
);

// The runtime's own Sigmoid is off by up to 1e-7, which takes it to 0 or out of [0, 1] in the tails.
export const sigmoid: Unary = unary(
  "sigmoid",
  (onnx, x) => onnx.node("Reciprocal", [onnx.node("Add", [onnx.node("Exp", [onnx.node("Neg", [x])]), onnx.scalar(1)])]),
  (upstream, _, y) => mul(upstream, mul(y, sub(1, y))),
);

// Its Tanh can likewise pass ±1.
export const tanh: Unary = unary(
  "tanh",
  (onnx, x) => onnx.node("Clip", [onnx.node("Tanh", [x]), onnx.scalar(-1), onnx.scalar(1)]),
  (upstream, _, y) => mul(upstream, sub(1, square(y))),
);

/** The standard normal distribution function. */
export const normalCdf: Unary = unary(
  "normalCdf",
  (onnx, x) => {
    const erf = onnx.node("Erf", [onnx.node("Mul", [x, onnx.scalar(Math.SQRT1_2)])]);
    return onnx.node("HardSigmoid", [erf], { alpha: { float: 0.5 }, beta: { float: 0.5 } });
  },
  (upstream, x) => mul(upstream, exp(add(mul(square(x), -0.5), -0.5 * Math.log(2 * Math.PI)))),
);

export const gelu: Unary = (x) => mul(x, normalCdf(x));
export const silu: Unary = (x) => mul(x, sigmoid(x));

/** Over the last axis. */
export const softmax: Unary = unary("softmax", "Softmax", (upstream, _, y) =>
  mul(y, sub(upstream, sum(mul(upstream, y), -1, true))),
);

/** Over the last axis. */
export const logSoftmax: Unary = unary("logSoftmax", "LogSoftmax", (upstream, _, y) =>
  sub(upstream, mul(exp(y), sum(upstream, -1, true))),
);

export const ACTIVATIONS = { relu, gelu, silu, tanh } as const;
export type Activation = keyof typeof ACTIVATIONS;
