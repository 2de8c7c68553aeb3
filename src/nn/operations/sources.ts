import { defineOperation, type Value } from "../graph.js";
import { BATCH, demand, entries, isBatched, type Shape } from "../shape.js";

/** A value, or a number that stands for a constant. */
export type Operand = Value | number;

/** How a parameter starts: one number throughout, given numbers, uniform on ± a bound, or normal with a deviation. */
export type Initial = number | ArrayLike<number> | { uniform: number } | { normal: number };

/** Standard normal, uniform on [0, 1), or a dropout mask: 0 with the given probability, and otherwise scaled to mean 1. */
export type Distribution = "normal" | "uniform" | { drop: number };

/** Numbers that are supplied when the graph runs. */
export type Source = { name: string; shape: Shape } & (
  | { kind: "input" }
  | { kind: "parameter"; initial: Initial; decays: boolean; frozen: boolean }
  | { kind: "noise"; distribution: Distribution }
);

export const source = defineOperation<Source>({
  name: "source",
  shape(_, { name, shape, kind }) {
    demand(shape.every(Number.isInteger), `${name} has a size that is not a whole number`);
    demand(kind !== "parameter" || !isBatched(shape), `parameter ${name} cannot have a batch axis`);
    return shape;
  },
});

const constantOf = defineOperation<{ shape: Shape; data: Float32Array }>({
  name: "constant",
  shape(_, { shape, data }) {
    demand(!isBatched(shape) && entries(shape) === data.length, "the numbers do not fill the shape");
    return shape;
  },
  emit: (onnx, _, { settings: { shape, data } }) =>
    shape.length === 0 ? onnx.scalar(data[0]) : onnx.tensor({ dims: shape, data }),
});

const rowCount = defineOperation({
  name: "batchSize",
  shape: () => [],
  emit: (onnx) => onnx.reshape(onnx.node("Cast", [onnx.sizes([BATCH])], { to: 1 }), []),
});

const counting = defineOperation<number>({
  name: "positions",
  shape: (_, size) => [size],
  emit(onnx, _, { shape }) {
    const end = onnx.reshape(onnx.node("Cast", [onnx.sizes(shape)], { to: 1 }), []);
    return onnx.node("Range", [onnx.scalar(0), end, onnx.scalar(1)]);
  },
});

export function constant(values: ArrayLike<number>, shape: Shape = [values.length]): Value {
  return constantOf([], { shape, data: Float32Array.from(values) });
}

export function lift(operand: Operand): Value {
  return typeof operand === "number" ? constant([operand], []) : operand;
}

/** The number of rows in the batch, as a scalar. */
export function batchSize(): Value {
  return rowCount([]);
}

/** 0 … size − 1. The size may be `BATCH`. */
export function positions(size: number): Value {
  return counting([], size);
}
