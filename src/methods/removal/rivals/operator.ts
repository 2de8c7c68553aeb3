import type { Step } from "../../../base/context.js";
import { UserError } from "../../../base/errors.js";
import { difference } from "../../../linalg/blocks.js";
import { featuresToMatrix, matrixToFeatures } from "../../../linalg/convert.js";
import { project } from "../../../linalg/feature-moments.js";
import type { Features } from "../../../linalg/features.js";
import type { Matrix } from "../../../linalg/matrix.js";
import { centre } from "../../../linalg/moments.js";
import { multiply, multiplySmall } from "../../../linalg/product.js";
import { checkFitted, type MatrixInput, readMatrix } from "../input.js";
import type { LinearRemoval } from "./rival.js";

/** A fitted rival of SCCR, for `applyRemoval`. */
export interface RemovalOperator extends Step, LinearRemoval {
  readonly type: "removal";
  readonly version: 1;
  /** Of each raw column, and of each expert column. */
  readonly mean: Float64Array;
  readonly expertMean: Float64Array;
}

const RIGHT = { transposeB: true };
/** A low-rank term with more scores than this is dearer to carry than to subtract, if the result has few enough cells. */
const MOST_CARRIED_SCORES = 16;
const MOST_DENSE_CELLS = 2 ** 23;

export function removalOperator(removal: LinearRemoval, mean: Float64Array, expertMean: Float64Array): RemovalOperator {
  return Object.freeze({ type: "removal", version: 1, ...removal, mean, expertMean });
}

function centredInput(input: MatrixInput, mean: Float64Array, view: string): Matrix {
  const matrix = readMatrix(input, view, mean.length);
  if (matrix.cols === mean.length) return centre(matrix, mean);
  throw new UserError(`The operator was fitted on ${mean.length} ${view} columns, but these rows have ${matrix.cols}.`);
}

function addTo(total: Matrix, other: Matrix): void {
  for (let i = 0; i < total.data.length; i++) total.data[i] += other.data[i];
}

/**
 * The centred residual of raw rows (rows × raw columns). Each row is treated alone. OLS, D-CCA, JIVE and AJIVE also
 * need the same cases' expert view.
 */
export function applyRemoval(operator: RemovalOperator, raw: MatrixInput, expert?: MatrixInput): Matrix {
  checkFitted(operator, "removal", () => operator.mean);
  const { expertWeights, kept } = operator;
  if (!operator.converged) throw new UserError("This fit did not converge. Raise maxIterations, or change its ranks.");
  const centred = centredInput(raw, operator.mean, "raw");
  const scores = multiplySmall(centred, operator.weights);
  if (expertWeights) {
    if (expert === undefined) throw new UserError("This method needs the expert view of new cases too.");
    const other = centredInput(expert, operator.expertMean, "expert");
    if (other.rows !== centred.rows) {
      throw new UserError(
        `raw has ${centred.rows} rows and expert has ${other.rows}. Both need one row for each case.`,
      );
    }
    addTo(scores, multiplySmall(other, expertWeights));
  }
  const residual = difference(centred, multiplySmall(scores, operator.loadings, RIGHT));
  return kept ? multiplySmall(multiplySmall(residual, kept), kept, RIGHT) : residual;
}

/** The residual for learners, up to a constant. Sparse columns stay sparse, and an individual part is given as its scores. */
export async function removalFeatures(operator: RemovalOperator, raw: Features, expert: Features): Promise<Features> {
  const { mean, expertWeights, loadings, kept } = operator;
  const scores = project(raw, mean, operator.weights);
  if (expertWeights) addTo(scores, project(expert, operator.expertMean, expertWeights));
  if (kept) {
    const joint = multiplySmall(scores, multiplySmall(loadings, kept, { transposeA: true }));
    return matrixToFeatures(difference(project(raw, mean, kept), joint));
  }
  if (scores.cols > MOST_CARRIED_SCORES && raw.rows * mean.length <= MOST_DENSE_CELLS) {
    return matrixToFeatures(difference(featuresToMatrix(raw), await multiply(scores, loadings, RIGHT)));
  }
  return { rows: raw.rows, columns: raw.columns, minus: scores.cols > 0 ? { scores, loadings } : undefined };
}
