import fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { UserError } from "../../../src/base/errors.js";
import { withFolder } from "../../../src/store/claim.js";
import { REPLACED } from "../../../src/store/exchange.js";
import { checkFolder, FILES, freeFolder, writeFolder } from "../../../src/store/folder.js";
import { readRunJson } from "../../../src/store/saved-json.js";
import { temporaryFolders } from "../../temporary-folder.js";

const newFolder = temporaryFolders();
afterEach(() => vi.restoreAllMocks());

const runFiles = (tag) => {
  const content = JSON.stringify({ format: 1, kind: "audit", cohort: tag, evaluations: [] });
  return Object.fromEntries(Object.keys(FILES).map((key) => [key, content]));
};
const snapshot = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const path = join(folder, name);
      return [name, fs.statSync(path).isFile() ? fs.readFileSync(path, "utf8") : "folder"];
    }),
  );
const oldRun = () => {
  const folder = join(newFolder(), "run");
  writeFolder(folder, runFiles("old"), {});
  return folder;
};
const save = (folder, tag, force = false) =>
  withFolder(folder, { force }, async () => writeFolder(folder, runFiles(tag), {}));
const failAt = (method, failing) => {
  const real = fs[method];
  let calls = 0;
  vi.spyOn(fs, method).mockImplementation((...args) => {
    if (calls++ === failing)
      throw Object.assign(new Error("ENOSPC"), { errno: process.platform === "win32" ? -4055 : -28 });
    return real(...args);
  });
};

test("a run goes into a new, nested or empty folder, and leaves nothing else", () => {
  const parent = newFolder();
  writeFolder(join(parent, "a/b/"), runFiles("new"), {});
  expect(fs.readdirSync(join(parent, "a"))).toEqual(["b"]);
  const empty = newFolder();
  writeFolder(empty, runFiles("new"), {});
  expect(snapshot(empty)).toEqual(snapshot(join(parent, "a/b")));
  expect(fs.readdirSync(empty).sort()).toEqual([
    "model",
    "predictions.csv",
    "report.html",
    "result.json",
    "study.yaml",
  ]);
});

test("a run is replaced only by force, which keeps the user's files", async () => {
  const folder = oldRun();
  fs.writeFileSync(join(folder, "notes.txt"), "mine");
  fs.writeFileSync(join(folder, "model/card.md"), "mine too");
  const before = snapshot(folder);
  await expect(save(folder, "new")).rejects.toThrow("--force");
  expect(snapshot(folder)).toEqual(before);
  await save(folder, "new", true);
  expect(JSON.stringify(snapshot(folder))).toBe(JSON.stringify(before).replaceAll('\\"old', '\\"new'));
});

test("force does not reach a folder that is no run, a file, or a changed attachment", () => {
  const folder = newFolder();
  fs.writeFileSync(join(folder, "result.json"), '{"from": "another tool"}');
  expect(() => checkFolder(folder, { force: true })).toThrow("no twoview run");
  expect(() => checkFolder(join(folder, "result.json"), { force: true })).toThrow("is a file");
  expect(() => checkFolder(join(folder, "result.json/run"), {})).toThrow("is a file");

  const run = oldRun();
  fs.writeFileSync(join(run, "cohort.csv"), "real patients");
  const attach = (content) => checkFolder(run, { force: true, attachments: new Map([["cohort.csv", content]]) });
  expect(() => attach("simulated")).toThrow("differs");
  expect(() => attach("real patients")).not.toThrow();
});

test.each([
  ["writeFileSync", 6],
  ["renameSync", 12],
])("a failure of any %s leaves the old run as it was", (method, calls) => {
  const folder = oldRun();
  const before = snapshot(folder);
  for (let failing = 0; failing < calls; failing++) {
    failAt(method, failing);
    const write = () => writeFolder(folder, runFiles("new"), {});
    expect(write).toThrow(new UserError(`Cannot write to ${folder}: no space left on device.`));
    vi.restoreAllMocks();
    expect(snapshot(folder)).toEqual(before);
  }
});

test("a failed first write leaves no folder", async () => {
  const parent = newFolder();
  failAt("writeFileSync", 3);
  await expect(save(join(parent, "a/run"), "new")).rejects.toThrow(UserError);
  expect(fs.readdirSync(parent)).toEqual([]);
});

test("a kill at any step of a replacement leaves one whole run, and the next claim tidies up", async () => {
  const folder = oldRun();
  const real = fs.renameSync;
  const moments = [];
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    real(from, to);
    moments.push(newFolder());
    fs.cpSync(folder, moments.at(-1), { recursive: true });
  });
  const before = snapshot(folder);
  writeFolder(folder, runFiles("new"), {});
  vi.restoreAllMocks();
  expect(moments).toHaveLength(12);
  for (const moment of moments) {
    const isLast = moment === moments.at(-1);
    expect(fs.existsSync(join(moment, REPLACED))).toBe(true);
    for (const name of Object.values(FILES)) expect(readRunJson(moment, name).cohort).toBe(isLast ? "new" : "old");
    await expect(save(moment, "third")).rejects.toThrow("already holds a run");
    await withFolder(moment, { force: true }, async () => {});
    expect(snapshot(moment)).toEqual(isLast ? snapshot(folder) : before);
  }
});

test("default folders are numbered", () => {
  const folder = oldRun();
  expect(freeFolder(folder)).toBe(`${folder}-2`);
});
