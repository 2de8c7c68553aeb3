import { counted } from "../../cohort/wording.js";
import { predict } from "../../run/predict.js";
import { checkPredictionFile } from "../../run/prediction-file.js";
import { readRun } from "../../run/saved-run.js";
import { formatCsv } from "../../store/csv.js";
import { replaceFile } from "../../store/disk.js";
import { newCaseTable } from "../../store/predictions.js";
import type { OutputFlags } from "../flags.js";
import { print, printError, printJson, printWarnings } from "../terminal.js";
import { withViewAdvice } from "../view-advice.js";

interface PredictFlags extends OutputFlags {
  out?: string;
  force?: boolean;
  model?: string;
  expert?: string;
  raw?: string;
  first?: string;
  second?: string;
  id?: string;
  missing?: string[];
}

export async function predictCommand(folder: string, cohort: string, flags: PredictFlags): Promise<void> {
  const { out, force, json, quiet, ...options } = flags;
  const run = readRun(folder);
  if (out !== undefined) checkPredictionFile(out, { force, folder, studies: [run.study, { cohort, ...options }] });
  const prediction = await withViewAdvice([flags.expert, flags.raw, flags.first, flags.second], () =>
    predict(run, cohort, options),
  );
  printWarnings(prediction.warnings);
  const csv = formatCsv(newCaseTable(prediction));
  if (out !== undefined) {
    replaceFile(out, csv);
    if (!quiet) printError(`Wrote ${counted(prediction.ids.length, "prediction")} of ${prediction.model} to ${out}`);
  }
  if (json) printJson(prediction);
  else if (out !== undefined) return;
  // Ids must reach a file or a pipe unchanged.
  else if (process.stdout.isTTY) print(csv.trimEnd());
  else process.stdout.write(csv);
}
