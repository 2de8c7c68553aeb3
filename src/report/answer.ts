import type { Result } from "../evaluation/result.js";
import { auditAnswer } from "./audit/wording.js";
import { fuseAnswer } from "./fuse/wording.js";

/** A result in plain sentences, for the terminal and for the report's first screen. */
export interface Answer {
  headline: string;
  details: string[];
}

const ANSWERS: Record<Result["kind"], (result: Result) => Answer> = { audit: auditAnswer, fuse: fuseAnswer };

/** What a result says, in words that a clinician understands. */
export function answerOf(result: Result): Answer {
  return ANSWERS[result.kind](result);
}
