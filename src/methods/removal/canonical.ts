import { blockOf, scaleColumns } from "../../linalg/blocks.js";
import { solveLower, solveLowerTransposed } from "../../linalg/cholesky.js";
import { symmetricEigen } from "../../linalg/eigen.js";
import type { Matrix } from "../../linalg/matrix.js";
import { covarianceOf, type Moments } from "../../linalg/moments.js";
import { multiplySmall, transpose } from "../../linalg/product.js";
import { ridgedFactor } from "./ridge.js";

/** Canonical directions of the raw view, each matrix columns × directions, with weightsᵀ · loadings = I. */
export interface Directions {
  /** L_r⁻ᵀ U: centred rows times these are the canonical scores. */
  weights: Matrix;
  /** L_r U: what one unit of each score adds to a row. */
  loadings: Matrix;
}

/** The decomposition M = L_r⁻¹ S_re L_e⁻ᵀ = U diag(spectrum) Vᵀ, seen from the raw view. */
export interface Canonical {
  /** Descending canonical correlations. */
  spectrum: Float64Array;
  /** The leading `count` directions, whose correlations must be positive. */
  directions(count: number): Directions;
}

/** Squared correlations this far below the largest are round-off. */
const NEGLIGIBLE_SHARE = 1e-14;

/** M = L_r⁻¹ S_re L_e⁻ᵀ. */
export function whitenCross(rawFactor: Matrix, expertFactor: Matrix, cross: Matrix): Matrix {
  return transpose(solveLower(expertFactor, transpose(solveLower(rawFactor, cross))));
}

/** From the Cholesky factors of both ridged covariances and the cross-covariance. Decomposes M's smaller side. */
export function canonicalAnalysis(rawFactor: Matrix, expertFactor: Matrix, cross: Matrix): Canonical {
  const whitened = whitenCross(rawFactor, expertFactor, cross);
  const tall = whitened.rows > whitened.cols;
  const { values, vectors } = symmetricEigen(
    multiplySmall(whitened, whitened, { transposeA: tall, transposeB: !tall }),
  );
  const spectrum = values.map((value) => (value > NEGLIGIBLE_SHARE * values[0] ? Math.sqrt(value) : 0));
  return {
    spectrum,
    directions(count) {
      const leading = blockOf(vectors, vectors.rows, count);
      const inverses = spectrum.map((value) => 1 / value);
      const basis = tall ? scaleColumns(multiplySmall(whitened, leading), inverses) : leading;
      return { weights: solveLowerTransposed(rawFactor, basis), loadings: multiplySmall(rawFactor, basis) };
    },
  };
}

/**
 * From the moments of [raw, expert] side by side, the first `rawColumns` being the raw view's. `widths` are those
 * that the ridges use, where a view stands in for a wider one.
 */
export function canonicalFromMoments(
  moments: Moments,
  rawColumns: number,
  widths?: { raw: number; expert: number },
): Canonical {
  const joint = covarianceOf(moments);
  const expertColumns = joint.cols - rawColumns;
  return canonicalAnalysis(
    ridgedFactor(blockOf(joint, rawColumns, rawColumns), moments.count, widths?.raw),
    ridgedFactor(blockOf(joint, expertColumns, expertColumns, rawColumns, rawColumns), moments.count, widths?.expert),
    blockOf(joint, rawColumns, expertColumns, 0, rawColumns),
  );
}
