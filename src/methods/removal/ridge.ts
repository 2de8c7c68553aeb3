import { addToDiagonal, traceOf } from "../../linalg/blocks.js";
import { cholesky } from "../../linalg/cholesky.js";
import type { Matrix } from "../../linalg/matrix.js";

/** All that the ridge needs to know of a covariance S. */
export interface CovarianceSummary {
  /** tr S. */
  trace: number;
  /** ‖S‖²_F. */
  squaredNorm: number;
  /** Columns, d. */
  width: number;
  /** Rows, n. */
  count: number;
}

/** The least ridge, as a share of the mean variance. */
export const RIDGE_FLOOR = 1e-6;

/** `width` differs from the size of the matrix where that is the covariance of a wide view's row coordinates. */
export function summariseCovariance(covariance: Matrix, count: number, width = covariance.cols): CovarianceSummary {
  const { data } = covariance;
  let squaredNorm = 0;
  for (let i = 0; i < data.length; i++) squaredNorm += data[i] * data[i];
  return { trace: traceOf(covariance), squaredNorm, width, count };
}

/** The oracle approximating shrinkage weight α (Chen et al., 2010), in the form that scikit-learn uses. */
export function oasWeight({ trace, squaredNorm, width, count }: CovarianceSummary): number {
  if (width === 1) return 0;
  const denominator = (count + 1) * (squaredNorm - trace ** 2 / width);
  return denominator > 0 ? Math.min(1, (squaredNorm + trace ** 2) / denominator) : 1;
}

/** λ = (tr S / d) · max(1e-6, min(α / (1 − α), d / n)). Without the cap, isotropic data would get α near 1 at any n. */
export function oasRidge(summary: CovarianceSummary): number {
  const { trace, width, count } = summary;
  // A view without variance correlates with nothing, so any positive ridge gives the same answer.
  if (!(trace > 0)) return 1;
  const weight = oasWeight(summary);
  return (trace / width) * Math.max(RIDGE_FLOOR, Math.min(weight / (1 - weight), width / count));
}

/** The lower Cholesky factor of S + λI, whose inverse whitens the view. */
export function ridgedFactor(covariance: Matrix, count: number, width = covariance.cols): Matrix {
  return cholesky(addToDiagonal(covariance, oasRidge(summariseCovariance(covariance, count, width))));
}
