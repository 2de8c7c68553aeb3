import type { FitContext } from "../../base/context.js";
import {
  clusterRows,
  percentileInterval,
  resamplePatients,
  sumByPatient,
  weightedTotal,
} from "../../stats/bootstrap.js";
import type { Interval } from "../../stats/interval.js";

/** A statistic on the sample, and then on each resample of its patients. */
export type Draws = Float64Array;

/** The mean of each series of row values. All share their draws, so their differences and ratios are paired. */
export function resampleMeans(
  patients: Int32Array,
  series: Array<ArrayLike<number>>,
  bootstraps: number,
  context: FitContext,
): Draws[] {
  const clusters = clusterRows(patients);
  const sizes = sumByPatient(clusters, new Uint8Array(patients.length).fill(1));
  const totals = series.map((values) => sumByPatient(clusters, values));
  const draws = series.map(() => new Float64Array(bootstraps + 1));
  let draw = 0;
  resamplePatients(clusters.count, bootstraps, context, (weights) => {
    const rows = weightedTotal(weights, sizes);
    for (const [index, total] of totals.entries()) draws[index][draw] = weightedTotal(weights, total) / rows;
    draw++;
  });
  return draws;
}

export function minus(a: Float64Array, b: Float64Array): Float64Array {
  return a.map((value, i) => value - b[i]);
}

/** For draws that are always finite, such as those of a mean. */
export function intervalOf(draws: Draws): Interval {
  return percentileInterval(draws) as Interval;
}

/** `null` unless the whole is clearly above zero: a share of nothing means nothing. */
export function shareOf(part: Draws, whole: Draws): Interval | null {
  if (intervalOf(whole).low <= 0) return null;
  return percentileInterval(part.map((value, i) => (whole[i] > 0 ? value / whole[i] : Number.NaN)));
}
