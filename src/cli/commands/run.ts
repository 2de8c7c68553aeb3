import { readStudyFile } from "../../run/study-file.js";
import type { RunFlags } from "../flags.js";
import { runStudy } from "../study-runner.js";

export async function runCommand(file: string, flags: RunFlags): Promise<void> {
  const study = readStudyFile(file);
  await runStudy({ ...study, out: flags.out ?? study.out, workers: flags.workers ?? study.workers }, flags);
}
