import { dot, pick, range } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import { Random } from "../../base/random.js";
import { cholesky, solveCholesky } from "../../linalg/cholesky.js";
import type { Features } from "../../linalg/features.js";
import { type Matrix, pickRows, tabulate, zeros } from "../../linalg/matrix.js";
import { chunkRows } from "../../linalg/moments.js";
import { multiply, multiplySmall } from "../../linalg/product.js";
import { type Basis, basisWidth, expand, inputsOf } from "./basis.js";
import type { Problem } from "./learner.js";

/** Ridge regression on products, one-column bumps and Gaussian kernels of the columns that matter most. */
export interface SmoothModel {
  basis: Basis;
  coefficients: Float64Array;
}

const MOST_COLUMNS = 12;
const SCORED_AT_ONCE = 2048;
const PENALTIES = [0.01, 0.1, 1, 10, 100, 1e4];

/** The Gram matrix of the basis with the target as one more column. */
async function gramOf(basis: Basis, inputs: Matrix, targets: Float32Array, rows: Int32Array): Promise<Matrix> {
  const width = basisWidth(basis) + 1;
  const total = zeros(width, width);
  const buffer = new Float64Array(width * Math.min(chunkRows(width), rows.length));
  for (let first = 0; first < rows.length; first += chunkRows(width)) {
    const part = rows.subarray(first, first + chunkRows(width));
    const chunk = { rows: width, cols: part.length, data: buffer.subarray(0, width * part.length) };
    expand(basis, inputs, part, (values, index) => chunk.data.set(values, index * part.length));
    chunk.data.set(pick(targets, part), (width - 1) * part.length);
    const { data } = await multiply(chunk, chunk, { transposeB: true });
    for (let i = 0; i < data.length; i++) total.data[i] += data[i];
  }
  return total;
}

function solveRidge(gram: Matrix, penalty: number): Float64Array {
  const width = gram.cols - 1;
  const left = tabulate(width, width, (i, j) => gram.data[i * gram.cols + j] + (i === j ? penalty : 0));
  return solveCholesky(cholesky(left), { rows: width, cols: 1, data: gram.data.slice(width * gram.cols, -1) }).data;
}

/** Squared loss on roughly standardised columns, validated on fold 0. The basis grows with the rows. */
export async function fitSmooth(problem: Problem, importance: Float64Array, context: FitContext): Promise<SmoothModel> {
  const { features, targets, folds } = problem;
  const columns = [...importance.keys()].sort((a, b) => importance[b] - importance[a]).slice(0, MOST_COLUMNS);
  const total = columns.reduce((sum, column) => sum + importance[column], 0);
  const relevance = Float64Array.from(columns, (column) =>
    total > 0 ? importance[column] / total : 1 / columns.length,
  );
  const inputs = inputsOf(features, columns);
  const rows = range(features.rows);
  const centreCount = Math.min(400, Math.ceil(3 * Math.sqrt(rows.length)));
  const centres = pickRows(inputs, new Random(context.seed).shuffle(rows.slice()).subarray(0, centreCount));
  const basis = { columns, relevance, centres };

  const gramWhere = (held: boolean): Promise<Matrix> => {
    context.check();
    const part = rows.filter((row) => (folds[row] === 0) === held);
    return gramOf(basis, inputs, targets, part);
  };
  const [train, held] = [await gramWhere(false), await gramWhere(true)];
  const errors = PENALTIES.map((penalty) => {
    const residual = Float64Array.of(...solveRidge(train, penalty), -1);
    return dot(residual, multiplySmall(held, { rows: held.rows, cols: 1, data: residual }).data);
  });
  const whole = { ...train, data: train.data.map((value, i) => value + held.data[i]) };
  return { basis, coefficients: solveRidge(whole, PENALTIES[errors.indexOf(Math.min(...errors))]) };
}

export function smoothScores({ basis, coefficients }: SmoothModel, features: Features): Float32Array {
  const [inputs, rows] = [inputsOf(features, basis.columns), range(features.rows)];
  const scores = new Float64Array(rows.length);
  for (let first = 0; first < rows.length; first += SCORED_AT_ONCE) {
    const sums = scores.subarray(first);
    expand(basis, inputs, rows.subarray(first, first + SCORED_AT_ONCE), (values, index) => {
      const coefficient = coefficients[index];
      for (let i = 0; i < values.length; i++) sums[i] += coefficient * values[i];
    });
  }
  return Float32Array.from(scores);
}
