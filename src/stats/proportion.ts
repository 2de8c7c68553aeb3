import type { Interval } from "./interval.js";

const Z = 1.959963984540054;

/**
 * The share of rows with the outcome, with Wilson's interval. Where patients repeat, the sample size is divided
 * by the design effect, since their rows tell less than as many independent ones.
 */
export function clusteredProportion(outcomes: Uint8Array, patients: Int32Array): Interval {
  const rows = outcomes.length;
  const estimate = outcomes.reduce((total, outcome) => total + outcome, 0) / rows;
  const residuals = new Map<number, number>();
  for (let i = 0; i < rows; i++) residuals.set(patients[i], (residuals.get(patients[i]) ?? 0) + outcomes[i] - estimate);
  let spread = 0;
  for (const residual of residuals.values()) spread += residual ** 2;
  // Equal outcomes, or one patient, show no design effect; then count each patient once.
  const size = spread > 1e-9 ? Math.min(rows, (rows ** 2 * estimate * (1 - estimate)) / spread) : residuals.size;
  const middle = (size * estimate + Z ** 2 / 2) / (size + Z ** 2);
  const half = (Z * Math.sqrt(size * estimate * (1 - estimate) + Z ** 2 / 4)) / (size + Z ** 2);
  return { estimate, low: estimate === 0 ? 0 : middle - half, high: estimate === 1 ? 1 : middle + half };
}
