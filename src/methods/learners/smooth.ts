import { dot, range } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import { Random } from "../../base/random.js";
import { cholesky, solveCholesky } from "../../linalg/cholesky.js";
import { type Features, featureValues } from "../../linalg/features.js";
import { type Matrix, pickRows, tabulate, zeros } from "../../linalg/matrix.js";
import { chunkRows } from "../../linalg/moments.js";
import { multiply, multiplySmall } from "../../linalg/product.js";
import type { Problem } from "./learner.js";

/** Ridge regression on products, one-column bumps and Gaussian kernels of the columns that matter most. */
export interface SmoothModel {
  basis: Basis;
  coefficients: Float64Array;
}

interface Basis {
  columns: number[];
  /** Each column's weight in the kernels' squared distance. They sum to 1. */
  relevance: Float64Array;
  centres: Matrix;
}

const MOST_COLUMNS = 12;
const KNOTS = [-2.1, -1.4, -0.7, 0, 0.7, 1.4, 2.1];
/** Centres alternate between a broad and a narrow kernel. */
const KERNEL_RATES = [0.5, 2];
/** Inputs are held within this many standard deviations, since products extrapolate badly. */
const REACH = 5;
const PENALTIES = [0.01, 0.1, 1, 10, 100, 1e4];

function inputsOf(features: Features, columns: number[]): Matrix {
  const values = columns.map((column) => featureValues(features, column));
  return tabulate(features.rows, columns.length, (i, j) => Math.max(-REACH, Math.min(REACH, values[j][i])));
}

function basisWidth({ columns, centres }: Basis): number {
  return 1 + (columns.length * (columns.length + 3)) / 2 + columns.length * KNOTS.length + centres.rows;
}

function expand(basis: Basis, inputs: Matrix, row: number, out: Float64Array): void {
  const { relevance, centres } = basis;
  const { cols } = inputs;
  const x = inputs.data.subarray(row * cols, (row + 1) * cols);
  let at = 0;
  out[at++] = 1;
  for (let j = 0; j < cols; j++) {
    out[at++] = x[j];
    for (let k = 0; k <= j; k++) out[at++] = x[j] * x[k];
    for (let k = 0; k < KNOTS.length; k++) out[at++] = Math.exp(-1.5 * (x[j] - KNOTS[k]) ** 2);
  }
  const points = centres.data;
  for (let c = 0; c < centres.rows; c++) {
    let distance = 0;
    for (let j = 0; j < cols; j++) {
      const gap = x[j] - points[c * cols + j];
      distance += relevance[j] * gap * gap;
    }
    out[at++] = Math.exp(-KERNEL_RATES[c & 1] * distance);
  }
}

/** The Gram matrix of the basis with the target as one more column. */
async function gramOf(basis: Basis, inputs: Matrix, targets: Float32Array, rows: Int32Array): Promise<Matrix> {
  const width = basisWidth(basis) + 1;
  const total = zeros(width, width);
  for (let first = 0; first < rows.length; first += chunkRows(width)) {
    const chunk = zeros(Math.min(chunkRows(width), rows.length - first), width);
    for (let i = 0; i < chunk.rows; i++) {
      expand(basis, inputs, rows[first + i], chunk.data.subarray(i * width));
      chunk.data[(i + 1) * width - 1] = targets[rows[first + i]];
    }
    const { data } = await multiply(chunk, chunk, { transposeA: true });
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
  const inputs = inputsOf(features, basis.columns);
  const expanded = new Float64Array(coefficients.length);
  return Float32Array.from(range(features.rows), (row) => {
    expand(basis, inputs, row, expanded);
    return dot(expanded, coefficients);
  });
}
