import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { twoview } from "../command.js";
import { temporaryFolders } from "../temporary-folder.js";

const folder = temporaryFolders()();

test("the demo finds its known answer, and its saved cohort repeats it", () => {
  const demo = twoview("demo --force", folder);
  expect(demo.status, demo.stderr).toBe(0);
  expect(demo.stdout).toMatch(/\[adds-signal\].*simulated/s);
  const read = (name) => readFileSync(join(folder, "twoview-demo", name), "utf8");
  const [result, cohort] = [read("result.json"), read("cohort.csv")];
  expect(twoview("run twoview-demo/study.yaml --out twoview-demo --force --json", folder).stdout).toBe(result);
  expect(read("cohort.csv")).toBe(cohort);
});
