import type { Cohort } from "../cohort/cohort.js";
import type { PipelineStep } from "../evaluation/outcome.js";
import type { OperatorSummary, Result } from "../evaluation/result.js";
import type { Features } from "../linalg/features.js";
import type { Matrix } from "../linalg/matrix.js";
import type { AuditSettings } from "./settings.js";

export const MODELS = ["expert", "raw", "expert+raw", "expert+residual"];

/** The training rows of one split, preprocessed. */
export interface AuditTraining {
  cohort: Cohort;
  rows: Int32Array;
  expert: Features;
  raw: Features;
  settings: AuditSettings;
  /** The planted-signal check needs only "expert" and "expert+raw". */
  testOnly: boolean;
}

/** Models as steps that read the two views' features. */
export interface AuditModels {
  steps: PipelineStep[];
  /** The probabilities of "expert+raw" on the training rows. */
  combinedTrain(): Promise<Matrix>;
  operator?: OperatorSummary;
  learners?: Result["learners"];
}
