// Screens every candidate on the held-out rows, and confirms the strongest of each correlated group.
import type { FitContext } from "../../../base/context.js";
import type { Search } from "../../../evaluation/explain-result.js";
import { type Baseline, beyond, fitBaseline, sumOver } from "./baseline.js";
import { byRow } from "./bins.js";
import { type Candidate, candidatesOf } from "./candidates.js";
import { confirm } from "./confirm.js";
import type { Evidence } from "./evidence.js";
import { type Restate, restater } from "./restatement.js";
import { type Screened, screenClasses } from "./screen.js";

/** The chance of any false finding, by Bonferroni's bound. */
export const LEVEL = 0.05;
const MOST_FINDINGS = 20;
const MOST_CONFIRMED = 40;
const MOST_SCREENED = 200;
/** Effects that correlate this strongly, once what is known is taken out of both, tell the same story. */
const GROUPED = 0.6;

export interface Finding {
  candidate: Candidate;
  /** Weaker candidates that carry the same information. */
  members: Candidate[];
  /** Adjusted for the number of candidates. */
  p: number;
  /** The modelled class that it tells most about, with that class's baseline on the held-out rows. */
  output: number;
  baseline: Baseline;
}

export type Ranked<Test extends Screened = Screened> = Array<Test & { candidate: Candidate }>;

/** Keeps the `most` with the least p, in order. */
export function keepBest<Test extends Screened>(best: Ranked<Test>, entry: Ranked<Test>[number], most: number): void {
  const place = best.findLastIndex(({ logP }) => logP <= entry.logP) + 1;
  if (place < most) best.splice(place, 0, entry);
  if (best.length > most) best.pop();
}

export function findMissing(evidence: Evidence, context: FitContext): { findings: Finding[]; search: Search } {
  const { cohort, known, rows } = evidence;
  const regressions = evidence.heldOut();
  const baselines = regressions.map((regression) => evidence.givenSite(regression));
  const best: Ranked<ReturnType<typeof screenClasses>> = [];
  let candidates = 0;
  for (const candidate of candidatesOf(cohort)) {
    context.check();
    candidates++;
    keepBest(best, { ...screenClasses(candidate, baselines), candidate }, MOST_SCREENED);
  }
  const adjusted = (logP: number): number => candidates * Math.exp(logP);
  const [{ leading }] = regressions;
  let restate: Restate | undefined;
  const linear: Baseline[] = [];

  const found: Array<Finding & { remainder: Float32Array; size: number }> = [];
  const source = cohort.aside?.candidates.length ? "named" : cohort.views.raw.kind === "images" ? "images" : "raw";
  const search: Search = { source, candidates, level: LEVEL, unconfirmed: [], complete: true };
  for (const screened of best.filter(({ logP }) => adjusted(logP) < LEVEL)) {
    context.check();
    const { candidate, output, effects } = screened;
    const baseline = baselines[output];
    const inner = (a: Float32Array, b: Float32Array): number => sumOver(rows, a, b, baseline.weights);
    const effect = beyond(baseline, byRow(candidate, effects, cohort.rows));
    const least = GROUPED * Math.sqrt(inner(effect, effect));
    const leader = found.find(({ remainder, size }) => Math.abs(inner(effect, remainder)) > least * size);
    if (leader) {
      leader.members.push(candidate);
    } else if (found.length === MOST_FINDINGS || found.length + search.unconfirmed.length === MOST_CONFIRMED) {
      search.complete = false;
    } else {
      const columns = [...regressions[output].leading, ...known.sites];
      linear[output] ??= fitBaseline({ ...regressions[output], offset: new Float32Array(cohort.rows), columns });
      restate ??= restater(cohort, known, leading, rows, context);
      const given = { baseline, linear: linear[output], patients: cohort.patients, restate };
      const { logP, remainder } = confirm(candidate, screened, given);
      const p = adjusted(Math.max(screened.logP, logP + Math.log(baselines.length)));
      const size = Math.sqrt(inner(remainder, remainder));
      if (p < LEVEL) found.push({ candidate, members: [], p, output, baseline, remainder, size });
      else search.unconfirmed.push(candidate.name);
    }
  }
  if (best.length === MOST_SCREENED && adjusted(best[MOST_SCREENED - 1].logP) < LEVEL) search.complete = false;
  return { findings: found, search };
}
