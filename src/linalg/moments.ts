import { type Matrix, zeros } from "./matrix.js";
import { multiply } from "./product.js";

/** The first two moments of some rows. They are kept about the mean, so a large offset costs no accuracy. */
export interface Moments {
  count: number;
  mean: Float64Array;
  /** Σ (x − mean)(x − mean)ᵀ. */
  scatter: Matrix;
}

/** Rows are centred and multiplied in chunks of about this many numbers. */
const CHUNK = 1 << 18;

/** How many rows of this width make a chunk. */
export function chunkRows(width: number): number {
  return Math.max(256, Math.floor(CHUNK / Math.max(1, width)));
}

/** Summed about the first row, so that the mean of a constant column is exact and its variance is zero. */
export function columnMeans({ rows, cols, data }: Matrix): Float64Array {
  const totals = new Float64Array(cols);
  for (let i = 1; i < rows; i++) for (let j = 0; j < cols; j++) totals[j] += data[i * cols + j] - data[j];
  return rows === 0 ? totals : totals.map((total, j) => data[j] + total / rows);
}

/** A copy with `mean` taken from every row. */
export function centre(matrix: Matrix, mean: Float64Array = columnMeans(matrix)): Matrix {
  const { rows, cols, data } = matrix;
  const centred = new Float64Array(data.length);
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) centred[i * cols + j] = data[i * cols + j] - mean[j];
  return { rows, cols, data: centred };
}

function subtractFromRows({ rows, cols, data }: Matrix, mean: Float64Array): void {
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) data[i * cols + j] -= mean[j];
}

/** The moments of no rows, to merge others into. */
export function emptyMoments(width: number): Moments {
  return { count: 0, mean: new Float64Array(width), scatter: zeros(width, width) };
}

/** The moments of both sets of rows together (Chan, Golub and LeVeque, 1979). */
export function mergeMoments(a: Moments, b: Moments): Moments {
  const width = a.mean.length;
  if (b.mean.length !== width) throw new Error(`Cannot merge moments of ${width} and ${b.mean.length} columns.`);
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const shift = b.mean.map((value, j) => value - a.mean[j]);
  const weight = (a.count * b.count) / count;
  const [scatter, left, right] = [zeros(width, width), a.scatter.data, b.scatter.data];
  for (let i = 0, at = 0; i < width; i++) {
    for (let j = 0; j < width; j++, at++) scatter.data[at] = left[at] + right[at] + weight * (shift[i] * shift[j]);
  }
  return { count, mean: a.mean.map((value, j) => value + (shift[j] * b.count) / count), scatter };
}

/** The moments of the rows of one matrix, or of several with the same rows set side by side. */
export async function momentsOf(...blocks: Matrix[]): Promise<Moments> {
  const { rows } = blocks[0];
  const width = blocks.reduce((total, block) => total + block.cols, 0);
  let moments = emptyMoments(width);
  const buffer = new Float64Array(Math.min(chunkRows(width), rows) * width);
  for (let first = 0; first < rows; first += chunkRows(width)) {
    const count = Math.min(chunkRows(width), rows - first);
    const chunk = { rows: count, cols: width, data: buffer.subarray(0, count * width) };
    let offset = 0;
    for (const { cols, data } of blocks) {
      for (let i = 0; i < count; i++)
        buffer.set(data.subarray((first + i) * cols, (first + i + 1) * cols), i * width + offset);
      offset += cols;
    }
    const mean = columnMeans(chunk);
    subtractFromRows(chunk, mean);
    moments = mergeMoments(moments, { count, mean, scatter: await multiply(chunk, chunk, { transposeA: true }) });
  }
  return moments;
}

/** The covariance, with divisor n. */
export function covarianceOf({ count, scatter }: Moments): Matrix {
  return { ...scatter, data: scatter.data.map((value) => value / count) };
}
