import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { isLocked, LOCK, lockFolder } from "../../../src/store/lock.js";
import { temporaryFolders } from "../../temporary-folder.js";

const newFolder = temporaryFolders();

test("of several contenders exactly one gets the folder, until it lets go", async () => {
  const folder = newFolder();
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => lockFolder(folder)));
  const winners = outcomes.filter(({ status }) => status === "fulfilled");
  expect(winners).toHaveLength(1);
  winners[0].value();
  expect(readdirSync(folder)).toEqual([]);
});

test("another process holds the folder until it is killed", async () => {
  const folder = newFolder();
  const script = `const { lockFolder } = await import(process.argv[1]);
    await lockFolder(process.argv[2]); console.log("locked"); process.stdin.resume();`;
  const module = pathToFileURL(resolve("dist/store/lock.js")).href;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, module, folder]);
  await once(child.stdout, "data");
  await expect(lockFolder(folder)).rejects.toThrow(`process ${child.pid}`);
  child.kill("SIGKILL");
  await once(child, "exit");
  (await lockFolder(folder))();
  expect(readdirSync(folder)).toEqual([]);
});

test("a lock from another machine counts while it is being touched", () => {
  const folder = newFolder();
  const path = join(folder, `${LOCK}elsewhere-1-0`);
  writeFileSync(path, "");
  expect(isLocked(folder)).toBe(true);
  utimesSync(path, 0, Date.now() / 1000 - 60);
  expect(isLocked(folder)).toBe(false);
});
