import type { Cohort } from "../../cohort/cohort.js";
import type { ShownCases } from "../../evaluation/cases-result.js";
import type { Outcome } from "../../evaluation/outcome.js";
import type { Executor } from "../../evaluation/tasks.js";
import type { Study } from "../study.js";

export async function showCases(
  _study: Study,
  _cohort: Cohort,
  _outcome: Outcome,
  _executor: Executor,
): Promise<ShownCases | undefined> {
  return undefined;
}
