import { range } from "../../../base/arrays.js";
import { blockOf, diagonalMatrix, difference, scaleColumns } from "../../../linalg/blocks.js";
import { symmetricEigen } from "../../../linalg/eigen.js";
import { columnOf, type Matrix, tabulate } from "../../../linalg/matrix.js";
import { multiply, multiplySmall as times } from "../../../linalg/product.js";
import { randomDirectionBound, wedinBound } from "./ajive-bounds.js";
import { crossOn, positiveEigen, principalAxes, signalRanks, viewRanks, whitening } from "./axes.js";
import { checkCount, checkRanks, lifted, type Rival } from "./rival.js";

/** The options of `fitAjive`. */
export interface AjiveOptions {
  /** Of the raw and the expert view. By default, where the scree plot drops most past 90% of the variance; 24 at most. */
  signalRanks?: [number, number];
  /** In place of the rank that the two bounds select. */
  jointRank?: number;
  /** Of the resampled bounds. The default is 1. */
  seed?: number;
}

/** At full ranks the Wedin bound is 2, which an exactly shared direction reaches only up to round-off. */
const TOLERANCE = 1e-8;
const LEFT = { transposeA: true };

function pickColumns({ rows, cols, data }: Matrix, columns: Int32Array): Matrix {
  return tabulate(rows, columns.length, (i, j) => data[i * cols + columns[j]]);
}

/**
 * Angle-based JIVE (Feng et al., 2018). The residual is the raw view's individual part. For canonical scores z₁, z₂ of
 * the two signals with correlation ρ, the stacked bases have the squared singular value 1 + ρ, along z₁ + z₂.
 */
export const ajive: Rival<AjiveOptions> = async (views, options, context) => {
  const { signalRanks: ranks = signalRanks(views), jointRank } = options;
  checkRanks("signalRanks", ranks, 1, viewRanks(views));
  if (jointRank !== undefined) checkCount("jointRank", jointRank, 0, Math.min(...ranks));
  const sides = [views.raw, views.expert];
  const axes = sides.map((view) => principalAxes(view));
  const signals = sides.map(({ width }, k) => ({
    singularValues: axes[k].values.map(Math.sqrt),
    width,
    rank: ranks[k],
  }));
  // Halfway between the last singular value that is signal and the first that is not.
  const thresholds = signals.map(({ singularValues: values, rank }) => (values[rank - 1] + (values[rank] ?? 0)) / 2);

  const [rawBasis, expertBasis] = sides.map((view, k) => whitening(principalAxes(view, ranks[k])));
  const cosines = await crossOn(views, rawBasis, expertBasis);
  const { values, vectors } = positiveEigen(times(cosines, cosines, { transposeB: true }), 1);
  const rho = values.map(Math.sqrt);
  const selected = (): number => {
    if (rho.length === 0) return 0;
    const bound = Math.max(
      randomDirectionBound(views.count, ranks, context),
      wedinBound(views.count, signals, context),
    );
    return rho.filter((value) => 1 + value > bound - TOLERANCE).length;
  };
  const candidates = Math.min(rho.length, jointRank ?? selected());
  const unit = scaleColumns(
    blockOf(vectors, vectors.rows, candidates),
    rho.map((value) => (2 + 2 * value) ** -0.5),
  );
  const partner = scaleColumns(
    times(cosines, unit, LEFT),
    rho.map((value) => 1 / value),
  );
  const weights = [times(rawBasis, unit), times(expertBasis, partner)];
  const loadings = [times(views.cross, weights[1]), times(views.cross, weights[0], LEFT)].map((other, k) => {
    const own = times(sides[k].covariance, weights[k]);
    return { ...own, data: own.data.map((value, i) => value + other.data[i]) };
  });
  // A joint direction must be signal in both views.
  const joint = range(candidates).filter((j) =>
    loadings.every((loading, k) => Math.hypot(...columnOf(loading, j)) >= thresholds[k]),
  );

  const individual: Matrix[] = [];
  for (const [k, { values: variances, vectors: basis }] of axes.entries()) {
    const taken = times(basis, pickColumns(loadings[k], joint), LEFT);
    const rest = symmetricEigen(difference(diagonalMatrix(variances), times(taken, taken, { transposeB: true })));
    const rank = rest.values.filter((value) => value > thresholds[k] ** 2).length;
    individual.push(await multiply(basis, blockOf(rest.vectors, basis.cols, rank)));
  }
  return lifted(views, {
    weights: pickColumns(weights[0], joint),
    expertWeights: pickColumns(weights[1], joint),
    loadings: pickColumns(loadings[0], joint),
    kept: individual[0],
    ranks: {
      removed: joint.length,
      signal: [ranks[0], ranks[1]],
      individual: [individual[0].cols, individual[1].cols],
    },
  });
};
