import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

export const MAIN = resolve("dist/cli/main.js");

/** Runs the built command. `line` is split at spaces, and no shell sees it. */
export function twoview(
  line: string | string[],
  cwd?: string,
): { status: number | null; stdout: string; stderr: string } {
  const args = typeof line === "string" ? line.split(" ") : line;
  return spawnSync(process.execPath, [MAIN, ...args], { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
}
