import { sum } from "../../../base/arrays.js";
import { UserError } from "../../../base/errors.js";
import { blockOf, scaleColumns } from "../../../linalg/blocks.js";
import { type Eigen, symmetricEigen } from "../../../linalg/eigen.js";
import type { Matrix } from "../../../linalg/matrix.js";
import { multiply } from "../../../linalg/product.js";
import type { ViewMoments, ViewPair } from "./rival.js";

/** A variance with this share of the total is round-off, or the shift that `rowCoordinates` adds. */
const NEGLIGIBLE_SHARE = 1e-12;
const SIGNAL_SHARE = 0.9;
const MOST_SIGNAL_RANK = 24;

const known = new WeakMap<Matrix, Eigen>();

/** The eigenpairs of a covariance, without those of its null space. `scale` is a variance that is not negligible. */
export function positiveEigen(covariance: Matrix, scale?: number): Eigen {
  const { values, vectors } = symmetricEigen(covariance);
  const floor = NEGLIGIBLE_SHARE * (scale ?? sum(values));
  const rank = values.filter((value) => value > floor).length;
  return { values: values.slice(0, rank), vectors: blockOf(vectors, vectors.rows, rank) };
}

/** A view's principal axes, or the first `count`. Methods that are fitted to the same moments share the work. */
export function principalAxes({ covariance }: ViewMoments, count = Infinity): Eigen {
  const all = known.get(covariance) ?? positiveEigen(covariance);
  known.set(covariance, all);
  const values = all.values.slice(0, count);
  return { values, vectors: blockOf(all.vectors, covariance.rows, values.length) };
}

/** Centred rows times this have unit covariance. */
export function whitening({ values, vectors }: Eigen): Matrix {
  return scaleColumns(
    vectors,
    values.map((value) => value ** -0.5),
  );
}

/** The covariance of the raw view's scores on some directions with the expert view's scores on others. */
export async function crossOn({ cross }: ViewPair, raw: Matrix, expert: Matrix): Promise<Matrix> {
  return multiply(raw, await multiply(cross, expert), { transposeA: true });
}

/** For JIVE and AJIVE, which cannot decompose a view without variance. */
export function viewRanks(views: ViewPair): number[] {
  return (["raw", "expert"] as const).map((role) => {
    const rank = principalAxes(views[role]).values.length;
    if (rank === 0) throw new UserError(`The ${role} view is constant, so it has no joint or individual part.`);
    return rank;
  });
}

/** Where the scree plot drops most, among the ranks up to 24 that hold 90% of the variance; failing that, 24. */
function signalRank(view: ViewMoments): number {
  const { values } = principalAxes(view);
  const most = Math.min(values.length, MOST_SIGNAL_RANK);
  let least = 0;
  for (let left = SIGNAL_SHARE * sum(values); left > 0 && least < most; least++) left -= values[least];
  // After the last axis of a view of full rank, no drop is seen.
  const dropAfter = (rank: number): number => (rank === view.width ? 1 : values[rank - 1] / (values[rank] ?? 0));
  let best = least;
  for (let rank = least + 1; rank <= most; rank++) if (dropAfter(rank) > dropAfter(best)) best = rank;
  return best;
}

/** The default for JIVE and AJIVE, of the raw and the expert view. */
export function signalRanks({ raw, expert }: ViewPair): [number, number] {
  return [signalRank(raw), signalRank(expert)];
}
