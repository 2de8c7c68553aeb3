import type { Command } from "commander";
import { joined } from "./parsers.js";

export function addExplainFlags(command: Command): Command {
  return command
    .optionsGroup("Explaining the gain:")
    .option("--omit <columns>", "drop these from the expert view, then restore them true and shuffled", joined);
}
