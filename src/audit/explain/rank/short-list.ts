// Forward selection on each fold's training rows, measured on its test rows. Features are chosen given the site, so
// that none is chosen for revealing it, and measured in a model without the site, as a score would be used.
import { pick } from "../../../base/arrays.js";
import type { FitContext } from "../../../base/context.js";
import type { ShortListStep } from "../../../evaluation/explain-result.js";
import { meanInterval, minus, shareInterval } from "../intervals.js";
import { type Baseline, beyond, combine, fitBaseline, type Regression, sumOver, withTerm } from "./baseline.js";
import { byRow } from "./bins.js";
import { type Candidate, candidatesOf } from "./candidates.js";
import type { Evidence, ExpertRegression } from "./evidence.js";
import { keepBest, LEVEL, type Ranked } from "./findings.js";
import { restater } from "./restatement.js";
import { fitTerm, screenClasses } from "./screen.js";

const MOST_STEPS = 8;
const POOL = 40;
/** A candidate is passed over if functions of the expert view explain this much of what a linear one does not. */
const RESTATED = 0.5;

/** A model for each class that takes in one candidate after another. Earlier shapes keep their form, not their weight. */
class Additive {
  baselines: Baseline[];

  constructor(start: Regression[], more: Float32Array[] = []) {
    this.baselines = start.map((own) => fitBaseline({ ...own, columns: [...own.columns, ...more] }));
  }

  add(candidate: Candidate): void {
    this.baselines = this.baselines.map((baseline) => withTerm(baseline, fitTerm(candidate, baseline)));
  }
}

/** Each candidate has been added to `model` by the time that it is yielded. */
function* select(model: Additive, pool: Ranked, isNew: (candidate: Candidate) => boolean): Generator<Ranked[number]> {
  const left = new Set(pool.map(({ candidate }) => candidate));
  for (let step = 0; step < MOST_STEPS; step++) {
    const ranked = [...left].map((candidate) => ({ candidate, ...screenClasses(candidate, model.baselines) }));
    const next = ranked.sort((a, b) => a.logP - b.logP).find(({ candidate }) => isNew(candidate));
    if (!next) return;
    left.delete(next.candidate);
    model.add(next.candidate);
    yield next;
  }
}

/** Decided once for each candidate, from its values alone. */
function novelty({ cohort, known, folds }: Evidence, { leading, ...first }: ExpertRegression, context: FitContext) {
  const offset = new Float32Array(cohort.rows);
  const linear = fitBaseline({ ...first, offset, columns: [...leading, ...known.sites] });
  const rows = folds[0].train;
  const restate = restater(cohort, known, leading, rows, context);
  const decided = new Map<string, boolean>();
  return (candidate: Candidate): boolean => {
    if (!decided.has(candidate.name)) {
      const values = beyond(linear, byRow(candidate, candidate.basis[0], cohort.rows));
      const parts = restate(values);
      const left = combine(values, parts, [-1, -1]);
      decided.set(candidate.name, sumOver(rows, left, left) > (1 - RESTATED) * sumOver(rows, values, values));
    }
    return decided.get(candidate.name) as boolean;
  };
}

/** `losses` are those of the audit's own models, on the held-out rows. */
export function shortList(
  evidence: Evidence,
  training: Baseline[][],
  losses: Record<"expert" | "combined", Float64Array>,
  context: FitContext,
): ShortListStep[] {
  const { cohort, folds, rows } = evidence;
  // The list to publish comes from all training rows. Under cross-validation those are the held-out rows.
  const whole = folds.length > 1 ? [evidence.heldOut()] : [];
  const starts = [...folds.map((fold) => evidence.training(fold)), ...whole];
  const screens = [...training, ...whole.map((own) => own.map((regression) => evidence.givenSite(regression)))];
  const pools = screens.map((): Ranked => []);
  let candidates = 0;
  for (const candidate of candidatesOf(cohort)) {
    context.check();
    candidates++;
    for (const [i, pool] of pools.entries())
      keepBest(pool, { ...screenClasses(candidate, screens[i]), candidate }, POOL);
  }
  const isNew = novelty(evidence, starts[0][0], context);
  const names: string[] = [];
  const { sites } = evidence.known;
  for (const { candidate, logP } of select(
    new Additive(starts[starts.length - 1], sites),
    pools[pools.length - 1],
    isNew,
  )) {
    if (candidates * Math.exp(logP) >= LEVEL) break;
    names.push(candidate.name);
  }
  if (names.length === 0) return [];

  const after = names.map(() => new Float64Array(cohort.rows));
  const chosen = folds.map(({ test }, fold) => {
    const choosing = new Additive(starts[fold], sites);
    const measured = sites.length > 0 ? new Additive(starts[fold]) : choosing;
    const steps = select(choosing, pools[fold], isNew);
    return after.map((own) => {
      context.check();
      const candidate: Candidate | undefined = steps.next().value?.candidate;
      if (candidate && measured !== choosing) measured.add(candidate);
      evidence.score(
        measured.baselines.map(({ logits }) => logits),
        test,
        own,
      );
      return candidate?.name;
    });
  });
  const patients = pick(cohort.patients, rows);
  return names.map((feature, step) => {
    const saved = minus(losses.expert, pick(after[step], rows));
    return {
      feature,
      folds: chosen.filter((own) => own.includes(feature)).length,
      gain: meanInterval(saved, patients),
      share: shareInterval(saved, minus(losses.expert, losses.combined), patients),
    };
  });
}
