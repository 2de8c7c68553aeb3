import type { Command } from "commander";

export function addCompareFlags(command: Command): Command {
  return command;
}
