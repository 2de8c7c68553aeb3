import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../dist/index.js";

// Made by test/save-fixture-fuse.js.
const FIXTURE = "test/fixtures/format-1-fuse";

// Networks run in float32, and processors differ in how they round it.
const near = (values) => values?.map((value) => (value === null ? null : expect.closeTo(value, 4)));

test("a fusion of format 1 still predicts what it did when it was saved", async () => {
  const run = await loadRun(join(FIXTURE, "run"));
  const expected = Object.entries(JSON.parse(readFileSync(join(FIXTURE, "expected.json"), "utf8")));
  expect(expected).toHaveLength(13);
  for (const [model, { risks, gates }] of expected) {
    const { probabilities, details } = await run.predict(join(FIXTURE, "new-cases.csv"), { model });
    expect(probabilities.map(([, risk]) => risk)).toEqual(near(risks));
    expect(details.gate).toEqual(near(gates));
  }
  expect((await run.predictions())[0]).toHaveProperty("anchored_gate");
});
