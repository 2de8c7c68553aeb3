import { pick, range } from "../base/arrays.js";
import type { Warning } from "../base/errors.js";
import { deriveSeed } from "../base/random.js";
import type { CategoricalColumn, Cohort } from "../cohort/cohort.js";
import { patientsByClass } from "../cohort/splits.js";
import { applyView, fitView, presentIn, type ViewTransform } from "../cohort/transform.js";
import { presentInAll, sourceOf } from "../evaluation/fusion-steps.js";
import { encoderChoice } from "../evaluation/settings.js";
import type { TaskContext } from "../evaluation/tasks.js";
import { holdOut } from "../evaluation/validation.js";
import {
  type FusionModel,
  type FusionProblem,
  fitFusion,
  fusionMethod,
  type Side,
  type Sources,
} from "../methods/fusion/index.js";
import { SIDES } from "../methods/fusion/method.js";
import type { FuseSettings, Variant } from "./settings.js";

/** With fewer patients of a class, none can be spared to choose a checkpoint. */
const FEWEST_TO_VALIDATE = 7;

export interface Trained {
  transforms: Record<Side, ViewTransform>;
  networks: Record<string, FusionModel>;
  warnings: Warning[];
}

export function bySide<Value>(of: (side: Side) => Value): Record<Side, Value> {
  return { first: of("first"), second: of("second") };
}

export function environmentsOf(cohort: Cohort): CategoricalColumn | null {
  return cohort.environments ?? cohort.sites;
}

/** Those of `rows` that have both sources. */
export function completeRows({ views }: Cohort, rows: Int32Array): Int32Array {
  const complete = presentInAll([views.first, views.second], rows);
  return rows.filter((_, i) => complete[i]);
}

/** The given rows, numbered from 0, as the networks read them. */
export function sourcesOf({ views }: Cohort, transforms: Trained["transforms"], rows: Int32Array): Sources {
  return bySide((side) => sourceOf(applyView(transforms[side], views[side], rows)));
}

/**
 * Fits the preprocessing and each variant on `rows`. All share their validation patients, encoders and budget, and each
 * learns from the rows that have the sources it reads.
 */
export async function trainVariants(
  {
    cohort,
    rows,
    variants,
    settings,
  }: { cohort: Cohort; rows: Int32Array; variants: Variant[]; settings: FuseSettings },
  context: TaskContext,
): Promise<Trained> {
  const present = bySide((side) => presentIn(cohort.views[side], rows));
  const transforms = bySide((side) =>
    fitView(
      cohort.views[side],
      rows.filter((_, i) => present[side][i]),
    ),
  );
  const validates = Math.min(...patientsByClass(cohort, completeRows(cohort, rows))) >= FEWEST_TO_VALIDATE;
  const folds = validates ? holdOut(cohort, rows, deriveSeed(context.seed, "validation")) : rows.map(() => -1);
  const environments = environmentsOf(cohort);
  const { epochs, batchSize, learningRate, weightDecay, patience, oversample } = settings;
  const shared: Omit<FusionProblem, "training" | "validation"> = {
    ...sourcesOf(cohort, transforms, rows),
    labels: pick(cohort.labels, rows),
    classes: cohort.classes.length,
    environments: environments ? pick(environments.codes, rows) : undefined,
    encoders: bySide((side) => encoderChoice(settings[`${side}Encoder`])),
    budget: { epochs, batchSize, learningRate, weightDecay, patience, balance: oversample },
  };

  const trained: Trained = { transforms, networks: {}, warnings: [] };
  for (const [index, { name, method, settings: own }] of variants.entries()) {
    const { reads } = fusionMethod(method);
    const usable = range(rows.length).filter((i) => SIDES.every((side) => present[side][i] || !reads.includes(side)));
    const [training, validation] = [-1, 0].map((fold) => usable.filter((i) => folds[i] === fold));
    // Seeded by method, so that an ablation starts where the full model does, and no method depends on the others.
    const { model, warnings } = await fitFusion(
      method,
      { ...shared, training, validation, settings: own },
      {
        seed: deriveSeed(context.seed, method),
        check: context.check,
        progress: (done) => context.progress((index + done) / variants.length),
      },
    );
    trained.networks[name] = model;
    trained.warnings.push(...warnings);
  }
  return trained;
}
