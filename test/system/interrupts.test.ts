import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { Random } from "../../dist/base/random.js";
import { MAIN } from "../command.js";
import { simulatedCohort, toCsv } from "../simulated-cohort.js";
import { filesIn, start, succeed, until } from "../support/started.js";
import { temporaryFolders } from "../temporary-folder.js";

const cwd = temporaryFolders()();
const COMMON = "cohort.csv --id case --label died --folds 2 --bootstraps 100 --workers 1";
const AUDIT = `audit ${COMMON} --expert age,score --raw raw_*`;
const command = (line) => [process.execPath, MAIN, ...line.split(" ")];
const filesOf = (name) => filesIn(join(cwd, name));
const begun = (run) => until(() => run.said().includes("Reading the cohort"));

let auditDuration: number;

beforeAll(async () => {
  writeFileSync(join(cwd, "cohort.csv"), toCsv(simulatedCohort(300, 1)));
  auditDuration = await uninterrupted(AUDIT, "frozen");
});

/** Runs `line` into `name`, and returns how long that took once it had started up. */
async function uninterrupted(line, name) {
  const run = start(command(`${line} --out ${name}`), { cwd });
  await begun(run);
  const since = performance.now();
  expect(await run).toMatchObject({ status: 0 });
  return performance.now() - since;
}

/** Kills a run after `delay`. One that finishes first is put back as it was, and killed sooner. */
async function kill(line, name, delay) {
  const [folder, before] = [join(cwd, name), join(cwd, `${name}-before`)];
  mkdirSync(folder, { recursive: true });
  rmSync(before, { recursive: true, force: true });
  cpSync(folder, before, { recursive: true });
  const run = start(command(`${line} --out ${name} --resume`), { cwd });
  await begun(run);
  await setTimeout(delay);
  run.child.kill("SIGKILL");
  const { signal, status, stderr } = await run;
  if (signal === "SIGKILL") return;
  expect(status, stderr).toBe(0);
  rmSync(folder, { recursive: true });
  cpSync(before, folder, { recursive: true });
  await kill(line, name, delay / 2);
}

describe.concurrent("killed at 20 random moments, runs resume to the uninterrupted files", () => {
  test.for([
    { name: "frozen", line: AUDIT, runs: 5, kills: 2 },
    { name: "learned", line: `${AUDIT} --mode end-to-end --no-diagnostics --epochs 20`, runs: 2, kills: 3 },
    { name: "fused", line: `fuse ${COMMON} --first age,score --second raw_* --epochs 4`, runs: 1, kills: 4 },
  ])("$name: $runs killed $kills times each", async ({ name, line, runs, kills }, { expect }) => {
    const duration = line === AUDIT ? auditDuration : await uninterrupted(line, name);
    const random = new Random(kills);
    for (let run = 0; run < runs; run++) {
      const moments = Float64Array.from({ length: kills }, () => duration * random.uniform()).sort();
      for (const [i, moment] of moments.entries()) await kill(line, `${name}-${run}`, moment - (moments[i - 1] ?? 0));
      await succeed(command(`${line} --out ${name}-${run} --resume`), { cwd });
      expect(filesOf(`${name}-${run}`)).toEqual(filesOf(name));
    }
  });
});

test("a second run is refused, and after Ctrl-C --resume finds the default folder", async () => {
  const unfinished = join(cwd, "twoview-audit/.twoview-unfinished");
  const first = start(command(AUDIT), { cwd });
  const hasSavedFold = () => existsSync(unfinished) && readdirSync(unfinished).some((name) => /^\w+$/.test(name));
  await until(() => hasSavedFold() || first.child.exitCode !== null);
  expect(first.child.exitCode, first.said()).toBeNull();
  first.child.kill("SIGSTOP");
  const second = await start(command(`${AUDIT} --out twoview-audit --force`), { cwd });
  first.child.kill("SIGINT");
  first.child.kill("SIGCONT");
  expect(await first).toMatchObject({ signal: "SIGINT" });
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining("Another twoview") });
  const resumed = await start(command(`${AUDIT} --resume`), { cwd });
  expect(resumed).toMatchObject({ status: 0, stderr: expect.stringContaining("Resuming") });
  expect(filesOf("twoview-audit")).toEqual(filesOf("frozen"));
});

test("a full disk leaves the old run as it was, and the new one resumes once there is room", async () => {
  const script = `set -e
    mkdir disk && mount -t tmpfs -o size=4m tmpfs disk && cp -r learned disk/run
    head -c 40000 /dev/zero >disk/little && ! cat /dev/zero >disk/rest 2>/dev/null && rm disk/little
    "$@" || echo "exit $?"
    cp -r disk/run when-full && rm disk/rest
    "$@" --resume && cp -r disk/run with-room`;
  const inNamespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"];
  const { stdout, stderr } = await start([...inNamespace, ...command(`${AUDIT} --out disk/run --force`)], { cwd });
  expect(stderr).toContain("Error: Cannot write to disk/run: no space left on device.");
  expect(stdout).toContain("exit 2");
  expect(filesOf("when-full")).toMatchObject(filesOf("learned"));
  expect(filesOf("with-room")["result.json"]).toBe(filesOf("frozen")["result.json"]);
  expect(Object.keys(filesOf("with-room"))).toEqual(Object.keys(filesOf("frozen")));
});
