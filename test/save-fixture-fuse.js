// Made test/fixtures/format-1-fuse, a run on simulated data: node test/save-fixture-fuse.js test/fixtures/format-1-fuse
// Users keep their runs, so that folder is never made again. A new format gets a new folder beside it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fuse } from "../dist/index.js";
import { fusionCohort, QUICK_FUSE } from "./fusion-cohort.js";
import { toCsv } from "./simulated-cohort.js";

const folder = process.argv[2];
const [cohort, cases] = [join(folder, "cohort.csv"), join(folder, "new-cases.csv")];
mkdirSync(folder);
writeFileSync(cohort, toCsv(fusionCohort(240, 11)));
writeFileSync(cases, toCsv(fusionCohort(10, 12)));
const encoder = { hidden: [8] };
const run = await fuse({
  cohort,
  ...QUICK_FUSE,
  ...{ site: "hospital", external: ["West"], compare: "all", ablate: true, epochs: 20 },
  ...{ firstEncoder: encoder, secondEncoder: encoder, out: join(folder, "run") },
});
rmSync(join(folder, "run/report.html"));
// Rounded and on one line, the result takes a quarter of the space.
const rounded = (_, value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);
writeFileSync(join(folder, "run/result.json"), `${JSON.stringify(run.result, rounded)}\n`);

const expected = {};
for (const model of Object.keys(run.result.evaluations[0].models)) {
  const { probabilities, details } = await run.predict(cases, { model });
  expected[model] = { risks: probabilities.map(([, positive]) => positive), gates: details.gate };
}
writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
