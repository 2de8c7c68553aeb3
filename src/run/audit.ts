import { z } from "zod";
import type { AuditSettings } from "../audit/settings.js";
import type { AsideSpec, CohortSpec, ViewSource } from "../cohort/spec.js";
import { perform, type StudyOptions } from "./conduct.js";
import type { AuditImageOptions } from "./images/options.js";
import { checkOptions, controlsShape } from "./options.js";
import type { Run } from "./run.js";
import { studySchema } from "./study.js";

/** The keys of a study file, with data in files or in memory. Paths start from the working directory. */
export interface AuditOptions
  extends StudyOptions,
    AsideSpec,
    AuditImageOptions,
    Pick<CohortSpec, "score">,
    Partial<AuditSettings> {
  /** What is already known. */
  expert: ViewSource;
  /** What might add to it. */
  raw: ViewSource;
}

const optionsSchema = studySchema.extend({ ...controlsShape, force: z.boolean().optional() });

/** Tests whether the raw view predicts the label beyond the expert view. Writes nothing unless `out` is given. */
export async function audit(options: AuditOptions): Promise<Run> {
  return perform(checkOptions(optionsSchema, options));
}
