import { redrawReport } from "../../run/report.js";
import { print } from "../terminal.js";

export async function reportCommand(folder: string): Promise<void> {
  print(`Report: ${await redrawReport(folder)}`);
}
