import { join } from "node:path";
import type { Result } from "../evaluation/result.js";
import { replaceFile } from "../store/disk.js";
import { FILES } from "../store/folder.js";
import { readResult } from "../store/result-file.js";
import { damaged } from "../store/saved-json.js";

/** The plotting libraries load slowly, so only when a report is drawn. */
export async function drawReport(result: Result): Promise<string> {
  return (await import("../report/render.js")).renderReport(result);
}

/** A saved result was drawn once already, so one that cannot be drawn now has changed, in a part that is not checked. */
export function drawSavedReport(result: Result, folder: string): Promise<string> {
  return drawReport(result).catch((error: Error) => {
    throw damaged(join(folder, FILES.result), `no report can be drawn from it (${error.message})`);
  });
}

/** Needs only result.json, so it works on a folder from which the patients' data was removed. Returns the report's path. */
export async function redrawReport(folder: string): Promise<string> {
  const path = join(folder, FILES.report);
  replaceFile(path, await drawSavedReport(readResult(folder), folder));
  return path;
}
