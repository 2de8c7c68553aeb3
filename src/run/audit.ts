import { z } from "zod";
import { type AuditSettings, auditSettingsSchema } from "../audit/settings.js";
import { runAudit } from "../audit/workflow.js";
import type { Controls } from "../base/context.js";
import { loadCohort } from "../cohort/load.js";
import type { CohortSpec, ViewSource } from "../cohort/spec.js";
import { heldOutTable } from "../store/predictions.js";
import { checkOptions, controlsShape } from "./options.js";
import { withWorkers } from "./pool.js";
import { type Run, runOf } from "./run.js";
import { checkDestination, type RunContents, saveRun } from "./saved-run.js";
import { cohortSpecOf, type Study, studySchema } from "./study.js";
import { recordOf } from "./study-paths.js";

/** The keys of a study file, with data in files or in memory. Paths start from the working directory. */
export interface AuditOptions
  extends Omit<CohortSpec, "views" | "positive" | "missing">,
    Partial<AuditSettings>,
    Controls {
  /** What is already known. */
  expert: ViewSource;
  /** What might add to it. */
  raw: ViewSource;
  /** The label's positive class. */
  positive?: string | number | boolean;
  /** Values that mean missing, besides empty cells, NA and the like. */
  missing?: Array<string | number>;
  /** Saves the run in this folder, which is checked before anything is fitted. */
  out?: string;
  /** Replaces a run that is already in `out`. */
  force?: boolean;
  /** Threads that fit models: by default one a core, up to 8. The result does not depend on it. */
  workers?: number;
}

const optionsSchema = studySchema.extend({ ...controlsShape, force: z.boolean().optional() });

/** Tests whether the raw view predicts the label beyond the expert view. Writes nothing unless `out` is given. */
export async function audit(options: AuditOptions): Promise<Run> {
  const { signal, onProgress, force, ...study } = checkOptions(optionsSchema, options);
  if (study.out) checkDestination(study.out, { force });
  const contents = await conduct(study, { signal, onProgress });
  if (study.out) await saveRun(contents, study.out, { force });
  return runOf(contents);
}

/** From a checked study to all that its run folder holds. */
export async function conduct(study: Study, { signal, onProgress }: Controls): Promise<RunContents> {
  signal?.throwIfAborted();
  const recorded = recordOf(study);
  const settings = settingsOf(study);
  const stage = "Reading the cohort";
  onProgress?.({ stage, done: 0 });
  const cohort = await loadCohort(cohortSpecOf(study));
  onProgress?.({ stage, done: 1 });
  const pool = { seed: settings.seed, workers: study.workers, signal, onProgress };
  const outcome = await withWorkers(pool, (executor) => runAudit(cohort, settings, executor));
  const heldOut = heldOutTable(cohort, outcome);
  // Through JSON, so that a fresh result equals a loaded one.
  const result = JSON.parse(JSON.stringify(outcome.result));
  return { result, model: outcome.model, study: recorded, heldOut: () => heldOut };
}

/** Only these go to the workers, not the data in a study. */
function settingsOf(study: Study): AuditSettings {
  return z.object(auditSettingsSchema.shape).parse(study);
}
