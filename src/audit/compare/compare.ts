import type { Cohort, Split } from "../../cohort/cohort.js";
import type { Comparison } from "../../evaluation/compare-result.js";
import type { HeldOut } from "../../evaluation/outcome.js";
import type { Executor } from "../../evaluation/tasks.js";
import type { AuditSettings } from "../settings.js";

/** The audit's internal splits, and its own models' pooled predictions on them. */
export interface Audited {
  cohort: Cohort;
  settings: AuditSettings;
  splits: Split[];
  internal: HeldOut;
}

export async function compareRemovals(_audited: Audited, _executor: Executor): Promise<Comparison | undefined> {
  return undefined;
}
