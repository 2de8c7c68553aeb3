import { addToDiagonal, traceOf } from "../../linalg/blocks.js";
import { cholesky } from "../../linalg/cholesky.js";
import { type Matrix, zeros } from "../../linalg/matrix.js";

/** The most columns (or rows, if fewer) that a view is decomposed in: time grows with the cube of this. */
export const LARGEST_SIDE = 4096;

/**
 * The dual form. Given X Xᵀ / n for a centred view X with more columns than rows, returns the n × n matrix C with
 * C Cᵀ = X Xᵀ. C is X in a rotated basis, so it has the same ridge and spectrum, and a direction w found for C is
 * Xᵀ C⁻ᵀ w for X.
 */
export function rowCoordinates(rowCovariance: Matrix): Matrix {
  // Centring makes the matrix singular. This shift is above its round-off and far below any ridge.
  const factor = cholesky(addToDiagonal(rowCovariance, 1e-13 * traceOf(rowCovariance)));
  const scale = Math.sqrt(factor.rows);
  return { ...factor, data: factor.data.map((value) => value * scale) };
}

/** Directions over the columns at `positions`, with zeros for the others of `width` columns. */
export function spreadDirections(directions: Matrix, positions: ArrayLike<number>, width: number): Matrix {
  const { rows, cols, data } = directions;
  const spread = zeros(width, cols);
  for (let i = 0; i < rows; i++) spread.data.set(data.subarray(i * cols, (i + 1) * cols), positions[i] * cols);
  return spread;
}
