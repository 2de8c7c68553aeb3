import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { parseCsv } from "../store/csv.js";
import { isSameFile, onDisk } from "../store/disk.js";
import { FILES } from "../store/folder.js";
import { pathsIn, type Sources } from "./study-paths.js";

interface Surroundings {
  force?: boolean;
  /** The run whose model is applied. */
  folder: string;
  /** Everything that was or will be read. */
  studies: Sources[];
}

/** Inputs and a run's own files are never overwritten, even by force. */
export function protectInputs(path: string, { folder, studies }: Surroundings): void {
  const kept = [...studies.flatMap(pathsIn), ...Object.values(FILES).map((name) => join(folder, name))];
  if (kept.some((input) => isSameFile(input, path))) {
    throw new UserError(`${path} is an input or a part of the run, so it is never overwritten. Choose another --out.`);
  }
}

/** Earlier predictions may be replaced, other files only by force, and inputs never. */
export function checkPredictionFile(path: string, surroundings: Surroundings): void {
  const { force } = surroundings;
  protectInputs(path, surroundings);
  if (/\.(xlsx?|parquet|gz|json|tsv)$/i.test(path))
    throw new UserError(`Predictions are written as CSV, so ${path} would not open. End --out in .csv.`);
  onDisk(`write ${path}`, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new UserError(`${path} is a folder. --out names the CSV file to write.`);
    if (force || !stats?.isFile() || stats.size === 0 || holdsPredictions(path)) return;
    throw new UserError(`${path} holds something other than predictions. Choose another --out, or add --force.`);
  });
}

function holdsPredictions(path: string): boolean {
  const bytes = readFileSync(path);
  const [[, ...columns] = []] = parseCsv(bytes.subarray(0, bytes.indexOf("\n") + 1).toString());
  const isOurs = (name: string): boolean => /^(probability(_.*)?|gate|\w+_uncertainty|missing_source)$/s.test(name);
  return /^probability(_|$)/.test(columns[0] ?? "") && columns.every(isOurs);
}
