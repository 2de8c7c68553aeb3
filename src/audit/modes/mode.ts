import type { Warning } from "../../base/errors.js";
import type { Cohort } from "../../cohort/cohort.js";
import type { PipelineStep } from "../../evaluation/outcome.js";
import type { OperatorSummary } from "../../evaluation/result.js";
import type { Features } from "../../linalg/features.js";
import type { Matrix } from "../../linalg/matrix.js";
import type { AuditSettings } from "../settings.js";

export const MODELS = ["expert", "raw", "expert+raw", "expert+residual"];

export interface ViewFeatures {
  expert: Features;
  raw: Features;
}

/** The training rows of one split, preprocessed. */
export interface AuditTraining extends ViewFeatures {
  cohort: Cohort;
  rows: Int32Array;
  settings: AuditSettings;
}

export interface FittedModel {
  /** They read the views' features, and the last one writes the model's name. */
  steps: PipelineStep[];
  /** Probabilities for the mode's validation rows. */
  validation: Matrix;
  learners?: Record<string, number>;
  warnings?: Warning[];
  /** Of an expert model that learns from images: its code, which the conditional test takes as known. */
  code?(features: ViewFeatures): Promise<Features>;
}

export interface ResidualModel extends FittedModel {
  operator: OperatorSummary;
  /** What the probes read, for the given rows of some features. */
  codes(features: ViewFeatures, rows: Int32Array): Promise<{ raw: Matrix; residual: Matrix; expert?: Matrix }>;
}

/** One way to fit the audit's models on some training rows, each with the same effort. */
export interface Mode {
  /** Positions among the training rows. */
  validationRows: Int32Array;
  expert(): Promise<FittedModel>;
  raw(): Promise<FittedModel>;
  combined(): Promise<FittedModel>;
  residual(tau: number): Promise<ResidualModel>;
}
