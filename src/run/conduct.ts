import { z } from "zod";
import { auditSettingsSchema } from "../audit/settings.js";
import { runAudit } from "../audit/workflow.js";
import type { Controls, Progress } from "../base/context.js";
import type { Cohort } from "../cohort/cohort.js";
import { loadCohort } from "../cohort/load.js";
import type { CohortSpec } from "../cohort/spec.js";
import type { Outcome } from "../evaluation/outcome.js";
import type { Executor } from "../evaluation/tasks.js";
import { fuseSettingsSchema } from "../fuse/settings.js";
import { runFuse } from "../fuse/workflow.js";
import { heldOutTable } from "../store/predictions.js";
import { showCases } from "./images/cases.js";
import { encodeCohort } from "./images/encode.js";
import type { ImageOptions } from "./images/options.js";
import { withWorkers } from "./pool.js";
import { type Run, runOf } from "./run.js";
import { checkDestination, type RunContents, saveRun } from "./saved-run.js";
import { cohortSpecOf, type Study } from "./study.js";
import { recordOf } from "./study-paths.js";

/** The options that every workflow of the library has. */
export interface StudyOptions
  extends Omit<CohortSpec, "views" | "positive" | "missing" | "score" | "environment" | "mayLack">,
    ImageOptions,
    Controls {
  /** The label's positive class. */
  positive?: string | number | boolean;
  /** Values that mean missing, besides empty cells, NA and the like. */
  missing?: Array<string | number>;
  /** Heads the report. */
  title?: string;
  /** Saves the run in this folder, which is checked before anything is fitted. */
  out?: string;
  /** Replaces a run that is already in `out`. */
  force?: boolean;
  /** Threads that fit models: by default one a core, up to 8. The result does not depend on it. */
  workers?: number;
}

/** A checked study from the library: conducted, and saved if it has `out`. */
export async function perform({
  signal,
  onProgress,
  force,
  ...study
}: Study & Controls & { force?: boolean }): Promise<Run> {
  if (study.out) checkDestination(study.out, { force });
  const contents = await conduct(study, { signal, onProgress });
  if (study.out) await saveRun(contents, study.out, { force });
  return runOf(contents);
}

/** From a checked study to all that its run folder holds. */
export async function conduct(study: Study, { signal, onProgress }: Controls): Promise<RunContents> {
  signal?.throwIfAborted();
  const recorded = recordOf(study);
  const stage = "Reading the cohort";
  onProgress?.({ stage, done: 0 });
  // Checking images has stages of its own, which an unfinished one would hide.
  let reading = true;
  const afterReading = (progress?: Progress): void => {
    if (reading) onProgress?.({ stage, done: 1 });
    reading = false;
    if (progress) onProgress?.(progress);
  };
  const loaded = await loadCohort(cohortSpecOf(study), { signal, onProgress: afterReading });
  afterReading();
  const cohort = await encodeCohort(loaded, { ...study, signal, onProgress });
  const pool = { seed: study.seed, workers: study.workers, signal, onProgress };
  const outcome = await withWorkers(pool, async (executor) => {
    const outcome = await runWorkflow(study, cohort, executor);
    outcome.result.cases = await showCases(study, cohort, outcome, executor);
    return outcome;
  });
  const heldOut = heldOutTable(cohort, outcome);
  // Through JSON, so that a fresh result equals a loaded one.
  const result = JSON.parse(JSON.stringify({ ...outcome.result, title: study.title }));
  return { result, model: outcome.model, study: recorded, heldOut: () => heldOut };
}

/** Only the settings go to the workers, not the data in a study. */
function runWorkflow(study: Study, cohort: Cohort, executor: Executor): Promise<Outcome> {
  return study.kind === "audit"
    ? runAudit(cohort, z.object(auditSettingsSchema.shape).parse(study), executor)
    : runFuse(cohort, fuseSettingsSchema.parse(study), executor);
}
