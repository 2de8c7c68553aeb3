import { mean, sum } from "../../base/arrays.js";
import type { Split } from "../../cohort/cohort.js";
import { normalTail } from "../../stats/normal.js";
import type { FoldTerms } from "./projection.js";

export interface ConditionalTest {
  statistic: number;
  p: number;
  rejects: boolean;
  reuseShare: number;
}

const LEVEL = 0.025;
/** Corners of the guard: a reuse share, and the factor there. */
const GUARD = [
  [0, 1],
  [0.45, 2.125],
  [0.6, 3.25],
  [0.7, 13],
];

/**
 * What the statistic's square is divided by. Errors of distillation bias it upwards, the more so the more was distilled,
 * and most where the raw view restates many steps, as a points score does, which gives high shares.
 */
function reuseGuard(share: number): number {
  const next = GUARD.findIndex(([corner]) => corner > share);
  if (next < 0) return GUARD[GUARD.length - 1][1];
  const [[from, low], [to, high]] = [GUARD[next - 1], GUARD[next]];
  return low + ((high - low) * (share - from)) / (to - from);
}

/** Pools the folds' products by patient into a one-sided test. */
export function conditionalTest(patients: Int32Array, splits: Split[], terms: FoldTerms[]): ConditionalTest {
  const byPatient = new Map<number, number>();
  for (const [fold, { test }] of splits.entries()) {
    for (const [i, row] of test.entries()) {
      byPatient.set(patients[row], (byPatient.get(patients[row]) ?? 0) + terms[fold].products[i]);
    }
  }
  const products = Float64Array.from(byPatient.values());
  const centre = mean(products);
  const spread = Math.sqrt(sum(products.map((value) => (value - centre) ** 2)) / Math.max(1, products.length - 1));
  const pooled = spread > 0 ? (Math.sqrt(products.length) * centre) / spread : 0;

  const beyondLinear = sum(terms.map((fold) => fold.beyondLinear));
  const reuseShare = beyondLinear > 0 ? Math.max(0, 1 - sum(terms.map((fold) => fold.beyondAll)) / beyondLinear) : 0;
  // Each fold trains on the others' labels, which at most doubles the variance. A single split has no such dependence.
  const inflation = (splits.length > 1 ? 2 : 1) * reuseGuard(reuseShare);
  const statistic = pooled / Math.sqrt(inflation);
  const p = normalTail(statistic);
  return { statistic, p, rejects: p < LEVEL, reuseShare };
}
