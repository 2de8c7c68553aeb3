import { join } from "node:path";
import { conduct } from "../run/conduct.js";
import { dryRun } from "../run/dry-run.js";
import { checkDestination, saveRun } from "../run/saved-run.js";
import type { Study } from "../run/study.js";
import { FILES, freeFolder } from "../store/folder.js";
import { describeDryRun } from "./dry-run.js";
import type { RunFlags } from "./flags.js";
import { withProgress } from "./progress.js";
import { summaryOf } from "./summary.js";
import { print, printError, printJson, printWarnings } from "./terminal.js";
import { uninterrupted } from "./uninterrupted.js";

export interface Presentation {
  /** The run folder when none is named. */
  defaultFolder?: string;
  cohortCopy?: string;
  /** A paragraph after the summary. */
  note?: string;
}

/** What `audit`, `fuse`, `run` and `demo` share once each has its study. */
export async function runStudy(study: Study, flags: RunFlags, presentation: Presentation = {}): Promise<void> {
  const { defaultFolder = `twoview-${study.kind}`, cohortCopy, note } = presentation;
  const saving = { force: flags.force, cohortCopy };
  // Asked again after the fit, since another run may have taken the number meanwhile.
  const chooseFolder = (): string => study.out ?? (flags.force ? defaultFolder : freeFolder(defaultFolder));
  checkDestination(chooseFolder(), saving);
  if (flags.dryRun) {
    const findings = await withProgress(flags.quiet, (onProgress) => dryRun(study, { onProgress }));
    if (flags.json) printJson(findings);
    else print(describeDryRun(findings));
    return printWarnings(findings.warnings);
  }

  const { result, folder } = await withProgress(flags.quiet, async (onProgress) => {
    const run = await conduct(study, { onProgress });
    const folder = chooseFolder();
    onProgress?.({ stage: "Writing the report", done: 0 });
    await uninterrupted(() => saveRun(run, folder, saving));
    return { result: run.result, folder };
  });
  printWarnings(result.warnings);
  const report = `Report: ${join(folder, FILES.report)}`;
  if (flags.json && !flags.quiet) printError(report);
  if (flags.json) printJson(result);
  else print([summaryOf(result), note, report].filter(Boolean).join("\n\n"));
}
