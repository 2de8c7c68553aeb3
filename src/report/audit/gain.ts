import type { Result, Verdict } from "../../evaluation/result.js";
import { decimal, digitsFor, type NumberFormat, percent } from "../format.js";

/** The verdict, which every audit has. */
export function verdictOf(result: Result): Verdict {
  if (!result.verdict) throw new Error("An audit's result has no verdict.");
  return result.verdict;
}

/** Gains in nats, with the decimals that this cohort's margin needs. */
export function natsFormat({ margin }: Verdict): NumberFormat {
  return (nats) => decimal(nats, digitsFor(2 * margin.nats));
}

/** Gains as a share of the label's entropy. */
export function shareFormat({ margin }: Verdict): NumberFormat {
  return (nats) => percent((nats * margin.share) / margin.nats);
}

/** The margin as a share of the label's entropy, such as "2%". */
export function marginShare({ margin }: Verdict): string {
  return `${+(100 * margin.share).toFixed(2)}%`;
}
