import type { Command } from "commander";

export function addSegment(_program: Command): void {}
