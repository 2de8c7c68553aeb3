import { checkAudit } from "../audit/check.js";
import type { Controls } from "../base/context.js";
import { type CohortDescription, describeCohort } from "../cohort/describe.js";
import { loadCohort } from "../cohort/load.js";
import { planSplits } from "../cohort/splits.js";
import type { FusionSummary } from "../evaluation/fusion-result.js";
import type { SplitSummary } from "../evaluation/result.js";
import { summariseSplits } from "../evaluation/summary.js";
import { countLacking } from "../fuse/warnings.js";
import { checkFuse } from "../fuse/workflow.js";
import { writeContactSheet } from "./contact-sheet.js";
import { checkImageOptions } from "./images/encode.js";
import { cohortSpecOf, type Study } from "./study.js";

export interface DryRun extends CohortDescription {
  splits: SplitSummary;
  /** The sites that would be left out in turn. */
  leftOut: string[];
  /** Of `fuse`: the methods that would be fitted, and the rows that lack a source. */
  candidates?: string[];
  lacking?: FusionSummary["lacking"];
  /** Where sampled images were drawn, if a view has any. */
  contactSheet?: string;
}

/** Reads and checks a study's data and plans its splits, without fitting a model. */
export async function dryRun(study: Study, controls: Controls = {}): Promise<DryRun> {
  const cohort = await loadCohort(cohortSpecOf(study), controls);
  await checkImageOptions(cohort, study);
  if (study.kind === "audit") checkAudit(cohort, study);
  const plan = planSplits(cohort, study);
  return {
    ...describeCohort(cohort),
    splits: summariseSplits(cohort, plan.kind, plan.internal),
    leftOut: plan.leftOut.map(({ name }) => name),
    ...(study.kind === "fuse" && {
      candidates: checkFuse(cohort, study).map(({ name }) => name),
      lacking: countLacking(cohort),
    }),
    contactSheet: await writeContactSheet(cohort, controls),
  };
}
