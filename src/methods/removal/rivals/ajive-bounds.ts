// AJIVE's two resampled bounds on the squared singular values of the stacked score bases. No draw has a row for each case.
import { quantile } from "../../../base/arrays.js";
import type { FitContext } from "../../../base/context.js";
import { deriveSeed, Random } from "../../../base/random.js";
import { scaleColumns, stacked } from "../../../linalg/blocks.js";
import { cholesky, solveLower } from "../../../linalg/cholesky.js";
import { topSingularValue } from "../../../linalg/leading.js";
import { type Matrix, tabulate } from "../../../linalg/matrix.js";
import { multiplySmall, transpose } from "../../../linalg/product.js";

const DRAWS = 200;

/** The length of a normal vector: exactly for a short one, and by Wilson and Hilferty's cube otherwise. */
function chi(size: number, random: Random): number {
  if (size <= 30) return Math.hypot(...Array.from({ length: size }, () => random.normal()));
  const spread = 2 / (9 * size);
  return Math.sqrt(size * (1 - spread + random.normal() * Math.sqrt(spread)) ** 3);
}

/** `count` random orthonormal rows of length `size`, cut to their first `shown` entries. Bartlett's factor stands for the rest. */
function randomFrame(count: number, size: number, shown: number, random: Random): Matrix {
  const hidden = size - shown;
  const visible = tabulate(shown, count, () => random.normal());
  const rest = tabulate(Math.min(hidden, count), count, (i, j) => {
    if (i === j) return chi(hidden - i, random);
    return i < j ? random.normal() : 0;
  });
  const all = stacked(visible, rest);
  return solveLower(cholesky(multiplySmall(all, all, { transposeA: true })), transpose(visible));
}

function percentile(share: number, name: string, context: FitContext, draw: (random: Random) => number): number {
  const random = new Random(deriveSeed(context.seed, name));
  const draws = Float64Array.from({ length: DRAWS }, () => {
    context.check();
    return draw(random);
  });
  return quantile(draws.sort(), share);
}

/** The 95th percentile for unrelated subspaces of these ranks. */
export function randomDirectionBound(rows: number, [first, second]: number[], context: FitContext): number {
  if (rows === Infinity) return 1;
  return (
    1 + percentile(0.95, "directions", context, (random) => topSingularValue(randomFrame(second, rows, first, random)))
  );
}

/** A view's singular values, descending, with its number of columns and the rank that is taken as signal. */
export interface Signal {
  singularValues: Float64Array;
  width: number;
  rank: number;
}

/** The 5th percentile of 2 − Σ sin² θ, where θ is the angle by which the discarded part may have turned a view's signal. */
export function wedinBound(rows: number, views: Signal[], context: FitContext): number {
  const sine = ({ singularValues, width, rank }: Signal, random: Random): number => {
    const discarded = singularValues.subarray(rank);
    if (discarded.length === 0) return 0;
    const norms = [rows, width].map((side) => {
      if (side === Infinity) return 0;
      if (side - rank <= rank) return discarded[0];
      return topSingularValue(scaleColumns(randomFrame(rank, side - rank, discarded.length, random), discarded));
    });
    return Math.min(1, Math.max(...norms) / singularValues[rank - 1]);
  };
  return percentile(0.05, "wedin", context, (random) =>
    views.reduce((bound, view) => bound - sine(view, random) ** 2, 2),
  );
}
