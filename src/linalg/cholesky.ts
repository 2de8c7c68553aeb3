import type { Matrix } from "./matrix.js";
import { transpose } from "./product.js";
import { withScratch } from "./scratch.js";

interface Kernels {
  factorCholesky(a: number, size: number): number;
  substitute(lower: number, size: number, vectors: number, count: number, transposed: boolean): void;
}

/** The lower triangular L with L Lᵀ = a. Reads only the lower triangle, and throws unless a is positive definite. */
export function cholesky(a: Matrix): Matrix {
  if (a.rows !== a.cols) throw new Error(`A ${a.rows} × ${a.cols} matrix has no Cholesky factor.`);
  return withScratch((allocate, kernels: Kernels) => {
    const factor = allocate(Float64Array, a.data.length);
    factor.set(a.data);
    if (!kernels.factorCholesky(factor.byteOffset, a.rows)) throw new Error("The matrix is not positive definite.");
    return { rows: a.rows, cols: a.cols, data: factor.slice() };
  });
}

function solve(lower: Matrix, b: Matrix, passes: Array<"forward" | "back">): Matrix {
  if (lower.rows !== b.rows) throw new Error(`Cannot solve ${lower.rows} equations for ${b.rows} rows.`);
  return withScratch((allocate, kernels: Kernels) => {
    const factor = allocate(Float64Array, lower.data.length);
    const vectors = allocate(Float64Array, b.data.length);
    factor.set(lower.data);
    vectors.set(transpose(b).data);
    for (const pass of passes)
      kernels.substitute(factor.byteOffset, b.rows, vectors.byteOffset, b.cols, pass === "back");
    return transpose({ rows: b.cols, cols: b.rows, data: vectors });
  });
}

/** L⁻¹ b. */
export function solveLower(lower: Matrix, b: Matrix): Matrix {
  return solve(lower, b, ["forward"]);
}

/** L⁻ᵀ b. */
export function solveLowerTransposed(lower: Matrix, b: Matrix): Matrix {
  return solve(lower, b, ["back"]);
}

/** (L Lᵀ)⁻¹ b. */
export function solveCholesky(lower: Matrix, b: Matrix): Matrix {
  return solve(lower, b, ["forward", "back"]);
}
