import { join } from "node:path";
import type { Result } from "../evaluation/result.js";
import { replaceFile } from "../store/disk.js";
import { FILES } from "../store/folder.js";
import { readResult } from "../store/result-file.js";

/** The plotting libraries load slowly, so only when a report is drawn. */
export async function drawReport(result: Result): Promise<string> {
  return (await import("../report/render.js")).renderReport(result);
}

/** Needs only result.json, so it works on a folder from which the patients' data was removed. Returns the report's path. */
export async function redrawReport(folder: string): Promise<string> {
  const path = join(folder, FILES.report);
  replaceFile(path, await drawReport(readResult(folder)));
  return path;
}
