import { scaleColumns } from "../../../linalg/blocks.js";
import { solveCholesky } from "../../../linalg/cholesky.js";
import { multiply } from "../../../linalg/product.js";
import { ridgedAnalysis } from "./ridged.js";
import { checkCount, lifted, type Rival } from "./rival.js";

/** The options of `fitDcca`. */
export interface DccaOptions {
  /** How many canonical pairs have a common part. By default, all. */
  rank?: number;
}

/**
 * Decomposition-based CCA (Shu, Wang and Zhu, 2020). Each pair of canonical scores has the common part
 * ½(1 − √((1 − ρ) / (1 + ρ)))(z₁ + z₂), which leaves the two distinctive parts uncorrelated with each other.
 */
export const dcca: Rival<DccaOptions> = async (views, { rank }) => {
  if (rank !== undefined) checkCount("rank", rank, 0);
  const analysis = ridgedAnalysis(views);
  const { spectrum } = analysis;
  const { weights } = analysis.directions(Math.min(rank ?? Infinity, analysis.rank));
  // The expert view's regression on a raw score is its own score times ρ.
  const regression = solveCholesky(analysis.expertFactor, await multiply(views.cross, weights, { transposeA: true }));
  const shares = spectrum.map((rho) => (1 - Math.sqrt(Math.max(0, 1 - rho) / (1 + rho))) / 2);
  return lifted(views, {
    weights: scaleColumns(weights, shares),
    expertWeights: scaleColumns(
      regression,
      shares.map((share, k) => share / spectrum[k]),
    ),
    loadings: await multiply(views.raw.covariance, weights),
  });
};
