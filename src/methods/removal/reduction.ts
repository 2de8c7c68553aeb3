import type { FitContext } from "../../base/context.js";
import { blockOf, diagonalMatrix } from "../../linalg/blocks.js";
import { crossCovariance } from "../../linalg/feature-moments.js";
import { topSingularValue } from "../../linalg/leading.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { type AuditView, MOST_COMPONENTS, principalComponents } from "./audit-view.js";
import { type Canonical, canonicalAnalysis } from "./canonical.js";
import type { Lift } from "./operator.js";
import { chanceLevelOf, permutedCrossCovariances, type Stratum } from "./permutation.js";
import { oasRidge } from "./ridge.js";

/** An analysis of the leading principal components of both views. */
export interface Reduction {
  canonical: Canonical;
  lift: Lift;
  rawComponents: number;
  expertComponents: number;
  chanceLevel: number;
}

/**
 * How many components are worth computing. With the ridge at its cap, k of them reach a chance level near
 * √(k / (n + k)) against a single column. Powers of two let a sweep of thresholds share the work.
 */
export function componentsToCompute(tau: number, rows: number): number {
  const most = (rows * tau ** 2) / (1 - tau ** 2);
  return Math.min(MOST_COMPONENTS, 2 ** Math.ceil(Math.log2(Math.max(16, most))));
}

/** The ridged standard deviations of a view made of its first `count` components, or all if it has fewer. */
function ridgedScales({ covariance, features }: AuditView, count: number): Float64Array {
  const width = Math.min(count, covariance.rows);
  const variances = Float64Array.from({ length: width }, (_, k) => covariance.data[k * (covariance.cols + 1)]);
  const trace = variances.reduce((total, variance) => total + variance, 0);
  const squaredNorm = variances.reduce((total, variance) => total + variance ** 2, 0);
  const ridge = oasRidge({ trace, squaredNorm, width, count: features.rows });
  return variances.map((variance) => Math.sqrt(variance + ridge));
}

/**
 * Returns a search for the most components, up to `most`, whose chance level lies under a threshold. One limit
 * holds for both views, so the wider is cut first and a narrow one stays whole.
 */
export async function prepareReduction(
  views: { raw: AuditView; expert: AuditView },
  most: number,
  strata: Stratum[],
  context: FitContext,
): Promise<(tau: number) => Reduction> {
  const raw = await principalComponents(views.raw, most, context);
  const expert = await principalComponents(views.expert, most, context);
  const cross = await crossCovariance(raw.features, expert.features, context);
  const [fixed, moved] = raw.width >= expert.width ? [raw, expert] : [expert, raw];
  const batches: Matrix[] = [];
  for await (const batch of permutedCrossCovariances(fixed.features, moved.features, strata, context))
    batches.push(batch);

  const chanceLevelAt = (count: number): number => {
    const down = ridgedScales(fixed, count);
    const across = ridgedScales(moved, count);
    const tops: number[] = [];
    for (const { cols, data } of batches) {
      for (let left = 0; left < cols; left += moved.width) {
        context.check();
        const entry = (i: number, j: number): number => data[i * cols + left + j] / (down[i] * across[j]);
        tops.push(topSingularValue(tabulate(down.length, across.length, entry)));
      }
    }
    return chanceLevelOf(tops);
  };

  const levels = new Map<number, number>();
  return (tau) => {
    let kept = 0;
    let tooMany = Math.min(most, fixed.width) + 1;
    while (tooMany - kept > 1) {
      const count = (kept + tooMany) >> 1;
      const level = levels.get(count) ?? chanceLevelAt(count);
      levels.set(count, level);
      if (level < tau) kept = count;
      else tooMany = count;
    }
    const rawFactor = diagonalMatrix(ridgedScales(raw, kept));
    const expertFactor = diagonalMatrix(ridgedScales(expert, kept));
    return {
      canonical: canonicalAnalysis(rawFactor, expertFactor, blockOf(cross, rawFactor.rows, expertFactor.rows)),
      lift: raw.lift,
      rawComponents: rawFactor.rows,
      expertComponents: expertFactor.rows,
      chanceLevel: levels.get(kept) ?? 0,
    };
  };
}
