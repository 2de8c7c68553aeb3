import { type Features, isDense } from "../../linalg/features.js";
import { columnOf } from "../../linalg/matrix.js";
import type { Allocate } from "../../linalg/scratch.js";
import { type LearnerKernels, padded } from "./kernels.js";

/** Features in scratch memory, as the two products that a linear model needs. The last coefficient is the intercept. */
export class Design {
  readonly width: number;
  /** Each column's variance, leaving out the low-rank term. */
  readonly variances: Float64Array;
  private readonly length: number;
  private readonly rank: number;
  /** Each column's place in `buffer`, which runs: the ones, the low-rank scores, dense columns, sparse columns. */
  private readonly slots: Int32Array;
  private readonly buffer: Float32Array;
  private readonly dense: Float32Array;
  private readonly denseCount: number;
  private readonly starts: Int32Array;
  private readonly pairs: Int32Array;

  constructor(
    private readonly features: Features,
    allocate: Allocate,
    private readonly kernels: LearnerKernels,
  ) {
    const { rows, columns, minus } = features;
    const sparse = columns.flatMap((column) => (isDense(column) ? [] : [column]));
    this.width = columns.length;
    this.length = padded(rows);
    this.rank = minus?.scores.cols ?? 0;
    this.denseCount = padded(1 + this.rank + columns.length - sparse.length);
    this.dense = allocate(Float32Array, this.denseCount * this.length).fill(1, 0, rows);
    this.buffer = allocate(Float32Array, this.denseCount + sparse.length);
    this.starts = allocate(Int32Array, sparse.length + 1);
    for (const [j, column] of sparse.entries()) this.starts[j + 1] = this.starts[j] + column.rows.length;
    this.pairs = allocate(Int32Array, 2 * this.starts[sparse.length]);
    const pairValues = new Float32Array(this.pairs.buffer, this.pairs.byteOffset, this.pairs.length);
    for (let k = 0; minus && k < this.rank; k++) this.dense.set(columnOf(minus.scores, k), (1 + k) * this.length);

    let nextDense = 1 + this.rank;
    let nextSparse = 0;
    this.slots = Int32Array.from(columns, (column) => {
      if (isDense(column)) {
        this.dense.set(column, nextDense * this.length);
        return nextDense++;
      }
      for (let i = 0, at = 2 * this.starts[nextSparse]; i < column.rows.length; i++, at += 2) {
        this.pairs[at] = column.rows[i];
        pairValues[at + 1] = column.values[i];
      }
      return this.denseCount + nextSparse++;
    });
    this.variances = Float64Array.from(columns, (column) => variance(isDense(column) ? column : column.values, rows));
  }

  /** out = X · coefficients. */
  times(coefficients: Float64Array, out: Float32Array): void {
    const { buffer, rank, width, denseCount, kernels } = this;
    buffer[0] = coefficients[width];
    for (let j = 0; j < width; j++) buffer[this.slots[j]] = coefficients[j];
    const loadings = this.features.minus?.loadings.data;
    for (let k = 0; loadings && k < rank; k++) {
      let total = 0;
      for (let j = 0; j < width; j++) total += loadings[j * rank + k] * coefficients[j];
      buffer[1 + k] = -total;
    }
    kernels.clear(out.byteOffset, out.byteLength);
    kernels.addColumns(out.byteOffset, this.dense.byteOffset, buffer.byteOffset, denseCount, this.length);
    const weights = buffer.byteOffset + 4 * denseCount;
    const { starts, pairs } = this;
    kernels.addSparseColumns(out.byteOffset, starts.byteOffset, pairs.byteOffset, weights, starts.length - 1);
  }

  /** out = Xᵀ · vector. */
  transposeTimes(vector: Float32Array, out: Float64Array): void {
    const { buffer, rank, width, denseCount, kernels, starts, pairs } = this;
    kernels.dotColumns(buffer.byteOffset, this.dense.byteOffset, vector.byteOffset, denseCount, this.length);
    const sums = buffer.byteOffset + 4 * denseCount;
    kernels.dotSparseColumns(sums, starts.byteOffset, pairs.byteOffset, vector.byteOffset, starts.length - 1);
    out[width] = buffer[0];
    for (let j = 0; j < width; j++) out[j] = buffer[this.slots[j]];
    const loadings = this.features.minus?.loadings.data;
    for (let k = 0; loadings && k < rank; k++) {
      for (let j = 0; j < width; j++) out[j] -= loadings[j * rank + k] * buffer[1 + k];
    }
  }
}

function variance(values: Float32Array, rows: number): number {
  let total = 0;
  let squares = 0;
  for (let i = 0; i < values.length; i++) {
    total += values[i];
    squares += values[i] * values[i];
  }
  return Math.max(0, squares / rows - (total / rows) ** 2);
}
