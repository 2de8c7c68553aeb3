import { resolve } from "node:path";
import { expect, test } from "vitest";
import { readScan } from "../../src/cohort/images/open.js";
import { readSlices } from "../../src/cohort/images/slices.js";
import { loadCohort } from "../../src/cohort/load.js";
import { loadView } from "../unit/cohort/images-support.js";

const DATA = resolve("../shared/data");
const TWINS = [
  ["STS_008", "MR_T1"],
  ["STS_008", "PET"],
  ["STS_019", "CT"],
];
const series = (patient, scan) => `${DATA}/scans/dicom/${patient}/${scan}/image`;
const volume = (patient, scan, part = "image") => `${DATA}/scans/nifti/${patient}/${scan}_${part}.nii.gz`;
const furthest = (a, b) => a.reduce((most, value, at) => Math.max(most, Math.abs(value - b[at])), 0);

test.each(TWINS)("the DICOM series of %s %s equals its NIfTI twin", async (...name) => {
  const [scan, twin] = [await readScan(series(...name)), await readScan(volume(...name))];
  expect(scan.shape).toEqual(twin.shape);
  expect(furthest(scan.affine.flat(), twin.affine.flat())).toBeLessThan(1e-5);
  expect(furthest(scan.values, twin.values)).toBeLessThan(1e-5);
});

test.each(TWINS)("%s %s gives the same rim from either format", async (...name) => {
  const [fromSeries, fromVolume] = await Promise.all(
    [series(...name), volume(...name)].map((image) =>
      loadView("rim:image+mask", {}, { image: [image], mask: [volume(...name, "mask")] }),
    ),
  );
  expect([...fromSeries.warnings, ...fromVolume.warnings]).toEqual([]);
  for (const { view } of [fromSeries, fromVolume])
    expect(view.settings.window).toEqual(name[1] === "CT" ? [-160, 240] : "auto");
  const slices = await readSlices(fromSeries.view, 0, 64);
  expect(slices).toHaveLength(4 * 64 * 64);
  expect(slices.filter(Boolean).length).toBeGreaterThan(500);
  expect(furthest(slices, await readSlices(fromVolume.view, 0, 64))).toBeLessThan(1.01 / 255);
});

test("contours are refused with a way forward", async () => {
  await expect(readScan(`${DATA}/scans/dicom/STS_019/CT/mask`)).rejects.toThrow(/RTSTRUCT.*NIfTI mask/);
});

test("the breast cohort loads as a mask and a lesion", async () => {
  const views = { expert: "mask:mask", raw: "lesion:image+mask" };
  const cohort = await loadCohort({ cohort: `${DATA}/breast/cohort.csv`, id: "case", label: "diagnosis", views });
  expect(cohort.warnings.map(({ code }) => code)).toEqual(["positive-class"]);
  for (const view of Object.values(cohort.views))
    expect(view.cases.map(({ slices }) => slices)).toEqual(new Array(252).fill(1));
});
