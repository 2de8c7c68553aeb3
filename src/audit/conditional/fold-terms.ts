import { sum } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import type { Cohort, Split } from "../../cohort/cohort.js";
import { holdOut } from "../../evaluation/validation.js";
import { type Features, featureValues, joinFeatures } from "../../linalg/features.js";
import { columnOf, type Matrix } from "../../linalg/matrix.js";
import { modelledClasses } from "../../methods/learners/ensemble.js";
import { logit } from "../../stats/logistic.js";
import { distil } from "./distil.js";
import { givenFeatures, siteIndicators } from "./given.js";
import { type FoldTerms, project } from "./projection.js";

/** Two models fitted on the training rows of a split, as probabilities. */
export interface FoldModels {
  expertTest: Matrix;
  combinedTrain: Matrix;
  combinedTest: Matrix;
  /** What the expert model makes of its images, which is as much known as the view's own columns. */
  expertCodes?: Record<keyof Split, Features>;
}

/** The held-out regression takes at most one site indicator for this many rows. Smaller sites are only distilled. */
const ROWS_PER_SITE = 15;
const MOST_SITES = 100;

/** One fold of the test of E[y | expert, raw] = E[y | expert], where the site counts as part of the expert view. */
export async function foldTerms(
  cohort: Cohort,
  split: Split,
  models: FoldModels,
  context: FitContext,
): Promise<FoldTerms> {
  const { expert } = givenFeatures(cohort, split);
  for (const side of ["train", "test"] as const) {
    if (models.expertCodes) expert[side] = joinFeatures(models.expertCodes[side], expert[side]);
  }
  // The test rows' own sites, since a given split may hold out whole hospitals.
  const sites = siteIndicators(cohort, split.test, split.test);
  const groups = sites.columns
    .slice(0, Math.min(MOST_SITES, Math.floor(split.test.length / ROWS_PER_SITE)))
    .map((_, index) => featureValues(sites, index));
  const folds = holdOut(cohort, split.train, context.seed);

  const terms: FoldTerms[] = [];
  for (const modelled of modelledClasses(cohort.classes.length)) {
    const logits = (probabilities: Matrix): Float32Array => Float32Array.from(columnOf(probabilities, modelled), logit);
    terms.push(
      project({
        targets: Float32Array.from(split.test, (row) => Number(cohort.labels[row] === modelled)),
        expert: logits(models.expertTest),
        combined: logits(models.combinedTest),
        distilled: await distil(expert, logits(models.combinedTrain), folds, context),
        groups,
      }),
    );
  }
  return {
    products: terms[0].products.map((_, i) => sum(terms.map(({ products }) => products[i]))),
    beyondLinear: sum(terms.map(({ beyondLinear }) => beyondLinear)),
    beyondAll: sum(terms.map(({ beyondAll }) => beyondAll)),
  };
}
