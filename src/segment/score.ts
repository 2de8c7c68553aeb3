import { mean, quantile } from "../base/arrays.js";
import type { Warning } from "../base/errors.js";
import { clusterRows, percentileInterval, resamplePatients, sumByPatient, weightedTotal } from "../stats/bootstrap.js";
import type { Interval } from "../stats/interval.js";

const BOOTSTRAPS = 1000;
/** Below this, the networks' resolution alone loses much of each mask. */
const COARSE = 0.9;

/** The Dice scores of one case against its given mask. */
export interface CaseScores {
  dice: number;
  /** Of the mean training mask. */
  template: number;
  /** Of the given mask itself, shrunk to the networks' size and enlarged again. */
  roundTrip: number;
}

/** Mean Dice over cases, at each image's own resolution, with 95% intervals from resampling patients. */
export interface DiceSummary {
  cases: number;
  patients: number;
  dice: Interval;
  median: number;
  /** How many cases score under a half. */
  poor: number;
  /** The mean training mask, drawn on every image alike, and the networks' paired gain over it. */
  template: Interval;
  overTemplate: Interval;
  /** What the given masks keep when they are shrunk to the networks' size and enlarged again. */
  roundTrip: number;
}

/** Twice the overlap over the total, for masks of 0 and 1 of which one is not empty. */
export function dice(first: Uint8Array, second: Uint8Array): number {
  let [both, total] = [0, 0];
  for (let at = 0; at < first.length; at++) {
    both += first[at] & second[at];
    total += first[at] + second[at];
  }
  return (2 * both) / total;
}

export function summariseDice(scores: CaseScores[], patients: Int32Array, seed: number): DiceSummary {
  const clusters = clusterRows(patients);
  const counts = sumByPatient(clusters, new Int32Array(scores.length).fill(1));
  const intervalOf = (score: (own: CaseScores) => number): Interval => {
    const [totals, means] = [sumByPatient(clusters, scores.map(score)), [] as number[]];
    resamplePatients(clusters.count, BOOTSTRAPS, { seed, check() {} }, (weights) =>
      means.push(weightedTotal(weights, totals) / weightedTotal(weights, counts)),
    );
    return percentileInterval(means) as Interval;
  };
  const sorted = Float64Array.from(scores, (own) => own.dice).sort();
  return {
    cases: scores.length,
    patients: clusters.count,
    dice: intervalOf((own) => own.dice),
    median: quantile(sorted, 0.5),
    poor: sorted.filter((value) => value < 0.5).length,
    template: intervalOf((own) => own.template),
    overTemplate: intervalOf((own) => own.dice - own.template),
    roundTrip: mean(scores.map((own) => own.roundTrip)),
  };
}

export function sizeWarnings(roundTrip: number, size: number): Warning[] {
  if (roundTrip >= COARSE) return [];
  const message = `At ${size} px, even the given masks keep a Dice of only ${roundTrip.toFixed(2)}: they are too small or thin for it. Train with a larger --image-size, or crop the images.`;
  return [{ code: "coarse-size", message }];
}

export function diceWarnings({ patients, overTemplate }: DiceSummary): Warning[] {
  const warnings: Warning[] = [];
  if (patients < 20)
    warnings.push({
      code: "few-masks",
      message: "With masks of under 20 patients, the interval of Dice is too narrow.",
    });
  if (overTemplate.low <= 0) {
    const message =
      "The networks do not clearly beat one fixed mask drawn on every image. Look at their masks before using them.";
    warnings.push({ code: "no-better-than-template", message });
  }
  return warnings;
}
