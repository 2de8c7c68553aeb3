import type { Result } from "../../evaluation/result.js";
import type { Section } from "../page.js";

export function compareSection(_result: Result): Section | null {
  return null;
}
