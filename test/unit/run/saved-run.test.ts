import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun, UserError } from "../../../dist/index.js";
import { encodeModel, readModel } from "../../../dist/store/model-files.js";
import { temporaryFolders } from "../../temporary-folder.js";

const FIXTURE = "test/fixtures/format-1/audit";
const newFolder = temporaryFolders();

const copyOfRun = () => {
  const folder = join(newFolder(), "run");
  cpSync(join(FIXTURE, "run"), folder, { recursive: true });
  return folder;
};
const edit = (name, change) => (folder) => {
  writeFileSync(join(folder, name), change(readFileSync(join(folder, name), "latin1")), "latin1");
};
const resave = (change) => (folder) => {
  const saved = readModel(folder);
  change(saved);
  writeFileSync(join(folder, "model/model.json"), encodeModel(saved).model);
};
const editStep = (change) => resave(({ model }) => Object.assign(model.steps.at(-1).step, change));

test("an array file is not applied to another cohort's rows", async () => {
  const folder = copyOfRun();
  resave(({ study }) => Object.assign(study, { raw: "file:../training.npy" }))(folder);
  const run = await loadRun(folder);
  await expect(run.predict(join(FIXTURE, "new-cases.csv"))).rejects.toThrow("--raw file:PATH");
});

test("a run opens whatever today's rules say of its options", async () => {
  const folder = copyOfRun();
  resave(({ study }) => Object.assign(study, { folds: 1000, laterOption: true }))(folder);
  expect((await (await loadRun(folder)).predict(join(FIXTURE, "new-cases.csv"))).ids).toHaveLength(10);
});

test("predictions that were cut at a line's end are refused, and the model still predicts", async () => {
  const folder = copyOfRun();
  edit("predictions.csv", (text) => `${text.split("\n").slice(0, 10).join("\n")}\n`)(folder);
  const run = await loadRun(folder);
  await expect(run.predictions()).rejects.toThrow(/predictions.csv is damaged/);
  await expect(run.save(join(newFolder(), "copy"))).rejects.toThrow(/predictions.csv is damaged/);
  expect((await run.predict(join(FIXTURE, "new-cases.csv"))).ids).toHaveLength(10);
});

test("Windows line endings do no harm", async () => {
  const folder = copyOfRun();
  for (const name of ["result.json", "model/model.json", "predictions.csv"]) {
    edit(name, (text) => text.replaceAll("\n", "\r\n"))(folder);
  }
  const [changed, original] = await Promise.all([loadRun(folder), loadRun(join(FIXTURE, "run"))]);
  expect(await changed.predictions()).toEqual(await original.predictions());
});

test.each([
  ["no folder", (folder) => rmSync(folder, { recursive: true }), /no run folder/],
  ["no weights", (folder) => rmSync(join(folder, "model/weights.safetensors")), /no model\/weights/],
  ["a cut result", edit("result.json", (text) => text.slice(0, 500)), /result.json is damaged/],
  ["a result of null", edit("result.json", () => "null"), /result.json is damaged/],
  ["a lost field", edit("result.json", (text) => text.replace('"models"', '"x"')), /evaluations.0.models/],
  ["a newer result", edit("result.json", (text) => text.replace('"format":1', '"format":2')), /Update twoview/],
  ["an unknown kind", edit("result.json", (text) => text.replace('"audit"', '"other"')), /Update twoview/],
  ["a newer model", edit("model/model.json", (text) => text.replace('"format": 1', '"format": 2')), /Update twoview/],
  ["an edited model", edit("model/model.json", (text) => text.replace('"no"', '"yes"')), /model is damaged/],
  ["an edited study", edit("model/model.json", (text) => text.replace('"raw_*"', '"*"')), /model is damaged/],
  ["a changed weight", edit("model/weights.safetensors", (text) => `${text.slice(0, -1)}~`), /model is damaged/],
  ["a newer step", editStep({ version: 99 }), /twoview/],
  ["an unknown step", editStep({ type: "future" }), /twoview/],
])("%s gets a clear message", async (_, damage, message) => {
  const folder = copyOfRun();
  damage(folder);
  const error = await loadRun(folder).catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
});
