import type { FitContext } from "../base/context.js";
import { type FeatureColumn, type Features, featureValues, isDense, type SparseColumn } from "./features.js";
import { type Matrix, pickRows, zeros } from "./matrix.js";
import { centre, chunkRows } from "./moments.js";
import { multiply, multiplySmall, transpose } from "./product.js";

type Check = Pick<FitContext, "check">;

/** Columns of one kind, with their positions in the view and their means. */
interface Block<Column> {
  columns: Column[];
  positions: number[];
  means: number[];
}

/** The columns with any low-rank term applied, which makes them all dense. */
export function plainColumns(features: Features): FeatureColumn[] {
  return features.minus ? features.columns.map((_, j) => featureValues(features, j)) : features.columns;
}

function meanOf(column: FeatureColumn, rows: number): number {
  const values = isDense(column) ? column : column.values;
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total / rows;
}

/** The mean of each column. */
export function featureMeans(features: Features): Float64Array {
  return Float64Array.from(plainColumns(features), (column) => meanOf(column, features.rows));
}

function byKind(features: Features): { dense: Block<Float32Array>; sparse: Block<SparseColumn> } {
  const dense: Block<Float32Array> = { columns: [], positions: [], means: [] };
  const sparse: Block<SparseColumn> = { columns: [], positions: [], means: [] };
  plainColumns(features).forEach((column, position) => {
    const block: Block<FeatureColumn> = isDense(column) ? dense : sparse;
    block.columns.push(column);
    block.positions.push(position);
    block.means.push(meanOf(column, features.rows));
  });
  return { dense, sparse };
}

/** Centred rows `first` up to `end`, one column a row. */
function centredChunk(
  { columns, means }: Omit<Block<Float32Array>, "positions">,
  first: number,
  end: number,
  buffer: Float64Array,
): Matrix {
  const count = end - first;
  for (let j = 0; j < columns.length; j++) {
    const column = columns[j];
    const mean = means[j];
    for (let i = 0; i < count; i++) buffer[j * count + i] = column[first + i] - mean;
  }
  return { rows: columns.length, cols: count, data: buffer.subarray(0, columns.length * count) };
}

async function denseScatter(
  a: Block<Float32Array>,
  b: Block<Float32Array>,
  rows: number,
  context: Check,
): Promise<Matrix> {
  const scatter = zeros(a.columns.length, b.columns.length);
  const { data } = scatter;
  if (data.length === 0) return scatter;
  const step = Math.min(rows, chunkRows(Math.max(scatter.rows, scatter.cols)));
  const leftBuffer = new Float64Array(step * scatter.rows);
  const rightBuffer = a === b ? leftBuffer : new Float64Array(step * scatter.cols);
  for (let first = 0; first < rows; first += step) {
    context.check();
    const end = Math.min(first + step, rows);
    const left = centredChunk(a, first, end, leftBuffer);
    const right = a === b ? left : centredChunk(b, first, end, rightBuffer);
    const part = (await multiply(left, right, { transposeB: true })).data;
    for (let i = 0; i < data.length; i++) data[i] += part[i];
  }
  return scatter;
}

/** The dense side is centred, so the sparse side need not be. */
function mixedScatter(sparse: Block<SparseColumn>, dense: Block<Float32Array>, context: Check): Matrix {
  const scatter = zeros(sparse.columns.length, dense.columns.length);
  dense.columns.forEach((column, k) => {
    context.check();
    const mean = dense.means[k];
    sparse.columns.forEach(({ rows, values }, j) => {
      let total = 0;
      for (let i = 0; i < rows.length; i++) total += values[i] * (column[rows[i]] - mean);
      scatter.data[j * scatter.cols + k] = total;
    });
  });
  return scatter;
}

/** Sparse columns regrouped by row: the entries of row i lie from `starts[i]` up to `starts[i + 1]`. */
function entriesByRow(
  columns: SparseColumn[],
  rows: number,
): { starts: Int32Array; columns: Int32Array; values: Float32Array } {
  const starts = new Int32Array(rows + 1);
  for (const column of columns) for (let i = 0; i < column.rows.length; i++) starts[column.rows[i] + 1]++;
  for (let i = 0; i < rows; i++) starts[i + 1] += starts[i];
  const entries = { starts, columns: new Int32Array(starts[rows]), values: new Float32Array(starts[rows]) };
  const next = starts.slice();
  columns.forEach((column, j) => {
    for (let i = 0; i < column.rows.length; i++) {
      const at = next[column.rows[i]]++;
      entries.columns[at] = j;
      entries.values[at] = column.values[i];
    }
  });
  return entries;
}

function sparseScatter(a: Block<SparseColumn>, b: Block<SparseColumn>, count: number, context: Check): Matrix {
  const scatter = zeros(a.columns.length, b.columns.length);
  const { cols, data } = scatter;
  if (data.length === 0) return scatter;
  const { starts, columns, values } = entriesByRow(b.columns, count);
  a.columns.forEach((column, j) => {
    context.check();
    for (let i = 0; i < column.rows.length; i++) {
      const row = column.rows[i];
      const value = column.values[i];
      for (let at = starts[row]; at < starts[row + 1]; at++) data[j * cols + columns[at]] += value * values[at];
    }
    for (let k = 0; k < cols; k++) data[j * cols + k] -= count * (a.means[j] * b.means[k]);
  });
  return scatter;
}

/** The covariance of each column of `left` with each of `right`, with divisor n. Sparse columns stay sparse. */
export async function crossCovariance(left: Features, right: Features, context: Check): Promise<Matrix> {
  const { rows } = left;
  if (right.rows !== rows) throw new Error(`Features of ${rows} and ${right.rows} rows have no covariance.`);
  const a = byKind(left);
  const b = left === right ? a : byKind(right);
  const result = zeros(left.columns.length, right.columns.length);
  const place = (part: Matrix, down: Block<unknown>, across: Block<unknown>, transposed = false): void => {
    const [rowStride, columnStride] = transposed ? [1, result.cols] : [result.cols, 1];
    for (let i = 0; i < part.rows; i++) {
      const start = down.positions[i] * rowStride;
      for (let j = 0; j < part.cols; j++) {
        result.data[start + across.positions[j] * columnStride] = part.data[i * part.cols + j] / rows;
      }
    }
  };
  const mixed = mixedScatter(a.sparse, b.dense, context);
  place(await denseScatter(a.dense, b.dense, rows, context), a.dense, b.dense);
  place(sparseScatter(a.sparse, b.sparse, rows, context), a.sparse, b.sparse);
  place(mixed, a.sparse, b.dense);
  place(a === b ? mixed : mixedScatter(b.sparse, a.dense, context), b.sparse, a.dense, true);
  return result;
}

/** The covariance of the columns, with divisor n. */
export function covariance(features: Features, context: Check): Promise<Matrix> {
  return crossCovariance(features, features, context);
}

/** X Xᵀ / n for the centred features X: the rows × rows twin of the covariance, with the same positive eigenvalues. */
export async function rowCovariance(features: Features, context: Check): Promise<Matrix> {
  const { rows } = features;
  const { dense, sparse } = byKind(features);
  const gram = zeros(rows, rows);
  const { data } = gram;
  const step = chunkRows(rows);
  const buffer = new Float64Array(Math.min(step, dense.columns.length) * rows);
  for (let first = 0; first < dense.columns.length; first += step) {
    context.check();
    const end = first + step;
    const block = { columns: dense.columns.slice(first, end), means: dense.means.slice(first, end) };
    const chunk = centredChunk(block, 0, rows, buffer);
    const part = (await multiply(chunk, chunk, { transposeA: true })).data;
    for (let i = 0; i < data.length; i++) data[i] += part[i] / rows;
  }
  for (const { rows: at, values } of sparse.columns) {
    context.check();
    for (let i = 0; i < at.length; i++) {
      for (let j = 0; j < at.length; j++) data[at[i] * rows + at[j]] += (values[i] * values[j]) / rows;
    }
  }
  return sparse.columns.length === 0 ? gram : centre(transpose(centre(gram)));
}

/** (X − mean) · weights. Each row of the result depends on that row of X alone. */
export function project(features: Features, mean: Float64Array, weights: Matrix, context?: Check): Matrix {
  const { rows } = features;
  const { cols } = weights;
  const { dense, sparse } = byKind(features);
  const scores = zeros(rows, cols);
  const { data } = scores;
  const block = { columns: dense.columns, means: dense.positions.map((position) => mean[position]) };
  const denseWeights = pickRows(weights, dense.positions);
  const step = Math.min(rows, chunkRows(dense.columns.length));
  const buffer = new Float64Array(step * dense.columns.length);
  for (let first = 0; first < rows; first += step) {
    context?.check();
    const chunk = centredChunk(block, first, Math.min(first + step, rows), buffer);
    data.set(multiplySmall(chunk, denseWeights, { transposeA: true }).data, first * cols);
  }
  const offset = new Float64Array(cols);
  sparse.columns.forEach(({ rows: at, values }, j) => {
    context?.check();
    const position = sparse.positions[j];
    const weight = weights.data.subarray(position * cols, (position + 1) * cols);
    for (let k = 0; k < cols; k++) offset[k] += mean[position] * weight[k];
    for (let i = 0; i < at.length; i++) for (let k = 0; k < cols; k++) data[at[i] * cols + k] += values[i] * weight[k];
  });
  return sparse.columns.length === 0 ? scores : centre(scores, offset);
}
