// Made test/fixtures/format-1, a run on simulated data: node test/save-fixture-run.js test/fixtures/format-1
// Users keep their runs, so that folder is never made again. A new format gets a new folder beside it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "../dist/index.js";
import { QUICK, simulatedCohort, toCsv } from "./simulated-cohort.js";

const folder = process.argv[2];
const [cohort, cases] = [join(folder, "cohort.csv"), join(folder, "new-cases.csv")];
mkdirSync(folder);
writeFileSync(cohort, toCsv(simulatedCohort(100, 11)));
writeFileSync(cases, toCsv(simulatedCohort(8, 12)));
const run = await audit({ cohort, ...QUICK, out: join(folder, "run") });
rmSync(join(folder, "run/report.html"));

const expected = {};
for (const model of Object.keys(run.result.evaluations[0].models)) {
  expected[model] = (await run.predict(cases, { model })).probabilities.map(([, positive]) => positive);
}
writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
