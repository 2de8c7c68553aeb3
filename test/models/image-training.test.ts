import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { audit, fuse, loadRun } from "../../dist/index.js";
import { writeQuarterEncoder } from "../support/onnx-encoder.js";
import { accuracy, aurocOf, codesOf, writePictureCohort } from "../support/picture-cohort.js";
import { temporaryFolders } from "../temporary-folder.js";

const newFolder = temporaryFolders();
const data = newFolder();
const study = await writePictureCohort(data);
const { cohort } = study;
const audited = { ...study, folds: 2, expert: "age", raw: "image:picture", diagnostics: false };

test("with a frozen encoder, fuse takes two views of images, one of them missing in a row", async () => {
  const [imageEncoder, imageCache] = [writeQuarterEncoder(join(newFolder(), "a.onnx")), "off"];
  const sources = { first: "image:picture", second: "image:other" };
  const fused = await fuse({ ...study, split: "part", ...sources, imageEncoder, imageCache, epochs: 10 });
  expect(aurocOf(fused, "first")).toBeGreaterThan(0.8);
  expect(aurocOf(fused, "second")).toBeLessThan(0.7);
  expect((await fused.predict(cohort, { imageCache })).details.missing_source[3]).toBe("second");
});

describe("from scratch", () => {
  const small = { imageSize: 16 };

  test("the frozen mode learns features in each split, and saves its networks", async () => {
    const out = join(newFolder(), "run");
    const run = await audit({ ...audited, ...small, out });
    expect(aurocOf(run, "raw")).toBeGreaterThan(0.85);
    expect(codesOf(run)).toContain("scratch-encoder");
    const prediction = await (await loadRun(out)).predict(cohort);
    expect(accuracy(prediction)).toBeGreaterThan(0.8);
    expect(prediction).toEqual(await run.predict(cohort));
  });

  test("the end-to-end mode trains a CNN for each view of images", async () => {
    const run = await audit({
      ...audited,
      ...small,
      expert: "image:other",
      mode: "end-to-end",
      epochs: 40,
      diagnostics: true,
    });
    expect(run.result.network.encoders).toEqual({ expert: "cnn", raw: "cnn" });
    expect(aurocOf(run, "raw")).toBeGreaterThan(0.8);
    expect(aurocOf(run, "expert")).toBeLessThan(0.7);
    expect(accuracy(await run.predict(cohort, { model: "raw" }))).toBeGreaterThan(0.75);
  });

  test("so does fuse", async () => {
    const run = await fuse({
      ...study,
      split: "part",
      ...small,
      first: "image:picture",
      second: "age",
      epochs: 15,
      batchSize: 16,
    });
    expect(aurocOf(run, "first")).toBeGreaterThan(0.8);
    expect(accuracy(await run.predict(cohort, { model: "first" }))).toBeGreaterThan(0.75);
  });
});
