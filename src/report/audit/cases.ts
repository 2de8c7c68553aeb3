import type { Result } from "../../evaluation/result.js";
import type { Section } from "../page.js";

export function casesSection(_result: Result): Section | null {
  return null;
}
