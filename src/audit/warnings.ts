import type { Warning } from "../base/errors.js";
import type { Cohort } from "../cohort/cohort.js";
import { viewWarnings } from "../cohort/transform.js";
import { externalRows } from "../evaluation/held-out.js";
import type { SavedModel } from "../evaluation/outcome.js";
import { viewTransforms } from "../evaluation/pipeline.js";
import type { OperatorSummary, Result } from "../evaluation/result.js";

function chanceWarning({ tau, chanceLevel, reduced }: OperatorSummary): Warning[] {
  if (chanceLevel < tau) return [];
  const remedy = !reduced
    ? "so some of the removed directions may not be shared"
    : reduced.rawComponents === 0
      ? "so nothing was removed"
      : `so the operator was fitted on ${reduced.rawComponents} leading principal components of the raw view`;
  const message =
    `τ = ${tau} lies below the chance level of ${chanceLevel.toFixed(2)}, the correlation that unrelated views of this ` +
    `size reach. That removes noise, ${remedy}.`;
  return [{ code: "tau-below-chance", message }];
}

/** The cohort's warnings, and those that only fitting reveals. */
export function auditWarnings(cohort: Cohort, model: SavedModel, { evaluations, operator }: Result): Warning[] {
  const warnings = [...cohort.warnings, ...(operator ? chanceWarning(operator) : [])];
  const unseenRows = externalRows(cohort);
  for (const [role, transform] of Object.entries(viewTransforms(model, "expert+raw"))) {
    if (unseenRows.length > 0) warnings.push(...viewWarnings(transform, cohort.views[role], unseenRows));
  }
  const [{ models, score }] = evaluations;
  if (score?.auroc && score.auroc.high < 0.5) {
    const message =
      `Higher values of ${score.column} go with a lower risk (AUROC ${score.auroc.estimate.toFixed(2)}). It is shown as ` +
      "it stands; check --positive if that is not what you expect.";
    warnings.push({ code: "score-reversed", message });
  }
  if (models.expert.auroc && models.expert.auroc.low <= 0.5) {
    const message =
      "The expert view does not clearly predict the outcome here, so any gain is a gain over little more than chance.";
    warnings.push({ code: "weak-expert-view", message });
  }
  return warnings;
}
