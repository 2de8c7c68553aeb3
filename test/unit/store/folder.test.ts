import fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { UserError } from "../../../src/base/errors.js";
import { checkFolder, FILES, freeFolder, REPLACED, writeFolder } from "../../../src/store/folder.js";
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

test("a run is replaced only by force, which keeps the user's files", () => {
  const folder = oldRun();
  fs.writeFileSync(join(folder, "notes.txt"), "mine");
  fs.writeFileSync(join(folder, "model/card.md"), "mine too");
  const before = snapshot(folder);
  expect(() => writeFolder(folder, runFiles("new"), {})).toThrow("--force");
  expect(snapshot(folder)).toEqual(before);
  writeFolder(folder, runFiles("new"), { force: true });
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
    const write = () => writeFolder(folder, runFiles("new"), { force: true });
    expect(write).toThrow(new UserError(`Cannot write to ${folder}: no space left on device.`));
    vi.restoreAllMocks();
    expect(snapshot(folder)).toEqual(before);
  }
});

test("a failed first write leaves no folder", () => {
  const parent = newFolder();
  failAt("writeFileSync", 3);
  expect(() => writeFolder(join(parent, "run"), runFiles("new"), {})).toThrow(UserError);
  expect(fs.readdirSync(parent)).toEqual([]);
});

test("a replacement that was killed half-way is neither read nor written over", () => {
  const folder = oldRun();
  fs.mkdirSync(join(folder, REPLACED));
  expect(() => readRunJson(folder, FILES.result)).toThrow("being replaced");
  expect(() => checkFolder(folder, { force: true })).toThrow("being replaced");
});

test("default folders are numbered", () => {
  const folder = oldRun();
  expect(freeFolder(folder)).toBe(`${folder}-2`);
});
