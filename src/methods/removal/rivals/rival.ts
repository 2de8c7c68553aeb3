import type { FitContext } from "../../../base/context.js";
import { UserError } from "../../../base/errors.js";
import { blockOf } from "../../../linalg/blocks.js";
import type { Matrix } from "../../../linalg/matrix.js";
import type { Lift } from "../operator.js";

/** A view's covariance, in coordinates that are a rotation of its columns or of their leading components. */
export interface ViewMoments {
  covariance: Matrix;
  /** The number of columns that the ridge assumes. */
  width: number;
  lift: Lift;
}

/** All that a linear method needs to know of two views. */
export interface ViewPair {
  /** Rows, or Infinity for a population. */
  count: number;
  raw: ViewMoments;
  expert: ViewMoments;
  /** Raw × expert. */
  cross: Matrix;
  /** Where the views share coordinates: carries the expert view's directions to the raw view's columns. */
  shared?: Lift;
}

/** The parts of the covariance of [raw, expert] side by side. */
export function covarianceBlocks(joint: Matrix, rawColumns: number): Record<"raw" | "expert" | "cross", Matrix> {
  const [p, q] = [rawColumns, joint.cols - rawColumns];
  return { raw: blockOf(joint, p, p), expert: blockOf(joint, q, q, p, p), cross: blockOf(joint, p, q, 0, p) };
}

/** The ranks of a fit. Each method has only those that it uses. */
export interface RemovalRanks {
  /** Directions taken out of the raw view: the joint rank, in JIVE and AJIVE. */
  removed: number;
  /** AJIVE's initial ranks, of the raw and the expert view. */
  signal?: [number, number];
  /** In JIVE and AJIVE, of the raw and the expert view. */
  individual?: [number, number];
}

/**
 * For centred rows r and e, the scores are r · weights + e · expertWeights, and the residual is r − scores · loadingsᵀ,
 * projected on the columns of `kept` where there are any.
 */
export interface LinearRemoval {
  /** Raw columns × scores. */
  readonly weights: Matrix;
  /** Expert columns × scores. Only where a new case's residual needs its expert view. */
  readonly expertWeights?: Matrix;
  /** Raw columns × scores. */
  readonly loadings: Matrix;
  /** Raw columns × individual rank, orthonormal. */
  readonly kept?: Matrix;
  readonly ranks: RemovalRanks;
  /** False where an iteration ran out of steps. Such a fit is not the method's answer. */
  readonly converged: boolean;
}

/** A linear removal method. It throws a `UserError` where it does not apply to the views or options. */
export type Rival<Options = unknown> = (
  views: ViewPair,
  options: Options,
  context: FitContext,
) => Promise<LinearRemoval>;

/** Carries a solution from the coordinates of the analysis to the views' own columns. */
export async function lifted(
  { raw, expert }: ViewPair,
  found: Omit<LinearRemoval, "ranks" | "converged"> & Partial<LinearRemoval>,
): Promise<LinearRemoval> {
  const { weights, expertWeights, loadings, kept, ranks = { removed: loadings.cols }, converged = true } = found;
  return {
    weights: await raw.lift(weights),
    loadings: await raw.lift(loadings),
    ...(expertWeights && { expertWeights: await expert.lift(expertWeights) }),
    ...(kept && { kept: await raw.lift(kept) }),
    ranks,
    converged,
  };
}

export function checkCount(name: string, value: unknown, least: number, most = Infinity): void {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return;
  const bounds = most === Infinity ? `${least} or more` : `from ${least} to ${most} for these views`;
  throw new UserError(`${name} must be a whole number, ${bounds}, not ${String(value)}.`);
}

/** Ranks for the raw and the expert view. */
export function checkRanks(name: string, ranks: unknown, least: number, most: number[]): void {
  if (!Array.isArray(ranks) || ranks.length !== 2) {
    throw new UserError(`${name} must be two ranks: the raw view's, then the expert view's.`);
  }
  for (const [view, rank] of ranks.entries()) checkCount(`${name}[${view}]`, rank, least, most[view]);
}
