import { canonicalFromMoments } from "./canonical.js";
import { type MatrixInput, readOptions } from "./input.js";
import { checkTau, DEFAULT_TAU, type SccrOperator, thresholdOperator } from "./operator.js";
import { readPair } from "./paired-input.js";

/** The options of `fitSccr`. */
export interface SccrOptions {
  /** Directions whose canonical correlation reaches this are removed. Above 0 and at most 1; the default is 0.4. */
  tau?: number;
}

/**
 * Fits SCCR to two views of the same cases, one case a row. The operator removes the directions of `raw` whose
 * canonical correlation with `expert` reaches `tau`; pass it to `applySccr`. Each view has one ridge for all its
 * columns, so standardise columns that are in different units first.
 */
export async function fitSccr(raw: MatrixInput, expert: MatrixInput, options: SccrOptions = {}): Promise<SccrOperator> {
  const { tau = DEFAULT_TAU } = readOptions(options, ["tau"]);
  checkTau(tau);
  const { rawForm, expertForm, moments } = await readPair(raw, expert);
  const canonical = canonicalFromMoments(moments, rawForm.matrix.cols, {
    raw: rawForm.width,
    expert: expertForm.width,
  });
  const spectrum = canonical.spectrum.subarray(0, moments.count - 1);
  return thresholdOperator({ ...canonical, spectrum }, rawForm.mean, tau, rawForm.lift);
}
