import { checkAudit } from "../audit/check.js";
import { type CohortDescription, describeCohort } from "../cohort/describe.js";
import { loadCohort } from "../cohort/load.js";
import { planSplits } from "../cohort/splits.js";
import type { SplitSummary } from "../evaluation/result.js";
import { summariseSplits } from "../evaluation/summary.js";
import { cohortSpecOf, type Study } from "./study.js";

export interface DryRun extends CohortDescription {
  splits: SplitSummary;
  /** The sites that would be left out in turn. */
  leftOut: string[];
}

/** Reads and checks a study's data and plans its splits, without fitting a model. */
export async function dryRun(study: Study): Promise<DryRun> {
  const cohort = await loadCohort(cohortSpecOf(study));
  checkAudit(cohort, study);
  const plan = planSplits(cohort, study);
  return {
    ...describeCohort(cohort),
    splits: summariseSplits(cohort, plan.kind, plan.internal),
    leftOut: plan.leftOut.map(({ name }) => name),
  };
}
