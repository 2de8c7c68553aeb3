import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { beforeAll, describe, expect, test } from "vitest";
import { audit, fuse, loadRun, type Run } from "../../../dist/index.js";
import { Random } from "../../../src/base/random.js";
import { writeQuarterEncoder } from "../../support/onnx-encoder.js";
import { temporaryFolders } from "../../temporary-folder.js";

const newFolder = temporaryFolders();
const data = newFolder();
const cohort = join(data, "cohort.csv");
const ROWS = 90;
const labels = Array.from({ length: ROWS }, (_, row) => row % 2);
const study = { cohort, id: "id", label: "y", folds: 2, bootstraps: 100, workers: 1 };
const audited = { ...study, expert: "age", raw: "image:picture", diagnostics: false };

// Simulated: the top of a positive case's picture is brighter. Age and the other picture are noise.
beforeAll(async () => {
  const random = new Random(1);
  const lines = ["id,y,age,picture,other"];
  for (const [row, label] of labels.entries()) {
    for (const [name, effect] of Object.entries({ picture: 30 * label, other: 0 })) {
      const lift = effect + 12 * random.normal();
      const pixels = Uint8Array.from({ length: 256 }, (_, at) => 80 + random.integer(40) + (at < 128 ? lift : 0));
      await sharp(pixels, { raw: { width: 16, height: 16, channels: 1 } }).toFile(join(data, `${name}${row}.png`));
    }
    lines.push([row, label, random.normal(), `picture${row}.png`, row === 3 ? "" : `other${row}.png`].join());
  }
  writeFileSync(cohort, lines.join("\n"));
});

const aurocOf = (run, model) => run.result.evaluations[0].models[model].auroc.estimate;
const codesOf = (run) => run.result.warnings.map(({ code }) => code);
const accuracy = ({ probabilities }) => labels.filter((y, row) => probabilities[row][y] > 0.5).length / ROWS;

async function staged(work) {
  const stages = new Set();
  return { value: await work(({ stage }) => stages.add(stage)), embedded: stages.has("Embedding images") };
}

describe("with a frozen encoder", () => {
  const [folder, imageCache] = [newFolder(), join(newFolder(), "cache")];
  const imageEncoder = writeQuarterEncoder(join(folder, "quarters.onnx"));
  const out = join(folder, "run");
  let run: Run;
  beforeAll(async () => {
    run = await audit({ ...audited, imageEncoder, imageCache, out });
  });

  test("an audit finds the signal, and says what it is relative to", async () => {
    expect(aurocOf(run, "raw")).toBeGreaterThan(0.85);
    expect(run.result.verdict.answer).toBe("adds-signal");
    expect(run.result.cohort.views.raw.representation).toMatchObject({ size: 16, encoder: { name: "quarters.onnx" } });
    expect(codesOf(run)).toContain("assumed-normalisation");
    expect(await run.report()).toMatch(/relative to .* frozen encoder quarters.onnx.* seen them in pretraining/);
    expect(readFileSync(join(out, "result.json"), "utf8")).not.toContain(folder);
    await expect(run.export()).rejects.toThrow("cannot be exported");
  });

  test("the cache is keyed by content and encoder, and changes no prediction", async () => {
    const predict = (options) => staged((onProgress) => run.predict(cohort, { imageCache, onProgress, ...options }));
    const [cached, fresh] = [await predict({}), await predict({ imageCache: "off" })];
    expect([cached.embedded, fresh.embedded, existsSync("off")]).toEqual([false, true, false]);
    expect(cached.value).toEqual(fresh.value);

    const entries = () => readdirSync(imageCache, { recursive: true }).filter((path) => path.length > 2).length;
    const elsewhere = newFolder();
    const table = join(elsewhere, "new.csv");
    writeFileSync(table, "id,age,picture\n1,0,renamed.png");
    for (const [source, expected] of [
      ["picture0.png", ROWS],
      ["other0.png", ROWS + 1],
    ]) {
      copyFileSync(join(data, source), join(elsewhere, "renamed.png"));
      await run.predict(table, { imageCache });
      expect(entries()).toBe(expected);
    }
    const doubled = writeQuarterEncoder(join(newFolder(), "quarters.onnx"), { gain: 2 });
    const other = await staged((onProgress) => audit({ ...audited, imageEncoder: doubled, imageCache, onProgress }));
    expect(other.embedded).toBe(true);
  });

  test("fuse takes two views of images, one of them missing in a row", async () => {
    const sources = { first: "image:picture", second: "image:other" };
    const fused = await fuse({ ...study, ...sources, imageEncoder, imageCache, epochs: 10 });
    expect(aurocOf(fused, "first")).toBeGreaterThan(0.8);
    expect(aurocOf(fused, "second")).toBeLessThan(0.7);
    expect((await fused.predict(cohort, { imageCache })).details.missing_source[3]).toBe("second");
  });

  test("a saved model needs the very same encoder, wherever that now is", async () => {
    const saved = await loadRun(out);
    const expected = await saved.predict(cohort, { imageCache });
    expect(accuracy(expected)).toBeGreaterThan(0.8);
    const moved = join(folder, "moved.onnx");
    renameSync(imageEncoder, moved);
    await expect(saved.predict(cohort, { imageCache })).rejects.toThrow("There is no image encoder");
    expect(await saved.predict(cohort, { imageCache, imageEncoder: moved })).toEqual(expected);
    writeQuarterEncoder(imageEncoder, { gain: 2 });
    await expect(saved.predict(cohort, { imageCache })).rejects.toThrow("is not the image encoder that this model");
    expect((await saved.predict(cohort, { model: "expert" })).ids).toHaveLength(ROWS);
  });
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
    const run = await fuse({ ...study, ...small, first: "image:picture", second: "age", epochs: 15, batchSize: 16 });
    expect(aurocOf(run, "first")).toBeGreaterThan(0.8);
    expect(accuracy(await run.predict(cohort, { model: "first" }))).toBeGreaterThan(0.75);
  });
});

test("image options that would be ignored are refused", async () => {
  await expect(audit({ ...audited, raw: "other", imageEncoder: "resnet18" })).rejects.toThrow("need a view of images");
  const imageEncoder = writeQuarterEncoder(join(newFolder(), "a.onnx"));
  await expect(audit({ ...audited, imageEncoder, imageSize: 32 })).rejects.toThrow("16 px only");
});
