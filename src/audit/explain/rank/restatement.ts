// How much of a column is a function of what is already known. No label is read here.
import { pick, range } from "../../../base/arrays.js";
import type { FitContext } from "../../../base/context.js";
import type { Cohort } from "../../../cohort/cohort.js";
import { type FeatureColumn, type Features, isDense } from "../../../linalg/features.js";
import type { Problem } from "../../../methods/learners/learner.js";
import { fitLinear, linearScores } from "../../../methods/learners/linear.js";
import { fitTrees, type TreeSettings, treeScores } from "../../../methods/learners/trees.js";
import { type Known, thinned } from "./known.js";

const MOST_ROWS = 12_000;
const MOST_MULTIPLIED = 12;
const FOLDS = 3;
const TREES: TreeSettings = {
  depth: 4,
  rate: 0.3,
  ridge: 1,
  leastCurvature: 4,
  rowShare: 0.8,
  columnsPerTree: (width) => Math.max(32, 4 * Math.sqrt(width)),
  mostRounds: 80,
  patience: 8,
};

/** Predictions of some values from what is known, whose sum is the best estimate. No row predicts itself. */
export type Restate = (values: Float32Array) => Float32Array[];

function cut({ rows: length, columns }: Features, rows: Int32Array): Features {
  const position = new Int32Array(length).fill(-1);
  for (const [i, row] of rows.entries()) position[row] = i;
  const cutColumn = (column: FeatureColumn): FeatureColumn => {
    if (isDense(column)) return pick(column, rows);
    const kept = range(column.rows.length).filter((i) => position[column.rows[i]] >= 0);
    return { rows: pick(position, pick(column.rows, kept)), values: pick(column.values, kept) };
  };
  return { rows: rows.length, columns: columns.map(cutColumn) };
}

/** Trees are given the products of the `leading` columns, which they would be slow to find by themselves. */
export function restater(
  { patients }: Cohort,
  known: Known,
  leading: Float32Array[],
  rows: Int32Array,
  context: FitContext,
): Restate {
  const factors = leading.slice(0, MOST_MULTIPLIED);
  const products = factors.flatMap((a, j) => factors.slice(0, j).map((b) => a.map((value, i) => value * b[i])));
  const everywhere = { rows: known.features.rows, columns: [...known.features.columns, ...products] };
  const sample = thinned(rows, MOST_ROWS);
  const features = cut(everywhere, sample);
  const plain = { ...features, columns: features.columns.slice(0, known.features.columns.length) };
  const folds = sample.map((row) => patients[row] % FOLDS);
  const spread = (validation: Float32Array, predict: () => Float32Array): Float32Array => {
    const values = sample.length < rows.length ? predict() : new Float32Array(everywhere.rows);
    for (const [i, row] of sample.entries()) values[row] = validation[i];
    return values;
  };

  return (values) => {
    const problem: Problem = { features, targets: pick(values, sample), folds, loss: "squared" };
    const parts: Float32Array[] = [];
    if (known.wide) {
      const { model, validation } = fitLinear("ridge", { ...problem, features: plain }, context);
      parts.push(spread(validation, () => linearScores(model, known.features)));
      problem.targets = problem.targets.map((value, i) => value - validation[i]);
    }
    const { model, validation } = fitTrees(problem, 64, [TREES], context);
    if (model.trees.length > 0) parts.push(spread(validation, () => treeScores(model, everywhere)));
    return parts;
  };
}
