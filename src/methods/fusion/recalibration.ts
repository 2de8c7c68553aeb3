import type { Matrix } from "../../linalg/matrix.js";
import * as nn from "../../nn/index.js";

/** logits ← scale · logits + shifts. */
export interface Recalibration {
  scale: number;
  shifts: number[];
}

/** Prior precisions around no change. A few dozen validation rows then move little, and a few thousand decide. */
const SCALE_PRECISION = 10;
const SHIFT_PRECISION = 25;
/** Chance in a small validation set must never turn the ranking round. */
const LEAST_SCALE = 0.05;

/** For classes of these sizes, the logits of a constant prediction. */
export function baseLogits(counts: number[]): number[] {
  const logs = counts.map((count) => Math.log(count + 0.5));
  const largest = Math.max(...logs);
  return logs.length === 2 ? [logs[1] - logs[0]] : logs.map((value) => value - largest);
}

export function recalibrated(scope: nn.Scope, logits: nn.Value): nn.Value {
  const own = scope.child("recalibration").frozen();
  return nn.add(nn.mul(logits, own.parameter("scale", [1], 1)), own.parameter("shifts", [logits.shape[1]], 0));
}

export function recalibrationWeights({ scale, shifts }: Recalibration): nn.Weights {
  return { "recalibration.scale": Float32Array.of(scale), "recalibration.shifts": Float32Array.from(shifts) };
}

/**
 * Fits a scale and a shift for each logit to validation rows. The logits were trained with classes whose base logits
 * are `trained`, and the population's are `actual`: with no rows, the result is the correction for that alone.
 */
export function recalibrate(
  logits: Matrix,
  labels: Int32Array,
  trained: number[],
  actual: number[],
): Recalibration & { loss: number } {
  const { rows, cols, data } = logits;
  // Of two classes, the first has the logit 0.
  const skipped = cols === 1 ? 1 : 0;
  // Around the base rate, so that the scale changes the spread of the logits and not their level.
  const centred = data.map((value, at) => value - trained[at % cols]);
  const shares = new Float64Array(cols);

  // The point holds a shift for each logit and then the scale.
  const assess = (point: number[]): { loss: number; value: number; step: number[] } => {
    const offsets = point.map((value, j) => (j < cols ? value : value - 1));
    const curvature = point.map((_, j): number => (j < cols ? SHIFT_PRECISION : SCALE_PRECISION));
    const gradient = offsets.map((offset, j) => curvature[j] * offset);
    const prior = offsets.reduce((total, offset, j) => total + (gradient[j] * offset) / 2, 0);
    let loss = 0;
    for (let i = 0; i < rows; i++) {
      let top = skipped ? 0 : Number.NEGATIVE_INFINITY;
      for (let j = 0; j < cols; j++) {
        shares[j] = point[cols] * centred[i * cols + j] + actual[j] + point[j];
        top = Math.max(top, shares[j]);
      }
      const truth = labels[i] - skipped;
      loss += top - (truth < 0 ? 0 : shares[truth]);
      let [mass, expected, squares] = [skipped ? Math.exp(-top) : 0, 0, 0];
      for (let j = 0; j < cols; j++) {
        shares[j] = Math.exp(shares[j] - top);
        mass += shares[j];
      }
      loss += Math.log(mass);
      for (let j = 0; j < cols; j++) {
        const [probability, x] = [shares[j] / mass, centred[i * cols + j]];
        gradient[j] += probability - Number(j === truth);
        curvature[j] += probability * (1 - probability);
        expected += probability * x;
        squares += probability * x * x;
      }
      gradient[cols] += expected - (truth < 0 ? 0 : centred[i * cols + truth]);
      curvature[cols] += squares - expected ** 2;
    }
    return { loss, value: loss + prior, step: gradient.map((slope, j) => slope / curvature[j]) };
  };

  // Newton's method on the Hessian's diagonal, with step halving.
  let point = [...actual.map(() => 0), 1];
  let best = assess(point);
  for (let [round, length] = [0, 1]; round < 100; round++) {
    const next = point.map((value, j) => value - length * best.step[j]);
    next[cols] = Math.max(LEAST_SCALE, next[cols]);
    const tried = assess(next);
    const gain = best.value - tried.value;
    if (gain > 0) [point, best] = [next, tried];
    if (!(Math.abs(gain) > 1e-4)) break;
    length = gain > 0 ? 1 : length / 2;
  }
  const scale = point[cols];
  return { scale, shifts: actual.map((base, j) => base + point[j] - scale * trained[j]), loss: best.loss / rows };
}
