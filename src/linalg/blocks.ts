import { type Matrix, zeros } from "./matrix.js";

/** A copy of `rows` × `cols` entries, starting at (`top`, `left`). */
export function blockOf(matrix: Matrix, rows: number, cols: number, top = 0, left = 0): Matrix {
  const block = zeros(rows, cols);
  for (let i = 0; i < rows; i++) {
    const start = (top + i) * matrix.cols + left;
    for (let j = 0; j < cols; j++) block.data[i * cols + j] = matrix.data[start + j];
  }
  return block;
}

/** The square matrix with these values on its diagonal. */
export function diagonalMatrix(values: ArrayLike<number>): Matrix {
  const matrix = zeros(values.length, values.length);
  for (let i = 0; i < values.length; i++) matrix.data[i * (values.length + 1)] = values[i];
  return matrix;
}

/** a + amount · I. */
export function addToDiagonal({ rows, cols, data }: Matrix, amount: number): Matrix {
  const shifted = data.slice();
  for (let i = 0; i < rows; i++) shifted[i * (cols + 1)] += amount;
  return { rows, cols, data: shifted };
}

/** The sum of the diagonal. */
export function traceOf({ rows, cols, data }: Matrix): number {
  let trace = 0;
  for (let i = 0; i < rows; i++) trace += data[i * (cols + 1)];
  return trace;
}

/** A copy with column j multiplied by `factors[j]`. */
export function scaleColumns({ rows, cols, data }: Matrix, factors: ArrayLike<number>): Matrix {
  const scaled = new Float64Array(data.length);
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) scaled[i * cols + j] = data[i * cols + j] * factors[j];
  return { rows, cols, data: scaled };
}

/** The columns of `left`, then those of `right`. */
export function sideBySide(left: Matrix, right: Matrix): Matrix {
  const cols = left.cols + right.cols;
  const data = new Float64Array(left.rows * cols);
  for (let i = 0, at = 0; i < left.rows; i++) {
    for (let j = 0; j < left.cols; j++) data[at++] = left.data[i * left.cols + j];
    for (let j = 0; j < right.cols; j++) data[at++] = right.data[i * right.cols + j];
  }
  return { rows: left.rows, cols, data };
}

/** The rows of `top`, then those of `bottom`. */
export function stacked(top: Matrix, bottom: Matrix): Matrix {
  const both = zeros(top.rows + bottom.rows, top.cols);
  both.data.set(top.data);
  both.data.set(bottom.data, top.data.length);
  return both;
}

/** a − b. */
export function difference(a: Matrix, b: Matrix): Matrix {
  const data = a.data.slice();
  for (let i = 0; i < data.length; i++) data[i] -= b.data[i];
  return { rows: a.rows, cols: a.cols, data };
}
