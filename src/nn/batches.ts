import type { Random } from "../base/random.js";

/** The numbers of a network's inputs for one batch, by name, in row-major order. */
export type Inputs = Record<string, ArrayLike<number> | number>;

export function readInput(inputs: Inputs, name: string): Float32Array | undefined {
  const given = inputs[name];
  if (typeof given === "number") return Float32Array.of(given);
  return given === undefined || given instanceof Float32Array ? given : new Float32Array(given);
}

export function batchCount(rows: number, batchSize: number | "all"): number {
  if (batchSize === "all") return 1;
  return Math.max(1, Math.min(Math.round(rows / batchSize), Math.floor(rows / 2)));
}

/**
 * One epoch: every row once, in batches whose sizes differ by at most one. A short last batch would give a noisy step,
 * and no covariance at all if it had one row.
 */
export function drawBatches(rows: Int32Array, batchSize: number | "all", random: Random): Int32Array[] {
  if (batchSize === "all") return [rows];
  const count = batchCount(rows.length, batchSize);
  const order = random.shuffle(rows.slice());
  const edge = (batch: number): number => Math.ceil((batch * rows.length) / count);
  return Array.from({ length: count }, (_, batch) => order.subarray(edge(batch), edge(batch + 1)));
}
