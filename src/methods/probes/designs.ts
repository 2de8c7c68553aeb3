import { sum } from "../../base/arrays.js";
import { blockOf, scaleColumns } from "../../linalg/blocks.js";
import { symmetricEigen } from "../../linalg/eigen.js";
import { type Matrix, pickRows, zeros } from "../../linalg/matrix.js";
import { centre, columnMeans, covarianceOf, momentsOf } from "../../linalg/moments.js";
import { multiply } from "../../linalg/product.js";

/** A direction with less than this share of the total variance is round-off, from which a probe would still read. */
export const NEGLIGIBLE_SHARE = 1e-8;
/** 24 components have 300 products. */
export const MOST_QUADRATIC_WIDTH = 24;

/** A code without its near-null directions, for every row, scaled by the training rows. */
export interface CleanCode {
  /** The code's own columns, standardised. */
  columns: Matrix;
  /** Its leading principal components, with unit variance. */
  components(most: number): Promise<Matrix>;
}

function columnVariances(matrix: Matrix): Float64Array {
  const { rows, cols, data } = centre(matrix, columnMeans(matrix));
  const variances = new Float64Array(cols);
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) variances[j] += data[i * cols + j] ** 2 / rows;
  return variances;
}

/** The sum of the columns' variances. */
export function totalVariance(matrix: Matrix): number {
  return sum(columnVariances(matrix));
}

/** Mean 0 and variance 1 on the training rows. A column whose variance there is at most `floor` becomes 0. */
export function standardise(matrix: Matrix, training: Int32Array, floor = 0): Matrix {
  const seen = pickRows(matrix, training);
  const factors = columnVariances(seen).map((variance) => (variance > floor ? variance ** -0.5 : 0));
  return scaleColumns(centre(matrix, columnMeans(seen)), factors);
}

/** `total` is the variance against which a direction is negligible: the code's own by default. */
export async function cleanCode(code: Matrix, training: Int32Array, total?: number): Promise<CleanCode> {
  const moments = await momentsOf(pickRows(code, training));
  const { values, vectors } = symmetricEigen(covarianceOf(moments));
  const floor = NEGLIGIBLE_SHARE * (total ?? sum(values));
  const rank = values.filter((value) => value > floor).length;
  const centred = centre(code, moments.mean);
  const basis = blockOf(vectors, code.cols, rank);
  const cleaned =
    rank === code.cols ? centred : await multiply(centred, await multiply(basis, basis, { transposeB: true }));
  const scales = values.map((value) => value ** -0.5);
  return {
    columns: standardise(cleaned, training, floor / code.cols),
    components: (most) => multiply(centred, scaleColumns(blockOf(vectors, code.cols, Math.min(most, rank)), scales)),
  };
}

/** The columns, and then the product of every pair of them, squares included. */
export function withProducts({ rows, cols, data }: Matrix): Matrix {
  const design = zeros(rows, cols + (cols * (cols + 1)) / 2);
  for (let i = 0, at = 0; i < rows; i++) {
    const start = i * cols;
    for (let j = 0; j < cols; j++) design.data[at++] = data[start + j];
    for (let j = 0; j < cols; j++) for (let k = j; k < cols; k++) design.data[at++] = data[start + j] * data[start + k];
  }
  return design;
}
