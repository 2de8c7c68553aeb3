import type { Executor } from "../evaluation/tasks.js";
import type { StudyOptions, StudyOutput } from "./study.js";
import { measureVerdicts, type Row } from "./verdict.js";

const ROWS: Row[] = [
  { truth: "Nothing added; raw holds smooth terms in the expert view", cohorts: 20, scenario: { terms: "smooth" } },
  { truth: "Nothing added; the same with steps", cohorts: 20, scenario: { terms: "steps" } },
  { truth: "A hidden factor", cohorts: 10, scenario: { hidden: 0.5 } },
];

export function run(options: StudyOptions, executor: Executor): Promise<StudyOutput> {
  return measureVerdicts(ROWS, "end-to-end", options, executor);
}
