import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";

export interface Ended {
  status: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

export interface Started extends Promise<Ended> {
  child: ChildProcess;
  /** Its standard error so far. */
  said(): string;
}

/** Starts a command without blocking, so that a test can act while it runs. */
export function start([command, ...args]: string[], options: SpawnOptions): Started {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  return Object.assign(ended, { child, said: () => output.stderr });
}

/** The standard output of a command that must succeed. */
export async function succeed(command: string[], options: SpawnOptions): Promise<string> {
  const { status, stdout, stderr } = await start(command, options);
  expect(status, `${command.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

export async function until(isMet: () => boolean): Promise<void> {
  await vi.waitUntil(isMet, { interval: 10, timeout: 120_000 });
}

/** Every file under a folder, with its bytes. */
export function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "latin1")]));
}
