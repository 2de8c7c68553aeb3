import { type EvaluationInput, evaluate } from "../evaluation/evaluate.js";
import type { Evaluation } from "../evaluation/result.js";
import type { TaskContext, TaskKind } from "../evaluation/tasks.js";
import { BEST_SINGLE } from "./fit.js";
import { ABLATED } from "./settings.js";
import { patientUnits } from "./units.js";

export interface ScoringInput extends Omit<EvaluationInput, "differences" | "score"> {
  perPatient: boolean;
}

function score(input: ScoringInput, context: TaskContext): Evaluation {
  const names = Object.keys(input.probabilities).filter((name) => name !== BEST_SINGLE);
  const isAblated = (name: string): boolean => name.startsWith(ABLATED);
  const pairs = names.map((model) => [model, { model, baseline: isAblated(model) ? "acc-crl" : BEST_SINGLE }]);
  const { models, differences, notes, ...rest } = evaluate(
    { ...input, differences: Object.fromEntries(pairs) },
    context,
  );
  const [methods, ablated] = [names.filter((name) => !isAblated(name)), names.filter(isAblated)];
  const ablations = ablated.map((name) => {
    const { auroc, logLoss } = models[name];
    return [name.slice(ABLATED.length), { auroc, logLoss, overFull: differences[name] }];
  });
  return {
    ...rest,
    models: Object.fromEntries(methods.map((name) => [name, models[name]])),
    overSingle: Object.fromEntries(methods.map((name) => [name, differences[name]])),
    ...(ablated.length > 0 && { ablations: Object.fromEntries(ablations) }),
    notes: notes.filter((note) => !note.startsWith(BEST_SINGLE)),
  };
}

/** Every model on one set of held-out rows, against the best single source, and per patient if that differs. */
export async function scoreFusion(input: ScoringInput, context: TaskContext): Promise<Evaluation> {
  const evaluation = score(input, context);
  if (input.perPatient) evaluation.perPatient = score({ ...input, ...patientUnits(input) }, context);
  return evaluation;
}

export const scoringTask: TaskKind<ScoringInput, Evaluation> = { module: import.meta.url, run: scoreFusion };
