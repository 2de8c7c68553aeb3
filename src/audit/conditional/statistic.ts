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
const HIGH_REUSE = 0.45;
const FULL_REUSE = 0.6;

/**
 * What the statistic's square is divided by. Errors of distillation bias it upwards, the more so the more was distilled,
 * and most where the raw view restates steps, which give high shares.
 */
function reuseGuard(share: number): number {
  const capped = Math.min(share, FULL_REUSE);
  return 1 + 2.5 * capped + 5 * Math.max(0, capped - HIGH_REUSE);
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
