import { UserError } from "../base/errors.js";
import type { Cohort } from "../cohort/cohort.js";
import { encoderChoice } from "../evaluation/settings.js";
import { chooseEncoder } from "../methods/encoders/registry.js";
import { type AuditSettings, neuralSettings } from "./settings.js";

/** Refuses settings that the audit would otherwise silently ignore. */
export function checkAudit(cohort: Cohort, settings: AuditSettings): void {
  if (settings.threshold !== undefined && !cohort.score) {
    throw new UserError("--threshold applies to --score; name the score's column too.");
  }
  const neural = Object.keys(neuralSettings).find((key) => settings[key as keyof AuditSettings] !== undefined);
  if (neural && settings.mode === "frozen") {
    throw new UserError(`The setting "${neural}" is for neural encoders; add --mode end-to-end.`);
  }
  for (const setting of [settings.encoder, settings.expertEncoder]) {
    // The view's width is known only after preprocessing, and no setting's validity depends on it.
    if (setting !== undefined) chooseEncoder([1], encoderChoice(setting));
  }
}
