import { resolve } from "node:path";
import { expect, test } from "vitest";
import { twoview } from "../command.js";
import { temporaryFolders } from "../temporary-folder.js";

const newFolder = temporaryFolders();

test("heart: acc-crl and selected reach a mean AUROC of 0.79 at the hospital that is left out", () => {
  const flags = "--id patient --label disease --site hospital --first clinic_* --second test_* --leave-one-site-out";
  const cohort = resolve("../shared/data/heart/cohort.csv");
  const { status, stdout, stderr } = twoview(["fuse", cohort, ...flags.split(" "), "--out", newFolder(), "--json"]);
  expect(status, stderr).toBe(0);
  const hospitals = JSON.parse(stdout).evaluations.filter(({ kind }) => kind === "left-out");
  expect(hospitals).toHaveLength(4);
  for (const model of ["acc-crl", "selected"]) {
    const total = hospitals.reduce((sum, { models }) => sum + models[model].auroc.estimate, 0);
    expect(total / 4, model).toBeGreaterThanOrEqual(0.79);
  }
});
