import type { FitContext } from "../../base/context.js";
import type { Features } from "../../linalg/features.js";
import type { Problem } from "../../methods/learners/learner.js";
import { fitLinear, linearScores } from "../../methods/learners/linear.js";
import { fitSmooth, smoothScores } from "../../methods/learners/smooth.js";
import { fitTrees, type TreeSettings, treeScores } from "../../methods/learners/trees.js";

/** Functions of the expert view alone that imitate the combined model's logit, on held-out rows. */
export interface Distilled {
  linear: Float32Array;
  nonlinear: Float32Array[];
  /** The best single estimate. */
  total: Float32Array;
}

/** A logit carries no label noise, so these trees may be far more flexible than those that learn labels. */
function flexibleTrees(rows: number): TreeSettings {
  return {
    depth: rows < 10_000 ? 4 : 6,
    rate: 0.15,
    ridge: 1,
    leastCurvature: 4,
    rowShare: 0.8,
    columnsPerTree: (width) => Math.max(16, 4 * Math.sqrt(width)),
    mostRounds: Math.ceil(100 + 3 * Math.sqrt(rows)),
    patience: 12,
  };
}

/** A sum of steps in many columns, as in a points score, takes deep trees far more rows to learn than it takes stumps. */
const STUMPS: TreeSettings = {
  ...flexibleTrees(0),
  depth: 1,
  rate: 0.7,
  rowShare: 1,
  columnsPerTree: () => 16,
  mostRounds: 600,
  patience: 40,
};

/**
 * Estimates E[logit | expert view] on training rows. Trees find steps and the columns that matter, the smooth fit
 * finds curves and products in those columns, and a second set of trees takes what that leaves.
 */
export async function distil(
  expert: { train: Features; test: Features },
  logits: Float32Array,
  folds: Int32Array,
  context: FitContext,
): Promise<Distilled> {
  const { train, test } = expert;
  const problem = (targets: Float32Array): Problem => ({ features: train, targets, folds, loss: "squared" });
  const less = (values: Float32Array, fitted: Float32Array): Float32Array =>
    values.map((value, i) => value - fitted[i]);
  const bins = train.rows < 500 ? 64 : 256;
  const settings = [flexibleTrees(train.rows)];

  const linear = fitLinear("ridge", problem(logits), context).model;
  const curved = less(logits, linearScores(linear, train));
  const trees = fitTrees(problem(curved), bins, settings, context);
  const smooth = await fitSmooth(problem(curved), trees.importance, context);
  const rough = fitTrees(problem(less(curved, smoothScores(smooth, train))), bins, settings, context);
  const steps = fitTrees(problem(curved), bins, [STUMPS], context);
  const parts = [linearScores(linear, test), smoothScores(smooth, test), treeScores(rough.model, test)];
  return {
    linear: parts[0],
    nonlinear: [treeScores(trees.model, test), parts[1], parts[2], treeScores(steps.model, test)],
    total: parts[0].map((value, i) => value + parts[1][i] + parts[2][i]),
  };
}
