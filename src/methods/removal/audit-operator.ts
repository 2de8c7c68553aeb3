import type { FitContext } from "../../base/context.js";
import { blockOf, diagonalMatrix } from "../../linalg/blocks.js";
import { solveLower, solveLowerTransposed } from "../../linalg/cholesky.js";
import { crossCovariance, featureMeans } from "../../linalg/feature-moments.js";
import type { Features } from "../../linalg/features.js";
import { topSingularValue } from "../../linalg/leading.js";
import type { Matrix } from "../../linalg/matrix.js";
import { prepareView, scoresOf } from "./audit-view.js";
import { canonicalAnalysis } from "./canonical.js";
import { checkTau, type SccrOperator, thresholdOperator } from "./operator.js";
import { chanceLevelOf, permutedCrossCovariances, type Stratum, stratifyPatients } from "./permutation.js";
import { componentsToCompute, prepareReduction, type Reduction } from "./reduction.js";
import { ridgedFactor } from "./ridge.js";

/** What a report says of an operator. */
export interface RemovalSummary {
  tau: number;
  removed: number;
  /** Of the views that the operator was fitted on: the principal components where `reduced` is set. */
  spectrum: number[];
  /** The 95th percentile of the top canonical correlation when patients are permuted, before any reduction for τ. */
  chanceLevel: number;
  /** Set where the operator was fitted on leading principal components. */
  reduced: { rawComponents: number; expertComponents: number; chanceLevel: number } | null;
}

/** Two views, analysed once for any number of thresholds. */
export interface ViewAnalysis {
  at(tau: number): Promise<{ operator: SccrOperator; summary: RemovalSummary }>;
}

interface Factored {
  features: Features;
  factor: Matrix;
}

async function fullChanceLevel(a: Factored, b: Factored, strata: Stratum[], context: FitContext): Promise<number> {
  const [wide, narrow] = a.factor.rows >= b.factor.rows ? [a, b] : [b, a];
  const width = narrow.factor.rows;
  if (width === 0) return 0;
  const whitening = solveLowerTransposed(narrow.factor, diagonalMatrix(new Float64Array(width).fill(1)));
  const moved = scoresOf(narrow.features, whitening, context);
  const tops: number[] = [];
  for await (const batch of permutedCrossCovariances(wide.features, moved, strata, context)) {
    const whitened = solveLower(wide.factor, batch);
    for (let left = 0; left < batch.cols; left += width) {
      context.check();
      tops.push(topSingularValue(blockOf(whitened, whitened.rows, width, 0, left)));
    }
  }
  return chanceLevelOf(tops);
}

/**
 * SCCR as the audit fits it: `fitSccr` on sparse or dense features, guarded by the chance level. At a threshold that
 * unrelated views would reach, the operator is fitted on as many leading principal components as keep the chance
 * level under it, which may be none. `patients` has an id for each row.
 */
export async function analyseViews(
  raw: Features,
  expert: Features,
  patients: Int32Array,
  context: FitContext,
): Promise<ViewAnalysis> {
  const { rows } = raw;
  if (expert.rows !== rows || patients.length !== rows) throw new Error("Views and patients differ in their rows.");
  const mean = featureMeans(raw);
  const views = { raw: await prepareView(raw, context), expert: await prepareView(expert, context) };
  const [rawSide, expertSide] = [views.raw, views.expert].map(({ features, covariance, width }) => {
    context.check();
    return { features, factor: ridgedFactor(covariance, rows, width) };
  });
  const strata = stratifyPatients(patients);
  const chanceLevel = await fullChanceLevel(rawSide, expertSide, strata, context);
  const cross = await crossCovariance(rawSide.features, expertSide.features, context);
  let whole: Reduction | undefined;
  const searches = new Map<number, Promise<(tau: number) => Reduction>>();

  const analysisAt = async (tau: number): Promise<Reduction> => {
    if (chanceLevel < tau) {
      whole ??= {
        canonical: canonicalAnalysis(rawSide.factor, expertSide.factor, cross),
        lift: views.raw.lift,
        rawComponents: views.raw.width,
        expertComponents: views.expert.width,
        chanceLevel,
      };
      return whole;
    }
    const most = componentsToCompute(tau, rows);
    const search = searches.get(most) ?? prepareReduction(views, most, strata, context);
    searches.set(most, search);
    return (await search)(tau);
  };

  return {
    async at(tau) {
      checkTau(tau);
      context.check();
      const { canonical, lift, ...components } = await analysisAt(tau);
      const spectrum = canonical.spectrum.subarray(0, rows - 1);
      const operator = await thresholdOperator({ ...canonical, spectrum }, mean, tau, lift);
      const reduced = chanceLevel >= tau || views.raw.partial || views.expert.partial ? components : null;
      return { operator, summary: { tau, removed: operator.removed, spectrum: [...spectrum], chanceLevel, reduced } };
    },
  };
}
