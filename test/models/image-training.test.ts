import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { audit, fuse, loadRun } from "../../dist/index.js";
import { Random } from "../../src/base/random.js";
import { writeQuarterEncoder } from "../support/onnx-encoder.js";
import { accuracy, aurocOf, codesOf, writePictureCohort } from "../support/picture-cohort.js";
import { writeSmallResnet } from "../support/small-backbone.js";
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

describe("fine-tuned", () => {
  const tuning = { imageEncoder: writeSmallResnet(newFolder()), imageCache: "off", fineTuneEpochs: 2, epochs: 5 };

  test("fuse saves one encoder a source, which repeats the held-out predictions", async () => {
    const out = join(newFolder(), "run");
    const sources = { first: "image:picture", second: "image:other" };
    const run = await fuse({ ...study, ...tuning, ...sources, fineTune: "all", split: "part", out });
    const { steps } = JSON.parse(readFileSync(join(out, "model", "model.json"), "utf8")).model;
    const inputsOf = (name) => steps.find(({ output }) => output === `network:${name}`).inputs;
    expect(inputsOf("acc-crl")).toEqual(
      steps.filter(({ step }) => step.type === "tuned-encoder").map(({ output }) => output),
    );
    expect(inputsOf("logistic")).toEqual(["features:first", "features:second"]);
    const { probabilities, details } = await (await loadRun(out)).predict(cohort, { model: "acc-crl" });
    const heldOut = (await run.predictions()).map((row) => expect.closeTo(row["acc-crl"], 4));
    expect(probabilities.slice(50).map(([, positive]) => positive)).toEqual(heldOut);
    expect(details.missing_source[3]).toBe("second");
  });

  test("an audit tunes both its views, and its controls hide each one's images", async () => {
    const given = {
      ...audited,
      ...tuning,
      expert: "image:other",
      mode: "end-to-end",
      diagnostics: true,
      tauGrid: [0.4],
    };
    const { result } = await audit({ ...given, fineTune: 1 });
    for (const role of ["expert", "raw"]) {
      expect(result.cohort.views[role].representation.fineTuned).toBe(1);
      expect(result.branches[role].high).toBeGreaterThan(result.branches[role].low);
    }
  });
});

test.each([
  ["a pooled embedding", { imageEncoder: writeSmallResnet(newFolder()), imageCache: "off" }],
  ["a CNN that is trained on mirrored images", { imageSize: 16 }],
])("the side of a finding is found beside %s", async (_, options) => {
  const folder = newFolder();
  const random = new Random(2);
  const lines = ["y,age,picture"];
  for (let row = 0; row < 80; row++) {
    const pixels = new Uint8Array(256).map(
      (_, at) => 80 + random.integer(80) + (at % 16 < 8 === (row % 2 === 1) ? 10 : 0),
    );
    await sharp(pixels, { raw: { width: 16, height: 16, channels: 1 } }).toFile(join(folder, `${row}.png`));
    lines.push([row % 2, random.normal(), `${row}.png`].join());
  }
  writeFileSync(join(folder, "cohort.csv"), lines.join("\n"));
  const run = await audit({ ...audited, ...options, cohort: join(folder, "cohort.csv"), id: undefined });
  expect(aurocOf(run, "raw")).toBeGreaterThan(0.95);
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
