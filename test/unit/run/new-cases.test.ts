// New cases are read as the training cases were, or refused.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { audit, loadRun } from "../../../dist/index.js";
import { QUICK, simulatedCohort, toCsv } from "../../simulated-cohort.js";
import { temporaryFolders } from "../../temporary-folder.js";

const newFolder = temporaryFolders();
const cohort = simulatedCohort(120, 1);
const brief = { ...QUICK, diagnostics: false, explain: false, workers: 1 };

describe("columns", async () => {
  const run = await loadRun("test/fixtures/format-1/audit/run");
  const withOthers = { ...cohort, later_hidden: cohort.score };

  test.each(["later_*", "nonsense", "raw_age"])("%s cannot stand in for the trained ones", async (raw) => {
    await expect(run.predict(withOthers, { raw })).rejects.toThrow(/leaves out "raw_hidden"/);
  });

  test("may be named in another way", async () => {
    expect(await run.predict(withOthers, { raw: "*", expert: ["score", "age"] })).toEqual(await run.predict(cohort));
  });

  test("of an external file are held to the same rule", async () => {
    const external = [{ file: { ...withOthers, case: cohort.case.map((id) => `x${id}`) }, views: { raw: "later_*" } }];
    await expect(audit({ ...brief, cohort, external })).rejects.toThrow(/leaves out "raw_hidden"/);
  });

  test("are not taken from the cohort where a file is named that has none of them", async () => {
    const file = join(newFolder(), "other.csv");
    writeFileSync(file, toCsv({ case: cohort.case, other: cohort.age }));
    await expect(run.predict(cohort, { raw: `file:${file}` })).rejects.toThrow("none of the raw view's columns");
  });

  test("take no image encoder", async () => {
    await expect(run.predict(cohort, { imageEncoder: "resnet18" })).rejects.toThrow("reads no images");
  });
});

describe("events", async () => {
  const log = { case: cohort.case, code: cohort.case.map(() => "lactate") };
  const run = await audit({ ...brief, cohort, raw: { events: { ...log, result: cohort.raw_hidden } } });
  const risks = async (columns) =>
    (await run.predict(cohort, { raw: { events: { ...log, ...columns } } })).probabilities;

  test("are read from the column that training used, or else from a usual one", async () => {
    const expected = await risks({ result: cohort.raw_hidden });
    expect(await risks({ value: cohort.score, result: cohort.raw_hidden })).toEqual(expected);
    expect(await risks({ value: cohort.raw_hidden })).toEqual(expected);
    expect(await risks({ result: cohort.score })).not.toEqual(expected);
  });

  test("without any column of values are refused", async () => {
    await expect(risks({ val: cohort.raw_hidden })).rejects.toThrow(
      /no column "result", which held each event's value/,
    );
  });
});

describe("arrays", async () => {
  const rowsOf = (...names) => cohort.case.map((_, row) => names.map((name) => cohort[name][row]));
  const views = { expert: rowsOf("age"), raw: rowsOf("raw_hidden", "raw_noise") };
  const run = await audit({ ...brief, ...views, cohort });
  const { probabilities } = await run.predict(cohort, views);

  test("need no cohort beside them", async () => {
    expect((await run.predict({}, views)).probabilities).toEqual(probabilities);
  });

  test("mean the same flat as in rows: null is missing, and text is refused", async () => {
    const flat = (data) => run.predict(cohort, { ...views, raw: { rows: 120, cols: 2, data } });
    expect(views.raw.flat()).toContain(null);
    expect((await flat(views.raw.flat())).probabilities).toEqual(probabilities);
    await expect(flat(views.raw.flat().with(3, "high"))).rejects.toThrow("row 2, column 2 is not a number");
  });
});
