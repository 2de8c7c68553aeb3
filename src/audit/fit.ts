import type { Cohort, Split } from "../cohort/cohort.js";
import { applyView, fitView } from "../cohort/transform.js";
import type { PipelineStep } from "../evaluation/outcome.js";
import { runSteps, viewPipelineStep } from "../evaluation/pipeline.js";
import type { TaskContext, TaskKind } from "../evaluation/tasks.js";
import type { Matrix } from "../linalg/matrix.js";
import { foldTerms } from "./conditional/fold-terms.js";
import type { FoldTerms } from "./conditional/projection.js";
import { fitFrozen } from "./frozen.js";
import type { AuditSettings } from "./settings.js";
import { type AuditModels, MODELS } from "./training.js";

export interface FitInput {
  cohort: Cohort;
  split: Split;
  settings: AuditSettings;
  /** "fold" and "planted" take part in the conditional test; "final" gives the saved model. */
  purpose: "fold" | "planted" | "left-out" | "final";
}

export interface Fit extends Pick<AuditModels, "operator" | "learners"> {
  /** By model, on the split's test rows. */
  probabilities: Record<string, Matrix>;
  terms?: FoldTerms;
  steps?: PipelineStep[];
}

/** Fits everything on a split's training rows, and predicts its test rows through the same steps as `predict`. */
export async function fitSplit({ cohort, split, settings, purpose }: FitInput, context: TaskContext): Promise<Fit> {
  const rows = split.train;
  const [expert, raw] = ["expert", "raw"].map((role) => {
    const transform = fitView(cohort.views[role], rows);
    return { step: viewPipelineStep(role, transform), features: applyView(transform, cohort.views[role], rows) };
  });
  const training = {
    cohort,
    rows,
    settings,
    expert: expert.features,
    raw: raw.features,
    testOnly: purpose === "planted",
  };
  const models = await fitFrozen(training, context);
  const steps = [expert.step, raw.step, ...models.steps];
  const values = await runSteps(steps, cohort, split.test);
  const probabilities = Object.fromEntries(
    MODELS.filter((name) => values.has(name)).map((name) => [name, values.get(name) as Matrix]),
  );
  const fit: Fit = { probabilities, operator: models.operator, learners: models.learners };
  if (purpose === "final") return { ...fit, steps };
  if (purpose === "left-out") return fit;
  const tested = {
    expertTest: probabilities.expert,
    combinedTest: probabilities["expert+raw"],
    combinedTrain: await models.combinedTrain(),
  };
  return { ...fit, terms: await foldTerms(cohort, split, tested, context) };
}

export const fitTask: TaskKind<FitInput, Fit> = { module: import.meta.url, run: fitSplit };
