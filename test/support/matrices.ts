import type { Random } from "../../src/base/random.js";
import type { Features } from "../../src/linalg/features.js";
import { type Matrix, tabulate } from "../../src/linalg/matrix.js";

export const context = { seed: 1, check() {} };

export const entry = (matrix: Matrix, i: number, j: number) => matrix.data[i * matrix.cols + j];

export const gaussian = (random: Random, rows: number, cols: number) => tabulate(rows, cols, () => random.normal());

export const identity = (size: number) => tabulate(size, size, (i, j) => Number(i === j));

export const sideBySide = (a: Matrix, b: Matrix) =>
  tabulate(a.rows, a.cols + b.cols, (i, j) => (j < a.cols ? entry(a, i, j) : entry(b, i, j - a.cols)));

export const toRows = (matrix: Matrix) =>
  Array.from({ length: matrix.rows }, (_, i) => [...matrix.data.subarray(i * matrix.cols, (i + 1) * matrix.cols)]);

/** The product by its definition, as a reference. */
export function times(a: Matrix, b: Matrix): Matrix {
  return tabulate(a.rows, b.cols, (i, j) => {
    let total = 0;
    for (let k = 0; k < a.cols; k++) total += entry(a, i, k) * entry(b, k, j);
    return total;
  });
}

export const flipped = (a: Matrix) => tabulate(a.cols, a.rows, (i, j) => entry(a, j, i));

/** The cross-covariance by its definition, with divisor n. */
export function plainCovariance(a: Matrix, b = a): Matrix {
  const centred = (x: Matrix) => {
    const ones = tabulate(1, x.rows, () => 1);
    const totals = times(ones, x).data;
    return tabulate(x.rows, x.cols, (i, j) => entry(x, i, j) - totals[j] / x.rows);
  };
  const scatter = times(flipped(centred(a)), centred(b));
  return { ...scatter, data: scatter.data.map((value) => value / a.rows) };
}

/** The largest difference between entries; NaN if one is NaN, and infinite if the sizes differ. */
export function distance(a: Matrix | ArrayLike<number>, b: Matrix | ArrayLike<number>): number {
  const [x, y] = [a, b].map((values) => Array.from("data" in values ? values.data : values));
  if (x.length !== y.length) return Number.POSITIVE_INFINITY;
  return x.reduce((largest, value, i) => Math.max(largest, Math.abs(value - y[i])), 0);
}

/** The same values with every `step`-th column stored sparse. */
export function withSparseColumns(features: Features, step = 1): Features {
  const columns = (features.columns as Float32Array[]).map((column, j) => {
    if (j % step !== 0) return column;
    const rows = Int32Array.from(column.keys()).filter((i) => column[i] !== 0);
    return { rows, values: Float32Array.from(rows, (i) => column[i]) };
  });
  return { rows: features.rows, columns };
}

/** Unit-variance views in which raw column k and expert column k have correlation `correlations[k]`. */
export function pairedViews(random: Random, rows: number, correlations: number[], rawColumns = correlations.length) {
  const raw = gaussian(random, rows, rawColumns);
  const expert = tabulate(
    rows,
    correlations.length,
    (i, k) => correlations[k] * entry(raw, i, k) + Math.sqrt(1 - correlations[k] ** 2) * random.normal(),
  );
  return { raw, expert };
}
