import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../base/errors.js";
import { nearestExisting, onDisk, TEMPORARY, temporaryPath } from "./disk.js";

export const FILES = {
  report: "report.html",
  predictions: "predictions.csv",
  study: "study.yaml",
  weights: "model/weights.safetensors",
  model: "model/model.json",
  // Last, because a folder that has this file counts as finished.
  result: "result.json",
} as const;

/** Holds the old run during the instant in which it is replaced. Creating it is also the lock. */
export const REPLACED = `${TEMPORARY}replaced`;

export type Content = string | Uint8Array;
export type RunFiles = Record<keyof typeof FILES, Content>;

export interface FolderOptions {
  /** Replace a run that is already there. */
  force?: boolean;
  /** Further files by name. Once written they are the user's, and no later run replaces them. */
  attachments?: Map<string, string>;
}

/** `stem`, or `stem-2`, `stem-3` … whichever does not exist yet. */
export function freeFolder(stem: string): string {
  for (let number = 1; ; number++) {
    const folder = number === 1 ? stem : `${stem}-${number}`;
    if (!fs.existsSync(folder)) return folder;
  }
}

/** Throws whatever `writeFolder` would, short of a full disk, so that no fit is wasted. */
export function checkFolder(folder: string, { force = false, attachments }: FolderOptions): void {
  onDisk(`write to ${folder}`, () => {
    const nearest = nearestExisting(folder);
    if (!fs.statSync(nearest).isDirectory()) throw new UserError(`${nearest} is a file, so no run can go inside it.`);
    // Network file systems misreport permissions; only trying tells.
    fs.rmdirSync(fs.mkdtempSync(join(nearest, TEMPORARY)));
    if (!fs.existsSync(folder)) return;
    if (fs.existsSync(join(folder, REPLACED))) throw interrupted(folder);
    if (fs.readdirSync(folder).every((name) => name.startsWith(TEMPORARY))) return;
    if (!holdsRun(folder)) {
      throw new UserError(`${folder} holds other files and no twoview run. Choose a new or empty folder.`);
    }
    if (!force)
      throw new UserError(`${folder} already holds a run. Choose another folder, or replace it with --force.`);
    for (const [name, content] of attachments ?? []) {
      const path = join(folder, name);
      if (fs.existsSync(path) && fs.readFileSync(path, "utf8") !== content) {
        throw new UserError(`${path} differs from the file that this run writes. Move it, or choose another folder.`);
      }
    }
  });
}

export function interrupted(folder: string): UserError {
  return new UserError(
    `The run in ${folder} is being replaced, or was when twoview stopped. If twoview is not running, ` +
      `move the files in ${join(folder, REPLACED)} back and delete that folder.`,
  );
}

/**
 * Everything is written to a temporary folder first. A new run folder then appears in one rename. An existing one stays
 * in place, as it may be a mount point, a working directory or the home of other files, and only the run's files change.
 */
export function writeFolder(folder: string, files: RunFiles, options: FolderOptions): void {
  checkFolder(folder, options);
  const contents = new Map<string, Content>(options.attachments);
  for (const [key, name] of Object.entries(FILES)) contents.set(name, files[key as keyof RunFiles]);
  onDisk(`write to ${folder}`, () => {
    const exists = fs.existsSync(folder);
    const staging = temporaryPath(exists ? folder : dirname(resolve(folder)));
    try {
      for (const [name, content] of contents) writeDurably(join(staging, name), content);
      if (exists) exchange(folder, staging, [...contents.keys()], options.force ?? false);
      else fs.renameSync(staging, resolve(folder));
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  });
}

function writeDurably(path: string, content: Content): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content, { flush: true });
}

function exchange(folder: string, staging: string, names: string[], force: boolean): void {
  const replaced = join(folder, REPLACED);
  const moved: Array<[from: string, to: string]> = [];
  const move = (from: string, to: string): void => {
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.renameSync(from, to);
    moved.push([from, to]);
  };
  fs.mkdirSync(replaced);
  try {
    for (const name of names.toReversed()) {
      const path = join(folder, name);
      if (!fs.existsSync(path)) continue;
      if (!force || fs.statSync(path).isDirectory()) throw new UserError(`${path} is in the way of the new run.`);
      move(path, join(replaced, name));
    }
    for (const name of names) move(join(staging, name), join(folder, name));
  } catch (error) {
    // Should undoing fail too, `replaced` stays, with the old run in it.
    for (const [from, to] of moved.reverse()) fs.renameSync(to, from);
    fs.rmSync(replaced, { recursive: true });
    throw error;
  }
  fs.rmSync(replaced, { recursive: true });
}

/** Either file will do, so that a run with one of them damaged can still be replaced. */
function holdsRun(folder: string): boolean {
  const hasKeys = (name: string, keys: string[]): boolean => {
    try {
      const content = JSON.parse(fs.readFileSync(join(folder, name), "utf8"));
      return keys.every((key) => key in content);
    } catch {
      return false;
    }
  };
  return (
    hasKeys(FILES.result, ["format", "kind", "cohort", "evaluations"]) ||
    hasKeys(FILES.model, ["format", "checksum", "study", "model"])
  );
}
