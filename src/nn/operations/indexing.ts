import type { Emitter } from "../emitter.js";
import { type Builder, defineOperation, type Value } from "../graph.js";
import { demand, entries, resolveAxis, type Shape } from "../shape.js";
import { equal } from "./arithmetic.js";
import { reshape } from "./layout.js";
import { matmul } from "./products.js";
import { positions } from "./sources.js";

/** Whole numbers of any shape, to that shape plus an axis of `size` (which may be `BATCH`). */
export function oneHot(indices: Value, size: number): Value {
  return equal(reshape(indices, [...indices.shape, 1]), positions(size));
}

/** The size of one axis that holds all the entries of a shape. */
export function flatSize(shape: Shape): number {
  const batchAxes = shape.filter((size) => size < 0).length;
  demand(batchAxes <= 1, "two batch axes cannot merge into one");
  return batchAxes ? -entries(shape) : entries(shape);
}

const gathering = defineOperation({
  name: "gatherRows",
  shape: ([table, indices]) => [...indices, ...table.slice(1)],
  emit: (onnx, [table, indices]) => onnx.node("Gather", [table, onnx.node("Cast", [indices], { to: 7 })]),
  // A product, because the runtime's scatter adds repeated rows in no fixed order.
  gradient(upstream, { inputs: [table, indices] }) {
    const count = flatSize(indices.shape);
    const chosen = oneHot(reshape(indices, [count]), table.shape[0]);
    const rows = reshape(upstream, [count, flatSize(table.shape.slice(1))]);
    return [reshape(matmul(chosen, rows, { transposeLeft: true }), table.shape), null];
  },
});

/** The rows of `table` that `indices` name when the graph runs: an embedding's, or the batch's in another order. */
export function gatherRows(table: Value, indices: Value): Value {
  return gathering([table, indices]);
}

interface Selection {
  axis: number;
  indices: Int32Array;
  /** The length of the axis that `indices` point into. */
  size: number;
}

function emitTake(onnx: Emitter, x: string, indices: ArrayLike<number>, axis: number): string {
  return onnx.node("Gather", [x, onnx.tensor({ dims: [indices.length], data: Int32Array.from(indices) })], { axis });
}

const taking: Builder<Selection> = defineOperation<Selection>({
  name: "take",
  rearranges: true,
  shape([shape], { axis, indices, size }) {
    demand(size > 0 && indices.every((index) => index >= -1 && index < size), `an index lies outside axis ${axis}`);
    return shape.with(axis, indices.length);
  },
  emit(onnx, [x], { shape, settings: { axis, indices } }) {
    // ONNX counts −1 from the end, where the zeros go.
    const padded = indices.includes(-1) ? onnx.node("Concat", [x, onnx.filled(shape.with(axis, 1), 0)], { axis }) : x;
    return emitTake(onnx, padded, indices, axis);
  },
  gradient: (upstream, { settings }) => [scattering([upstream], settings)],
});

const scattering: Builder<Selection> = defineOperation<Selection>({
  name: "scatter",
  shape([shape], { axis, indices, size }) {
    demand(shape[axis] === indices.length, "each entry needs one index");
    return shape.with(axis, size);
  },
  // Targets with equally many contributions form a group, which is a sum of gathers. A last gather restores the order.
  emit(onnx, [x], { shape, settings: { axis, indices, size } }) {
    const contributions = Array.from({ length: size }, (): number[] => []);
    for (const [position, target] of indices.entries()) if (target >= 0) contributions[target].push(position);
    const places = new Int32Array(size);
    let placed = 0;
    const groups = [...new Set(contributions.map((list) => list.length))].map((count) => {
      const targets = [...contributions.keys()].filter((target) => contributions[target].length === count);
      for (const target of targets) places[target] = placed++;
      if (count === 0) return onnx.filled(shape.with(axis, targets.length), 0);
      const nth = (n: number): number[] => targets.map((target) => contributions[target][n]);
      const terms = Array.from({ length: count }, (_, n) => emitTake(onnx, x, nth(n), axis));
      return terms.reduce((total, term) => onnx.node("Add", [total, term]));
    });
    return groups.length === 1 ? groups[0] : emitTake(onnx, onnx.node("Concat", groups, { axis }), places, axis);
  },
  gradient: (upstream, { settings }) => [taking([upstream], settings)],
});

/** Fixed positions along an axis. They may repeat, and −1 gives zeros. */
export function take(x: Value, indices: ArrayLike<number>, axis = -1): Value {
  const along = resolveAxis(x.shape, axis);
  return taking([x], { axis: along, indices: Int32Array.from(indices), size: x.shape[along] });
}

/** The adjoint of `take`: adds entry i along an axis to position `indices[i]` of `size` zeros, and drops it at −1. */
export function scatter(x: Value, indices: ArrayLike<number>, size: number, axis = -1): Value {
  return scattering([x], { axis: resolveAxis(x.shape, axis), indices: Int32Array.from(indices), size });
}
