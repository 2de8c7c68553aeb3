import { dot } from "../../../base/arrays.js";
import { deriveSeed, Random } from "../../../base/random.js";
import { blockOf, diagonalMatrix, difference, scaleColumns, sideBySide, stacked } from "../../../linalg/blocks.js";
import { symmetricEigen } from "../../../linalg/eigen.js";
import { type Matrix, tabulate } from "../../../linalg/matrix.js";
import { multiplySmall as times, transpose } from "../../../linalg/product.js";
import { crossOn, positiveEigen, principalAxes, signalRanks, viewRanks, whitening } from "./axes.js";
import { checkCount, checkRanks, lifted, type Rival } from "./rival.js";

/** The options of `fitJive`. */
export interface JiveOptions {
  jointRank: number;
  /** Of the raw and the expert view. By default, what the joint rank leaves of AJIVE's signal ranks. */
  individualRanks?: [number, number];
  /** The default is 2,000. */
  maxIterations?: number;
  /** Of the starting point. The default is 1. */
  seed?: number;
}

export const JIVE_ITERATIONS = 2000;
const TOLERANCE = 1e-8;
/** Every step decomposes both views, so only so many components of each take part, or as many as the ranks need. */
const COMPONENTS = 32;
/** Individual parts that start at zero can stall at a saddle. */
const STARTING_NOISE = 1e-2;
const LEFT = { transposeA: true };
const RIGHT = { transposeB: true };

/** The `count` leading right singular vectors of a matrix. */
function leadingAxes(matrix: Matrix, count: number): Matrix {
  return blockOf(symmetricEigen(times(matrix, matrix, LEFT)).vectors, matrix.cols, count);
}

/**
 * Joint and individual variation explained (Lock et al., 2013), on unscaled views. The residual is the raw view's
 * individual part. The steps read the data only through XᵀX, so a square root of that stands in for the rows.
 */
export const jive: Rival<JiveOptions> = async (views, options, context) => {
  const { jointRank, maxIterations = JIVE_ITERATIONS } = options;
  const most = viewRanks(views);
  checkCount("jointRank", jointRank, 0, Math.min(...most));
  checkCount("maxIterations", maxIterations, 1);
  const { individualRanks = signalRanks(views).map((rank) => Math.max(0, rank - jointRank)) } = options;
  checkRanks("individualRanks", individualRanks, 0, most);

  const [raw, expert] = [views.raw, views.expert].map((view, k) =>
    principalAxes(view, Math.max(COMPONENTS, jointRank + individualRanks[k])),
  );
  const [p, q] = [raw.values.length, expert.values.length];
  const cross = await crossOn(views, raw.vectors, expert.vectors);
  const { values, vectors } = positiveEigen(
    stacked(sideBySide(diagonalMatrix(raw.values), cross), sideBySide(transpose(cross), diagonalMatrix(expert.values))),
  );
  const data = transpose(scaleColumns(vectors, values.map(Math.sqrt)));
  const total = dot(data.data, data.data);

  const step = (individual: Matrix): Record<"scores" | "loadings" | "kept" | "joint" | "individual", Matrix> => {
    const left = difference(data, individual);
    const scores = leadingAxes(transpose(left), jointRank);
    const loadings = times(data, scores, LEFT);
    const rest = difference(data, times(scores, loadings, RIGHT));
    const parts = [blockOf(rest, rest.rows, p), blockOf(rest, rest.rows, q, 0, p)];
    const axes = parts.map((part, k) => leadingAxes(part, individualRanks[k]));
    const [first, second] = parts.map((part, k) => times(times(part, axes[k]), axes[k], RIGHT));
    const joint = times(scores, times(scores, left, LEFT));
    return { scores, loadings, kept: axes[0], joint, individual: sideBySide(first, second) };
  };

  const random = new Random(deriveSeed(context.seed, "jive"));
  const noise = STARTING_NOISE * Math.sqrt(total / data.data.length);
  let fit = step(tabulate(data.rows, data.cols, () => noise * random.normal()));
  let converged = false;
  for (let iteration = 1; iteration < maxIterations && !converged; iteration++) {
    context.check();
    const next = step(fit.individual);
    const [a, b] = [difference(next.joint, fit.joint).data, difference(next.individual, fit.individual).data];
    converged = dot(a, a) + dot(b, b) <= TOLERANCE ** 2 * total;
    fit = next;
  }

  const weights = times(whitening({ values, vectors }), fit.scores);
  return lifted(views, {
    weights: times(raw.vectors, blockOf(weights, p, jointRank)),
    expertWeights: times(expert.vectors, blockOf(weights, q, jointRank, p)),
    loadings: times(raw.vectors, blockOf(fit.loadings, p, jointRank)),
    kept: times(raw.vectors, fit.kept),
    ranks: { removed: jointRank, individual: [individualRanks[0], individualRanks[1]] },
    converged,
  });
};
