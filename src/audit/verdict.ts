import type { Verdict } from "../evaluation/result.js";
import type { Interval } from "../stats/interval.js";
import type { ConditionalTest } from "./conditional/statistic.js";

export interface Evidence {
  test: ConditionalTest;
  /** Log loss saved by expert+raw over expert, on the internal folds. */
  gain: Interval | null;
  margin: Verdict["margin"];
  givenSite: boolean;
  /** Whether the test finds a signal planted with this number; `null` if the raw view only copies the expert view. */
  findsPlanted(attempt: number): Promise<boolean | null>;
}

/** Above this share, a gain is put down to nonlinear functions of the expert view. */
const HIGH_REUSE = 0.1;
const PLANTED = { tries: 5, needed: 4 };

/** Stops as soon as the outcome of the five tries is certain. */
async function plantedCheck({ findsPlanted }: Evidence): Promise<Verdict["planted"]> {
  let found = 0;
  let tries = 0;
  while (found < PLANTED.needed && tries - found <= PLANTED.tries - PLANTED.needed) {
    const outcome = await findsPlanted(tries++);
    if (outcome === null) return null;
    found += Number(outcome);
  }
  return { found, tries };
}

export async function reachVerdict(evidence: Evidence): Promise<Verdict> {
  const { test, gain, margin, givenSite } = evidence;
  const { p, statistic, reuseShare } = test;
  const verdict = (
    answer: Verdict["answer"],
    reason: Verdict["reason"],
    planted: Verdict["planted"] = null,
  ): Verdict => ({
    answer,
    p,
    reason,
    statistic,
    reuseShare,
    margin,
    givenSite,
    planted,
  });
  if (!gain) return verdict("inconclusive", "too-few-patients");
  const small = gain.high < margin.nats;
  if (test.rejects) {
    return gain.estimate > 0
      ? verdict("adds-signal", small ? "small-signal" : "signal")
      : verdict("inconclusive", "no-gain");
  }
  if (!small) {
    // A clear gain that the test does not confirm came from what the test was given: the expert view, or the site.
    const explained = gain.low > 0 && (reuseShare > HIGH_REUSE || givenSite);
    return verdict("inconclusive", explained ? "same-information" : "too-few-patients");
  }
  const planted = await plantedCheck(evidence);
  return planted && planted.found < PLANTED.needed
    ? verdict("inconclusive", "low-power", planted)
    : verdict("expert-sufficient", "sufficient", planted);
}
