import { type AuditSettings, auditSettingsSchema } from "../audit/settings.js";
import { runAudit } from "../audit/workflow.js";
import { mean } from "../base/arrays.js";
import { deriveSeed } from "../base/random.js";
import { loadCohort } from "../cohort/load.js";
import { inlineExecutor } from "../evaluation/inline-executor.js";
import type { Verdict } from "../evaluation/result.js";
import type { Executor, TaskContext } from "../evaluation/tasks.js";
import { LINEAR_NULL, type Scenario, simulate } from "./scenarios.js";
import type { StudyOptions, StudyOutput } from "./study.js";

export interface Row {
  truth: string;
  cohorts: number;
  scenario: Partial<Scenario>;
}

export const ROWS: Row[] = [
  { truth: "Nothing added; label linear in the expert view", cohorts: 100, scenario: {} },
  { truth: "Nothing added; raw holds smooth terms in the expert view", cohorts: 100, scenario: { terms: "smooth" } },
  { truth: "Nothing added; the same with steps", cohorts: 100, scenario: { terms: "steps" } },
  { truth: "Nothing added; the same with faint steps", cohorts: 40, scenario: { terms: "faint steps" } },
  {
    truth: "Nothing added; smooth terms, 12 expert columns",
    cohorts: 100,
    scenario: { terms: "smooth", expertColumns: 12 },
  },
  {
    truth: "Nothing added; raw holds a points score of 20 expert columns",
    cohorts: 40,
    scenario: { terms: "points", expertColumns: 20 },
  },
  { truth: "Nothing added; 1 to 4 rows a patient", cohorts: 100, scenario: { mostRows: 4 } },
  { truth: "Nothing added; raw only reveals the site", cohorts: 100, scenario: { sites: 4 } },
  { truth: "A hidden factor", cohorts: 100, scenario: { hidden: 0.5 } },
  { truth: "Smooth terms and the hidden factor", cohorts: 100, scenario: { terms: "smooth", hidden: 0.5 } },
  { truth: "The hidden factor, small cohort", cohorts: 40, scenario: { patients: 400, hidden: 0.5 } },
  { truth: "Nothing added; smooth terms, small cohort", cohorts: 40, scenario: { patients: 400, terms: "smooth" } },
  { truth: "One strong raw column of 851", cohorts: 20, scenario: { patients: 160, rawColumns: 851, hidden: 1 } },
  { truth: "Nothing added; label linear, large cohort", cohorts: 20, scenario: { patients: 5000 } },
];

interface Trial {
  verdict: Verdict;
  /** The paper's gain, of expert+residual. */
  gain: number;
}

/** The diagnostics are left out, since the verdict does not read them. */
export async function auditSimulated(
  { mode, ...scenario }: Scenario & Pick<AuditSettings, "mode">,
  { seed, check }: TaskContext,
): Promise<Trial> {
  const cohort = await loadCohort(simulate(scenario, deriveSeed(seed, "cohort")));
  const { result } = await runAudit(
    cohort,
    auditSettingsSchema.parse({ seed, mode, diagnostics: false, explain: false }),
    inlineExecutor(seed, check),
  );
  return { verdict: result.verdict as Verdict, gain: result.evaluations[0].gains?.residual?.estimate ?? 0 };
}

export function run(options: StudyOptions, executor: Executor): Promise<StudyOutput> {
  return measureVerdicts(ROWS, "frozen", options, executor);
}

/** Audits each row's cohorts, and tabulates the answers. */
export async function measureVerdicts(
  rows: Row[],
  mode: AuditSettings["mode"],
  { repeats }: StudyOptions,
  executor: Executor,
): Promise<StudyOutput> {
  const data = [];
  for (const row of rows) {
    const scenario = { ...LINEAR_NULL, ...row.scenario, mode };
    const tasks = Array.from({ length: repeats ?? row.cohorts }, (_, i) => ({
      key: `${row.truth}/${i}`,
      input: scenario,
    }));
    const trials = await executor.run(row.truth, { module: import.meta.url, run: auditSimulated }, tasks);
    const share = (holds: (trial: Trial) => boolean): number => mean(trials.map((trial) => Number(holds(trial))));
    data.push({
      truth: row.truth,
      patients: scenario.patients,
      cohorts: trials.length,
      addsSignal: share(({ verdict }) => verdict.answer === "adds-signal"),
      expertSufficient: share(({ verdict }) => verdict.answer === "expert-sufficient"),
      gainAboveZero: share(({ gain }) => gain > 0),
      reuseShare: mean(trials.map(({ verdict }) => verdict.reuseShare)),
    });
  }
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const table = {
    title: `Verdicts of the ${mode} audit on simulated cohorts`,
    header: ["Truth", "Patients", "Cohorts", "adds-signal", "expert-sufficient", "Gain above zero", "Reuse share"],
    rows: data.map((row) => [
      row.truth,
      row.patients.toLocaleString("en"),
      String(row.cohorts),
      percent(row.addsSignal),
      percent(row.expertSufficient),
      percent(row.gainAboveZero),
      row.reuseShare.toFixed(2),
    ]),
  };
  const notes = ['"Gain above zero" is the plain rule: expert+residual has a lower held-out log loss than expert.'];
  return { tables: [table], notes, data };
}
