import { existsSync } from "node:fs";
import { resolve } from "node:path";

/**
 * The file that a cell of the cohort names, from the cohort's `folder`. A table made on Windows may hold full paths of
 * that machine; the longest ending of such a path that exists beside the cohort is used, and counts as `moved`.
 */
export function locate(cell: string, folder: string): { path: string; moved: boolean } {
  const written = cell.replaceAll("\\", "/");
  const path = resolve(folder, written);
  if (!/^[a-z]:\//i.test(written) || existsSync(path)) return { path, moved: false };
  const steps = written.split("/").filter(Boolean);
  const found = steps.map((_, skipped) => resolve(folder, ...steps.slice(skipped))).find(existsSync);
  return { path: found ?? written, moved: found !== undefined };
}
