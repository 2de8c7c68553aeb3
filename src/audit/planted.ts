import { mean, range } from "../base/arrays.js";
import type { FitContext } from "../base/context.js";
import { Random } from "../base/random.js";
import type { Cohort } from "../cohort/cohort.js";
import { applyView, fitView } from "../cohort/transform.js";
import type { SavedModel } from "../evaluation/outcome.js";
import { applyModel } from "../evaluation/pipeline.js";
import type { TaskKind } from "../evaluation/tasks.js";
import { holdOut } from "../evaluation/validation.js";
import { featureValues, isDense } from "../linalg/features.js";
import { logit, sigmoid } from "../stats/logistic.js";
import { distil } from "./conditional/distil.js";
import { givenFeatures } from "./conditional/given.js";

export interface PlantInput {
  cohort: Cohort;
  /** Its expert model gives the risks that the effect is added to. */
  model: SavedModel;
  /** What the planted effect is worth, in nats. */
  gain: number;
  /** The class whose odds it moves. */
  plantedClass: number;
}

/** An effect rides on columns that are non-zero in at least this share of rows between them. */
const LEAST_COVERAGE = 0.2;
/** Shares of a column's variance that the expert view leaves unexplained: plenty to carry an effect, and a mere copy. */
const NOVELTY = { plenty: 0.25, copy: 0.002 };
const MOST_DISTILLED = 30;

function variance(values: Float32Array): number {
  const centre = mean(values);
  return mean(values.map((value) => (value - centre) ** 2));
}

/**
 * A random raw column, or several rare ones, less what the expert view explains: an effect of anything that it does
 * explain would not be new signal. `null` if every column is a copy.
 */
async function novelDirection(cohort: Cohort, random: Random, context: FitContext): Promise<Float32Array | null> {
  const rows = cohort.development;
  const raw = applyView(fitView(cohort.views.raw, rows), cohort.views.raw, rows);
  const { expert } = givenFeatures(cohort, { train: rows, test: rows });
  const folds = holdOut(cohort, rows, context.seed);
  const direction = new Float32Array(rows.length);
  let runnerUp: { novelty: number; values: Float32Array | null } = { novelty: NOVELTY.copy, values: null };
  let covered = 0;
  let distilled = 0;
  for (const index of random.shuffle(range(raw.columns.length))) {
    const targets = featureValues(raw, index);
    const { total } = await distil(expert, targets, folds, context);
    const values = targets.map((value, i) => value - total[i]);
    const novelty = variance(values) / variance(targets);
    if (novelty >= NOVELTY.plenty) {
      const sign = random.uniform() < 0.5 ? -1 : 1;
      for (let i = 0; i < rows.length; i++) direction[i] += sign * values[i];
      const column = raw.columns[index];
      covered += isDense(column) ? rows.length : column.rows.length;
    } else if (novelty > runnerUp.novelty) runnerUp = { novelty, values };
    const hasCandidate = covered > 0 || runnerUp.values;
    if (covered >= LEAST_COVERAGE * rows.length || (++distilled >= MOST_DISTILLED && hasCandidate)) break;
  }
  const chosen = covered > 0 ? direction : runnerUp.values;
  const scale = chosen ? Math.sqrt(variance(chosen)) : 0;
  return chosen?.map((value) => value / scale) ?? null;
}

/** The root of an increasing function on [low, high], or the nearer end. */
function bisect(increasing: (x: number) => number, low: number, high: number): number {
  let [below, above] = [low, high];
  for (let step = 0; step < 14; step++) {
    const middle = (below + above) / 2;
    if (increasing(middle) < 0) below = middle;
    else above = middle;
  }
  return (below + above) / 2;
}

/** Risks moved along `direction` until they differ from `risks` by `gain` nats on average, at the same prevalence. */
export function tiltRisks(risks: Float64Array, direction: Float32Array, gain: number): Float64Array {
  const logits = risks.map(logit);
  const prevalence = mean(risks);
  const tilted = (slope: number): Float64Array => {
    let shift = 0;
    for (let step = 0; ; step++) {
      const moved = logits.map((value, i) => sigmoid(value + slope * direction[i] + shift));
      const change = (prevalence - mean(moved)) / mean(moved.map((p) => p * (1 - p) + 1e-12));
      if (Math.abs(change) < 1e-4 || step === 30) return moved;
      shift += Math.max(-1, Math.min(1, change));
    }
  };
  const term = (p: number, q: number): number => (p > 0 ? p * Math.log(p / q) : 0);
  const divergence = (slope: number): number =>
    mean(tilted(slope).map((p, i) => term(p, risks[i]) + term(1 - p, 1 - risks[i])));
  return tilted(bisect((slope) => divergence(slope) - gain, 0, 8));
}

/** Labels simulated from the expert model plus a raw effect of known worth; `null` if the raw view has none to offer. */
export async function plantLabels(input: PlantInput, context: FitContext): Promise<Int32Array | null> {
  const { cohort, model, gain, plantedClass } = input;
  const random = new Random(context.seed);
  const direction = await novelDirection(cohort, random, context);
  if (!direction) return null;
  const expert = await applyModel(model, "expert", cohort, cohort.development);
  const classes = expert.cols;
  const risks = Float64Array.from(cohort.development, (_, i) => expert.data[i * classes + plantedClass]);
  const tilted = tiltRisks(risks, direction, gain);
  // One draw a patient: independent draws for repeated rows would overstate the power.
  const draws = Float64Array.from(cohort.patients, () => random.uniform());
  const labels = cohort.labels.slice();
  for (const [i, row] of cohort.development.entries()) {
    let remaining = draws[cohort.patients[row]];
    for (let k = 0; k < classes && remaining >= 0; k++) {
      labels[row] = k;
      remaining -= k === plantedClass ? tilted[i] : (expert.data[i * classes + k] * (1 - tilted[i])) / (1 - risks[i]);
    }
  }
  return labels;
}

export const plantTask: TaskKind<PlantInput, Int32Array | null> = { module: import.meta.url, run: plantLabels };
