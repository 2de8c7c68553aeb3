import type { Command } from "commander";

export function addExplainFlags(command: Command): Command {
  return command;
}
