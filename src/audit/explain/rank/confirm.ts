// The second test of a candidate. The first would also pass a nonlinear function of the expert features, since the
// expert model has had to learn that function from noisy labels.
import { sum } from "../../../base/arrays.js";
import { clusterRows, sumByPatient } from "../../../stats/bootstrap.js";
import { sigmoid } from "../../../stats/logistic.js";
import { type Baseline, beyond, combine, fitSlope, lossAt, sumOver } from "./baseline.js";
import { type Binned, byRow } from "./bins.js";
import { logChiSquareTail } from "./chi-square.js";
import type { Restate } from "./restatement.js";
import type { Screened } from "./screen.js";

/**
 * What a regression on the expert view misses of a function of it looks like new information, and the more so the
 * larger the cohort. So the remainder must go with the outcome by more than this share of what the regression caught.
 */
const ALLOWANCE = 0.5;

export interface Confirmation {
  /** The expert model, recalibrated with the expert features and the site. */
  baseline: Baseline;
  /** The features and the site alone. */
  linear: Baseline;
  patients: Int32Array;
  restate: Restate;
}

export interface Confirmed {
  logP: number;
  /** The part of the candidate's effect that is no function of what is known. */
  remainder: Float32Array;
}

/** A one-sided likelihood-ratio test, whose tails hold for rare codes where the score test's do not. */
export function confirm(binned: Binned, { effects, degrees }: Screened, given: Confirmation): Confirmed {
  const { baseline, linear, patients } = given;
  const { rows, targets, weights } = baseline;
  const effect = beyond(linear, byRow(binned, effects, targets.length));
  const restated = given.restate(effect);
  let { logits } = baseline;
  const parts: Float32Array[] = [];
  const apart = (values: Float32Array): Float32Array =>
    parts.reduce(
      (left, part) =>
        combine(left, [part], [-sumOver(rows, left, part, weights) / (sumOver(rows, part, part, weights) + 1e-9)]),
      beyond(baseline, values),
    );
  for (const prediction of restated) {
    const part = apart(prediction);
    logits = combine(logits, [part], [fitSlope({ rows, targets, logits }, part, 0)]);
    parts.push(part);
  }
  const remainder = apart(effect);
  const model = { rows, targets, logits };
  const caught = Math.abs(sum(restated.map((part) => sumOver(rows, linear.residuals, part))));
  const allowed = (ALLOWANCE * caught) / (sumOver(rows, remainder, remainder, weights) + 1e-9);
  const slope = fitSlope(model, remainder);
  if (slope <= allowed) return { logP: 0, remainder };

  const products = Float64Array.from(rows, (row) => (targets[row] - sigmoid(logits[row])) * remainder[row]);
  const squares = (values: Float64Array): number => sum(values.map((value) => value * value));
  const byPatient = sumByPatient(clusterRows(rows.map((row) => patients[row])), products);
  const designEffect = Math.max(1, squares(byPatient) / squares(products));
  const ratio = (2 * (lossAt(model, remainder, allowed) - lossAt(model, remainder, slope))) / designEffect;
  // The shape was fitted to these same labels, so it counts with all of its degrees of freedom.
  return { logP: logChiSquareTail(ratio, degrees) + Math.log(binned.widths.length), remainder };
}
