import { type Matrix, zeros } from "./matrix.js";
import { type Allocate, withScratch } from "./scratch.js";

interface Kernels {
  tridiagonalise(a: number, size: number, diagonal: number, offDiagonal: number, work: number): void;
  accumulateReflections(a: number, size: number, basis: number): void;
  diagonalise(diagonal: number, offDiagonal: number, size: number, basis: number): number;
}

/** a = vectors · diag(values) · vectorsᵀ. */
export interface Eigen {
  /** Descending. */
  values: Float64Array;
  /** One unit vector a column, signed by `leadingSign`. */
  vectors: Matrix;
}

/** The sign rule for directions: the largest entry is positive, the first one where several tie up to round-off. */
export function leadingSign(vector: Float64Array): 1 | -1 {
  let leading = 0;
  for (let i = 0; i < vector.length; i++) if (Math.abs(vector[i]) > Math.abs(leading) * (1 + 1e-9)) leading = vector[i];
  return leading < 0 ? -1 : 1;
}

/** Eigenvalues in no order, with their vectors in the rows of `basis` if there is one. */
function decompose(a: Matrix, allocate: Allocate, kernels: Kernels, basis?: Float64Array): Float64Array {
  const { rows: size, data } = a;
  if (size !== a.cols) throw new Error(`A ${size} × ${a.cols} matrix has no eigenvalues.`);
  let scale = 0;
  for (let i = 0; i < data.length; i++) scale = Math.max(scale, Math.abs(data[i]));
  if (!Number.isFinite(scale)) throw new Error("Cannot decompose a matrix that holds NaN or Infinity.");
  const scaled = allocate(Float64Array, data.length);
  if (scale > 0) for (let i = 0; i < data.length; i++) scaled[i] = data[i] / scale;
  const values = allocate(Float64Array, 3 * size);
  const diagonal = values.byteOffset;
  const offDiagonal = diagonal + 8 * size;
  kernels.tridiagonalise(scaled.byteOffset, size, diagonal, offDiagonal, offDiagonal + 8 * size);
  if (basis) kernels.accumulateReflections(scaled.byteOffset, size, basis.byteOffset);
  if (!kernels.diagonalise(diagonal, offDiagonal, size, basis?.byteOffset ?? 0)) {
    throw new Error("The eigendecomposition did not converge.");
  }
  return values.subarray(0, size).map((value) => value * scale);
}

/** All eigenvalues and vectors of a symmetric matrix, by Householder reduction and implicit QL. */
export function symmetricEigen(a: Matrix): Eigen {
  const size = a.rows;
  return withScratch((allocate, kernels: Kernels) => {
    const basis = allocate(Float64Array, size * size);
    const found = decompose(a, allocate, kernels, basis);
    const order = Array.from(found.keys()).sort((i, j) => found[j] - found[i]);
    const values = new Float64Array(size);
    const vectors = zeros(size, size);
    for (let k = 0; k < size; k++) {
      values[k] = found[order[k]];
      const vector = basis.subarray(order[k] * size, (order[k] + 1) * size);
      const sign = leadingSign(vector);
      for (let i = 0; i < size; i++) vectors.data[i * size + k] = sign * vector[i];
    }
    return { values, vectors };
  });
}

/** The eigenvalues alone, descending, at a fraction of the cost. */
export function symmetricEigenvalues(a: Matrix): Float64Array {
  return withScratch((allocate, kernels: Kernels) => decompose(a, allocate, kernels).sort().reverse());
}
