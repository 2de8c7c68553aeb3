import type { Result } from "../evaluation/result.js";

export function comparisonTable(_result: Result): string | undefined {
  return undefined;
}
