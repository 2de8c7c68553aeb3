import type { Command } from "commander";
import { joined } from "./parsers.js";

export function addExplainFlags(command: Command): Command {
  return command
    .optionsGroup("Explaining the gain:")
    .option("--score-inputs <columns>", "the raw columns from which the expert scores are computed", joined)
    .option("--candidates <columns>", "concepts or metadata to rank, instead of the raw columns", joined)
    .option("--nuisance <columns>", "possible shortcuts, such as the scanner; a glob counts as one", joined)
    .option("--subgroups <columns>", "report the gain within their levels or thirds", joined)
    .option("--no-explain", "skip what is missing, the short list, shortcuts and subgroups")
    .option("--omit <columns>", "drop these from the expert view, then restore them true and shuffled", joined);
}
