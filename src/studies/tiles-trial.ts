import { pick, range } from "../base/arrays.js";
import { deriveSeed } from "../base/random.js";
import type { TaskContext } from "../evaluation/tasks.js";
import { sideBySide } from "../linalg/blocks.js";
import { columnOf, type Matrix, pickRows } from "../linalg/matrix.js";
import { type DualTraining, fitDual } from "../methods/dual/fit.js";
import { applyDual, dualCodes } from "../methods/dual/model.js";
import { totalVariance } from "../methods/probes/designs.js";
import { readLabel } from "../methods/probes/readout.js";
import { probeRecovery, type Recovery } from "../methods/probes/recovery.js";
import { auroc } from "../stats/ranking.js";
import { simulateTiles, type TilesDesign } from "./tiles-data.js";

/** Separate pairs train the model, choose its checkpoint, fit the probes and the readout, and score them all. */
export interface TilesSizes {
  training: number;
  validation: number;
  probing: number;
  test: number;
}

export interface TrialInput {
  design: TilesDesign;
  sizes: TilesSizes;
  model: Omit<DualTraining, "raw" | "expert" | "labels" | "classes" | "validation" | "onProgress">;
  /** Shared by the methods, so that they see the same pairs and start from the same weights. */
  seed: number;
}

export interface Trial {
  /** The AUROC of the trained head, and of a fresh quadratic readout of the residual and the expert code. */
  head: number;
  readout: number;
  removed: number;
  epochs: number;
  /** The R² of each of `FACTORS`. */
  raw: Recovery<"linear">;
  residual: Recovery;
  expert: Recovery<"linear">;
}

/** Trains one model on fresh tiles, and probes its codes. */
export async function tilesTrial({ design, sizes, model, seed }: TrialInput, task: TaskContext): Promise<Trial> {
  const context = { seed, check: () => task.check() };
  const fitted = sizes.training + sizes.validation;
  const all = range(fitted + sizes.probing + sizes.test);
  const { factors, labels, ...views } = simulateTiles(design, all.length, deriveSeed(seed, "pairs"));
  const validation = { training: all.subarray(0, sizes.training), validation: all.subarray(sizes.training, fitted) };
  const onProgress = (done: number): void => task.progress(done);
  const fit = await fitDual({ ...model, ...views, labels, classes: 2, validation, onProgress }, context);

  const rows = all.subarray(fitted);
  const { raw, residual, expert } = await dualCodes(fit.model, views, { rows });
  const split = { training: range(sizes.probing), test: range(rows.length).subarray(sizes.probing) };
  const probed = { ...split, targets: pickRows(factors, rows) };
  const unseen = pick(labels, rows);
  const area = (probabilities: Matrix): number => auroc(columnOf(probabilities, 1), pick(unseen, split.test));
  return {
    head: area(await applyDual(fit.model, views, { rows: pick(rows, split.test) })),
    readout: area(
      await readLabel({ ...split, code: sideBySide(residual, expert), labels: unseen, classes: 2 }, context),
    ),
    removed: fit.removed,
    epochs: fit.epochs,
    raw: await probeRecovery({ ...probed, code: raw, kinds: ["linear"] }, context),
    residual: await probeRecovery({ ...probed, code: residual, totalVariance: totalVariance(raw) }, context),
    expert: await probeRecovery({ ...probed, code: expert, kinds: ["linear"] }, context),
  };
}
