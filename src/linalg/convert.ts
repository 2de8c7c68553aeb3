import { type Features, isDense } from "./features.js";
import { type Matrix, zeros } from "./matrix.js";
import { multiplySmall } from "./product.js";

/** The columns of a matrix as dense features, rounded to float32. */
export function matrixToFeatures({ rows, cols, data }: Matrix): Features {
  const columns = Array.from({ length: cols }, (_, j) => {
    const column = new Float32Array(rows);
    for (let i = 0; i < rows; i++) column[i] = data[i * cols + j];
    return column;
  });
  return { rows, columns };
}

/** Features as a dense matrix, with any low-rank term applied. It takes 8 bytes a cell, however sparse they were. */
export function featuresToMatrix({ rows, columns, minus }: Features): Matrix {
  const cols = columns.length;
  const matrix = minus ? multiplySmall(minus.scores, minus.loadings, { transposeB: true }) : zeros(rows, cols);
  const { data } = matrix;
  if (minus) for (let i = 0; i < data.length; i++) data[i] = -data[i];
  columns.forEach((column, j) => {
    if (isDense(column)) for (let i = 0; i < rows; i++) data[i * cols + j] += column[i];
    else for (let i = 0; i < column.rows.length; i++) data[column.rows[i] * cols + j] += column.values[i];
  });
  return matrix;
}
