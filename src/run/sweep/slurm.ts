import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { UserError } from "../../base/errors.js";
import { jobPaths, type Plan, SWEEP_FILES } from "../../store/sweep-folder.js";
import type { Study } from "../study.js";
import type { SweepSettings } from "./settings.js";

export interface SlurmOptions {
  /** What starts twoview on a node: Node's path and the script's. */
  command: string[];
  /** Further arguments of sbatch, as the user typed them. */
  sbatch?: string[];
  /** The most jobs that run at a time. */
  atOnce?: number;
}

/** One word of a POSIX shell, whatever it holds. */
function shellWord(text: string): string {
  return /^[\w%+,./:=@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

async function ask(command: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(command, args)).stdout;
  } catch (cause) {
    const { code, stderr, message } = cause as NodeJS.ErrnoException & { stderr?: string };
    const text =
      code === "ENOENT"
        ? `There is no ${command} on this machine. Run the sweep on a cluster's login node, or here without --slurm.`
        : `${command} failed: ${stderr?.trim() || message}`;
    throw new UserError(text, { cause });
  }
}

/** Each element of the array is an ordinary `twoview run`. Resources go to sbatch as arguments, not into this text. */
export function jobScript(folder: string, plan: Plan, study: Study, { command }: SlurmOptions): string {
  const workers = study.workers ?? '"$SLURM_CPUS_PER_TASK"';
  return [
    "#!/bin/sh",
    "# Written by twoview sweep, which submits it as a job array.",
    'case "$SLURM_ARRAY_TASK_ID" in',
    ...plan.jobs.map((name, index) => `  ${index + 1}) job=${name} ;;`),
    '  *) echo "Error: this sweep has no such job." >&2; exit 2 ;;',
    "esac",
    `sweep=${shellWord(resolve(folder))}`,
    `cd ${shellWord(process.cwd())} || exit 2`,
    `exec ${command.map(shellWord).join(" ")} run "$sweep/studies/$job.yaml" --out "$sweep/jobs/$job" --resume` +
      ` --workers ${workers} --device ${study.device ?? "cpu"}`,
    "",
  ].join("\n");
}

/** Submits the jobs with these numbers, and returns the array's id. */
export async function submit(
  { folder, name, numbers }: { folder: string; name: string; numbers: number[] },
  { slurm = {}, workers = 1 }: Pick<SweepSettings, "slurm"> & Pick<Study, "workers">,
  { sbatch = [], atOnce }: SlurmOptions,
): Promise<string> {
  // In the path of a log, Slurm has an escape for "%" but none for this.
  if (resolve(folder).includes("\\")) throw new UserError("Slurm cannot log to a path with a backslash. Change --out.");
  const resources = Object.entries({ "cpus-per-task": workers, ...slurm });
  const answer = await ask("sbatch", [
    ...resources.map(([option, value]) => `--${option}=${value}`),
    ...sbatch,
    "--parsable",
    `--job-name=${name}`,
    `--array=${numbers.join()}${atOnce ? `%${atOnce}` : ""}`,
    `--output=${jobPaths(resolve(folder).replaceAll("%", "%%"), "", "%a").log}`,
    "--open-mode=append",
    resolve(folder, SWEEP_FILES.script),
  ]);
  return answer.trim().split(";")[0];
}

/** The sweep's jobs that Slurm still holds, by number. */
export async function queueOf({ slurmName }: Plan): Promise<Map<number, "queued" | "running">> {
  if (!slurmName) return new Map();
  const listing = await ask("squeue", ["--noheader", "--all", "--array", `--name=${slurmName}`, "--format=%K %T"]);
  const lines = listing.split("\n").filter(Boolean);
  return new Map(lines.map((line) => [Number.parseInt(line, 10), line.endsWith("PENDING") ? "queued" : "running"]));
}
