// How much of a column is a function of what is already known. No label is read here.
import { mean, pick, range } from "../../../base/arrays.js";
import type { FitContext } from "../../../base/context.js";
import type { Cohort } from "../../../cohort/cohort.js";
import { type FeatureColumn, type Features, isDense, joinFeatures } from "../../../linalg/features.js";
import { tabulate } from "../../../linalg/matrix.js";
import { multiplySmall } from "../../../linalg/product.js";
import type { Problem } from "../../../methods/learners/learner.js";
import { fitLinear, linearScores } from "../../../methods/learners/linear.js";
import { fitTrees, type TreeSettings, treeScores } from "../../../methods/learners/trees.js";
import { type Known, thinned } from "./known.js";

const MOST_ROWS = 12_000;
const MOST_MULTIPLIED = 64;
const MOST_PRODUCTS = 6;
const FOLDS = 3;
const TREES: TreeSettings = {
  depth: 4,
  rate: 0.3,
  ridge: 1,
  leastCurvature: 4,
  rowShare: 0.8,
  columnsPerTree: (width) => Math.max(80, 4 * Math.sqrt(width)),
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

/** Finds the pairs of columns whose products go most with some values. Trees would be slow to find those by themselves. */
function pairFinder(columns: Float32Array[], rows: Int32Array): (values: Float32Array) => Float32Array[] {
  const size = columns.length;
  const design = tabulate(rows.length, size, (i, j) => columns[j][rows[i]]);
  const pairs = columns.flatMap((_, j) => columns.slice(0, j).map((_, k) => [j, k]));
  return (values) => {
    const centre = mean(pick(values, rows));
    const weighted = tabulate(rows.length, size, (i, j) => design.data[i * size + j] * (values[rows[i]] - centre));
    const { data } = multiplySmall(weighted, design, { transposeA: true });
    const strength = ([j, k]: number[]): number => Math.abs(data[j * size + k]);
    const best = pairs.toSorted((a, b) => strength(b) - strength(a)).slice(0, MOST_PRODUCTS);
    return best.map(([j, k]) => columns[j].map((value, row) => value * columns[k][row]));
  };
}

/** `leading` are the first to be multiplied, where the expert view has too many columns for all. */
export function restater(
  { patients }: Cohort,
  known: Known,
  leading: Float32Array[],
  rows: Int32Array,
  context: FitContext,
): Restate {
  const factors = [...new Set([...leading, ...known.features.columns.filter(isDense)])].slice(0, MOST_MULTIPLIED);
  const productsFor = pairFinder(factors, thinned(rows, MOST_ROWS / 4));
  const sample = thinned(rows, MOST_ROWS);
  const features = cut(known.features, sample);
  const folds = sample.map((row) => patients[row] % FOLDS);
  const spread = (validation: Float32Array, predict: () => Float32Array): Float32Array => {
    const values = sample.length < rows.length ? predict() : new Float32Array(known.features.rows);
    for (const [i, row] of sample.entries()) values[row] = validation[i];
    return values;
  };

  return (values) => {
    const problem: Problem = { features, targets: pick(values, sample), folds, loss: "squared" };
    const parts: Float32Array[] = [];
    if (known.wide) {
      const { model, validation } = fitLinear("ridge", problem, context);
      parts.push(spread(validation, () => linearScores(model, known.features)));
      problem.targets = problem.targets.map((value, i) => value - validation[i]);
    }
    const products = { rows: values.length, columns: productsFor(values) };
    problem.features = joinFeatures(features, cut(products, sample));
    const { model, validation } = fitTrees(problem, 64, [TREES], context);
    if (model.trees.length > 0)
      parts.push(spread(validation, () => treeScores(model, joinFeatures(known.features, products))));
    return parts;
  };
}
