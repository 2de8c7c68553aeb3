import { type Features, featureValues } from "../../linalg/features.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { withScratch } from "../../linalg/scratch.js";
import { type LearnerKernels, padded } from "./kernels.js";

/** Products, one-column bumps and Gaussian kernels of a few columns. */
export interface Basis {
  columns: number[];
  /** Each column's weight in the kernels' squared distance. They sum to 1. */
  relevance: Float64Array;
  centres: Matrix;
}

const KNOTS = [-2.1, -1.4, -0.7, 0, 0.7, 1.4, 2.1];
const BUMP_RATE = 1.5;
/** Centres alternate between a broad and a narrow kernel. */
const KERNEL_RATES = [0.5, 2];
/** Inputs are held within this many standard deviations, since products extrapolate badly. */
const REACH = 5;

export function inputsOf(features: Features, columns: number[]): Matrix {
  const values = columns.map((column) => featureValues(features, column));
  return tabulate(features.rows, columns.length, (i, j) => Math.max(-REACH, Math.min(REACH, values[j][i])));
}

export function basisWidth({ columns, centres }: Basis): number {
  return 1 + (columns.length * (columns.length + 3)) / 2 + columns.length * KNOTS.length + centres.rows;
}

/** Visits each function of the basis with its values on some rows, which last only for the call. */
export function expand(
  { relevance, centres }: Basis,
  { cols, data }: Matrix,
  rows: Int32Array,
  visit: (values: Float32Array, index: number) => void,
): void {
  withScratch((allocate, kernels: LearnerKernels) => {
    const length = padded(rows.length);
    const [x, out, centre, rates] = [cols * length, length, cols, cols].map((size) => allocate(Float32Array, size));
    const values = out.subarray(0, rows.length);
    for (let j = 0; j < cols; j++) for (let i = 0; i < rows.length; i++) x[j * length + i] = data[rows[i] * cols + j];
    let index = 0;
    const visitGaussian = (): void => {
      kernels.gaussian(out.byteOffset, x.byteOffset, centre.byteOffset, rates.byteOffset, cols, length);
      visit(values, index++);
    };

    visit(values.fill(1), index++);
    for (let j = 0; j < cols; j++) {
      visit(x.subarray(j * length, j * length + rows.length), index++);
      for (let k = 0; k <= j; k++) {
        for (let i = 0; i < length; i++) out[i] = x[j * length + i] * x[k * length + i];
        visit(values, index++);
      }
      rates.fill(0)[j] = BUMP_RATE;
      for (const knot of KNOTS) {
        centre[j] = knot;
        visitGaussian();
      }
    }
    for (let c = 0; c < centres.rows; c++) {
      centre.set(centres.data.subarray(c * cols, (c + 1) * cols));
      rates.set(relevance.map((weight) => KERNEL_RATES[c % 2] * weight));
      visitGaussian();
    }
  });
}
