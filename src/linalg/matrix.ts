/** A dense float64 matrix in row-major order. Rows are cases. */
export interface Matrix {
  rows: number;
  cols: number;
  data: Float64Array;
}

export function zeros(rows: number, cols: number): Matrix {
  return { rows, cols, data: new Float64Array(rows * cols) };
}

export function tabulate(rows: number, cols: number, entry: (row: number, col: number) => number): Matrix {
  const matrix = zeros(rows, cols);
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) matrix.data[i * cols + j] = entry(i, j);
  return matrix;
}

export function columnOf({ rows, cols, data }: Matrix, col: number): Float64Array {
  const values = new Float64Array(rows);
  for (let i = 0; i < rows; i++) values[i] = data[i * cols + col];
  return values;
}

export function pickRows({ cols, data }: Matrix, rows: ArrayLike<number>): Matrix {
  return tabulate(rows.length, cols, (i, j) => data[rows[i] * cols + j]);
}
