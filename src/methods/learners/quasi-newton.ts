import { dot } from "../../base/arrays.js";

/** Minimise loss(w) + Σ ridge_j w_j² / 2 + Σ lasso_j |w_j|. */
export interface Penalised {
  /** The loss at a point. */
  loss(point: Float64Array): number;
  /** The gradient of the loss at the point of the last `loss` call. */
  gradient(out: Float64Array): void;
  ridge: Float64Array;
  lasso: Float64Array;
  /** A rough diagonal of the loss's Hessian, which evens out common and rare columns. */
  curvature: Float64Array;
  /** Stop once a step gains less than this. */
  tolerance: number;
  check(): void;
}

const MEMORY = 6;
const MOST_STEPS = 200;
const MOST_HALVINGS = 20;

interface Secant {
  step: Float64Array;
  change: Float64Array;
  product: number;
}

/**
 * Orthant-wise L-BFGS (Andrew and Gao, 2007), which is plain L-BFGS without a lasso term. It improves `point` in
 * place, and its last call of `loss` is at the result.
 */
export function minimise(problem: Penalised, point: Float64Array): void {
  const { ridge, lasso, tolerance } = problem;
  const size = point.length;
  const [gradient, previous, slope, direction, trial] = Array.from({ length: 5 }, () => new Float64Array(size));
  const scales = problem.curvature.map((curvature, j) => 1 / (curvature + ridge[j]));
  const history: Secant[] = [];
  const valueAt = (at: Float64Array): number => {
    let penalty = 0;
    for (let j = 0; j < size; j++) penalty += 0.5 * ridge[j] * at[j] * at[j] + lasso[j] * Math.abs(at[j]);
    return problem.loss(at) + penalty;
  };
  const updateGradient = (): void => {
    problem.gradient(gradient);
    for (let j = 0; j < size; j++) gradient[j] += ridge[j] * point[j];
  };

  let value = valueAt(point);
  updateGradient();
  for (let steps = 0, smallSteps = 0; steps < MOST_STEPS; steps++) {
    problem.check();
    steepestSlope(point, gradient, lasso, slope);
    searchDirection(slope, scales, history, direction);
    for (let j = 0; j < size; j++) if (lasso[j] > 0 && point[j] === 0 && direction[j] * slope[j] >= 0) direction[j] = 0;

    let next = Number.POSITIVE_INFINITY;
    let expected = -dot(direction, slope);
    if (!(expected > tolerance / 10)) return;
    for (let length = 1, tries = 0; !(next < value); tries++) {
      if (tries === MOST_HALVINGS || expected < tolerance / 100) {
        problem.loss(point);
        return;
      }
      for (let j = 0; j < size; j++) {
        const moved = point[j] + length * direction[j];
        trial[j] = lasso[j] > 0 && moved * point[j] < 0 ? 0 : moved;
      }
      next = valueAt(trial);
      // The minimum of the parabola through the slope and the two values.
      const shrink = Math.min(0.5, Math.max(0.05, expected / (2 * (next - value + expected)) || 0));
      length *= shrink;
      expected *= shrink;
    }

    const gained = value - next;
    value = next;
    const { step, change } =
      history.length === MEMORY
        ? (history.shift() as Secant)
        : { step: new Float64Array(size), change: new Float64Array(size) };
    for (let j = 0; j < size; j++) step[j] = trial[j] - point[j];
    point.set(trial);
    smallSteps = gained < tolerance ? smallSteps + 1 : 0;
    if (smallSteps === 2) return;
    previous.set(gradient);
    updateGradient();
    // Coefficients held at zero are no part of the problem that the secants describe.
    for (let j = 0; j < size; j++) change[j] = step[j] === 0 ? 0 : gradient[j] - previous[j];
    const product = dot(step, change);
    if (product > 0) history.push({ step, change, product });
  }
}

/** The subgradient of least size. */
function steepestSlope(point: Float64Array, gradient: Float64Array, lasso: Float64Array, out: Float64Array): void {
  for (let j = 0; j < point.length; j++) {
    if (point[j] > 0) out[j] = gradient[j] + lasso[j];
    else if (point[j] < 0) out[j] = gradient[j] - lasso[j];
    else out[j] = Math.abs(gradient[j]) > lasso[j] ? gradient[j] - Math.sign(gradient[j]) * lasso[j] : 0;
  }
}

/** The two-loop recursion, from a scaled diagonal. */
function searchDirection(slope: Float64Array, scales: Float64Array, history: Secant[], out: Float64Array): void {
  const size = out.length;
  for (let j = 0; j < size; j++) out[j] = -slope[j];
  const shares: number[] = [];
  for (let h = history.length - 1; h >= 0; h--) {
    const { step, change, product } = history[h];
    const share = dot(step, out) / product;
    for (let j = 0; j < size; j++) out[j] -= share * change[j];
    shares[h] = share;
  }
  let factor = 1;
  const last = history.at(-1);
  if (last) {
    let squares = 0;
    for (let j = 0; j < size; j++) squares += last.change[j] * last.change[j] * scales[j];
    factor = last.product / squares;
  }
  for (let j = 0; j < size; j++) out[j] *= factor * scales[j];
  for (const [h, { step, change, product }] of history.entries()) {
    const share = shares[h] - dot(change, out) / product;
    for (let j = 0; j < size; j++) out[j] += share * step[j];
  }
}
