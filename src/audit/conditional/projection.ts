import { mean } from "../../base/arrays.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { multiplySmall } from "../../linalg/product.js";
import { fitLogistic, solveWeighted } from "../../stats/logistic.js";
import type { Distilled } from "./distil.js";

/** What one fold contributes to the test. */
export interface FoldTerms {
  /** L = (y − p) h for each held-out row, summed over classes. */
  products: Float64Array;
  /** The combined logit's weighted sum of squares beyond the expert model and the linear term. */
  beyondLinear: number;
  /** The same beyond the nonlinear distilled functions as well. Both are corrected for degrees of freedom. */
  beyondAll: number;
}

/** One class against the rest, on the held-out rows of a fold. */
export interface HeldOutLogits {
  targets: Float32Array;
  expert: Float32Array;
  combined: Float32Array;
  distilled: Distilled;
  /** Site indicators. */
  groups: Float32Array[];
}

/** Only guards against separation in small folds. */
const PRECISION = 0.25;

/** Takes from the label, and from the combined logit, all that functions of the expert view explain. */
export function project({ targets, expert, combined, distilled, groups }: HeldOutLogits): FoldTerms {
  const rows = targets.length;
  const designOf = (columns: Float32Array[]): Matrix => {
    const means = columns.map(mean);
    return tabulate(rows, columns.length + 1, (i, j) => (j === columns.length ? 1 : columns[j][i] - means[j]));
  };
  const base = [expert, distilled.linear, ...groups];
  const design = designOf([...base, ...distilled.nonlinear]);
  const { probabilities } = fitLogistic({ design, targets, offset: Float64Array.from(expert), precision: PRECISION });
  const weights = probabilities.map((p) => p * (1 - p));
  const weighted = weights.map((weight, i) => weight * combined[i]);

  const remainderAfter = (columns: Matrix): { values: Float64Array; squares: number } => {
    const fitted = multiplySmall(columns, solveWeighted(columns, weights, weighted, 1e-9)).data;
    const values = fitted.map((value, i) => combined[i] - value);
    const squares = values.reduce((total, value, i) => total + weights[i] * value * value, 0);
    return { values, squares: (squares * rows) / Math.max(1, rows - columns.cols) };
  };
  const remainder = remainderAfter(design);
  // Where the combined model is itself one of the columns, only round-off remains.
  const vanishes = remainder.squares < 1e-9 * rows || rows <= design.cols;
  return {
    products: remainder.values.map((value, i) => (vanishes ? 0 : (targets[i] - probabilities[i]) * value)),
    beyondLinear: remainderAfter(designOf(base)).squares,
    beyondAll: remainder.squares,
  };
}
