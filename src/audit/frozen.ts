import { pick } from "../base/arrays.js";
import type { PipelineStep } from "../evaluation/outcome.js";
import { featuresOf } from "../evaluation/pipeline.js";
import type { TaskContext } from "../evaluation/tasks.js";
import { validationFolds } from "../evaluation/validation.js";
import { type Features, joinFeatures } from "../linalg/features.js";
import { type Ensemble, ensembleProbabilities, fitEnsemble, learnerShares } from "../methods/learners/ensemble.js";
import { analyseViews } from "../methods/removal/audit-operator.js";
import { residualFeatures } from "../methods/removal/operator.js";
import type { AuditModels, AuditTraining } from "./training.js";

/** The four models on fixed features. All share their validation folds, learners, search and seed. */
export async function fitFrozen(training: AuditTraining, context: TaskContext): Promise<AuditModels> {
  const { cohort, rows, expert, raw, settings } = training;
  const shared = {
    labels: pick(cohort.labels, rows),
    classes: cohort.classes.length,
    folds: validationFolds(cohort, rows, context.seed),
  };
  const steps: PipelineStep[] = [];
  const learners: Record<string, Record<string, number>> = {};
  const keep = (name: string, roles: string[], step: Ensemble): Ensemble => {
    steps.push({ step, inputs: roles.map(featuresOf), output: name });
    learners[name] = learnerShares(step);
    context.progress(steps.length / 6);
    return step;
  };
  const fit = (features: Features, leading?: Ensemble): Ensemble =>
    fitEnsemble({ ...shared, features }, context, leading).model;

  const both = joinFeatures(expert, raw);
  const alone = keep("expert", ["expert"], fit(expert));
  const combined = keep("expert+raw", ["expert", "raw"], fit(both, alone));
  const models: AuditModels = { steps, learners, combinedTrain: async () => ensembleProbabilities(combined, both) };
  if (training.testOnly) return models;

  keep("raw", ["raw"], fit(raw));
  const analysis = await analyseViews(raw, expert, pick(cohort.patients, rows), context);
  const { operator, summary } = await analysis.at(settings.tau);
  steps.push({ step: operator, inputs: [featuresOf("raw")], output: featuresOf("residual") });
  const withResidual =
    summary.removed === 0 ? combined : fit(joinFeatures(expert, residualFeatures(operator, raw)), alone);
  keep("expert+residual", ["expert", "residual"], withResidual);
  return { ...models, operator: summary };
}
