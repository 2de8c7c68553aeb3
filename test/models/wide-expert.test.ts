import { expect, test } from "vitest";
import { audit } from "../../dist/index.js";
import { Random } from "../../src/base/random.js";
import { codesOf } from "../support/picture-cohort.js";

const ROWS = 200;

test("a verdict given an expert view as wide as an embedding is flagged, and one given a narrow view is not", async () => {
  const random = new Random(1);
  const wide = Array.from({ length: ROWS }, () => Array.from({ length: 256 }, () => random.normal()));
  // The raw view is the sum of the wide view's columns, so it adds nothing to them, and much to the first three.
  const raw = wide.map((row) => [row.reduce((a, b) => a + b) / 16]);
  const y = raw.map(([value]) => Number(random.uniform() < 1 / (1 + Math.exp(-2 * value))));
  const study = { cohort: { y }, label: "y", raw, diagnostics: false, bootstraps: 100, workers: 1 };

  // A known false positive. If the test comes to hold its level here, the warning can go.
  const given = await audit({ ...study, expert: wide });
  expect(given.result.verdict.answer).toBe("adds-signal");
  expect(codesOf(given)).toContain("wide-expert-view");

  const narrow = await audit({ ...study, expert: wide.map((row) => row.slice(0, 3)) });
  expect(narrow.result.verdict.answer).toBe("adds-signal");
  expect(codesOf(narrow)).not.toContain("wide-expert-view");
});
