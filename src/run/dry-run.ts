import { checkAudit } from "../audit/check.js";
import type { Controls } from "../base/context.js";
import { UserError } from "../base/errors.js";
import type { Cohort } from "../cohort/cohort.js";
import { type CohortDescription, describeCohort } from "../cohort/describe.js";
import { loadCohort } from "../cohort/load.js";
import { planSplits } from "../cohort/splits.js";
import type { FusionSummary } from "../evaluation/fusion-result.js";
import type { SplitSummary } from "../evaluation/result.js";
import { summariseSplits } from "../evaluation/summary.js";
import { countLacking } from "../fuse/warnings.js";
import { checkFuse } from "../fuse/workflow.js";
import { replaceFile } from "../store/disk.js";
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

/** Not in the run's folder, which gets passed around. */
const CONTACT_SHEET = "twoview-contact-sheet.html";

async function writeContactSheet(cohort: Cohort, { onProgress }: Controls): Promise<string | undefined> {
  if (!Object.values(cohort.views).some(({ kind }) => kind === "images")) return undefined;
  onProgress?.({ stage: "Drawing the contact sheet", done: 0 });
  const sheet = await (await import("../report/contact-sheet.js")).contactSheet(cohort);
  try {
    replaceFile(CONTACT_SHEET, sheet);
    return CONTACT_SHEET;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    cohort.warnings.push({ code: "no-contact-sheet", message: error.message });
  }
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
