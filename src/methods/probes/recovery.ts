import { mean, pick, range } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import { deriveSeed, Random } from "../../base/random.js";
import { columnOf, type Matrix, pickRows, tabulate } from "../../linalg/matrix.js";
import { cleanCode, MOST_QUADRATIC_WIDTH, standardise, withProducts } from "./designs.js";
import { neuralProbe } from "./neural-probe.js";
import { type ProbeSplit, ridgeProbe } from "./ridge-probe.js";

export const PROBE_KINDS = ["linear", "quadratic", "neural"] as const;
export type ProbeKind = (typeof PROBE_KINDS)[number];

/** A code, and the rows on which to read something from it. */
export interface ProbedCode {
  code: Matrix;
  /** A seeded quarter of these chooses penalties and stops training. */
  training: Int32Array;
  test: Int32Array;
  /** Of each training row, where some have several. */
  patients?: Int32Array;
  /** Directions with under 1e-8 of this variance are dropped. For a residual, give the raw code's `totalVariance`. */
  totalVariance?: number;
}

/** For each probe, each target's R² on the test rows. It can be negative, and is NaN for a target that is constant. */
export type Recovery<Kind extends ProbeKind = ProbeKind> = Record<Kind, number[]>;

const MOST_NEURAL_WIDTH = 64;

/** Positions 0 … count − 1, those of a quarter of the patients for validation. */
export function splitForProbe(count: number, seed: number, patients: Int32Array = range(count)): ProbeSplit {
  if (count < 4) throw new Error(`A probe needs at least 4 training rows, not ${count}.`);
  const order = new Random(deriveSeed(seed, "probe")).shuffle(range(count));
  const distinct = [...new Set(pick(patients, order))];
  if (distinct.length < 4) return splitForProbe(count, seed);
  const held = new Set(distinct.slice(0, distinct.length >> 2));
  const isHeld = (position: number): boolean => held.has(patients[position]);
  return { fitting: order.filter((position) => !isHeld(position)), validation: order.filter(isHeld) };
}

/** Rows before `seen` are the training rows. Predictions are kept within their range, so one outlier cannot decide. */
function testScores(targets: Matrix, predicted: Matrix, seen: number): number[] {
  return Array.from({ length: targets.cols }, (_, j) => {
    const [truth, guess] = [columnOf(targets, j), columnOf(predicted, j)];
    let [low, high, error, spread] = [Infinity, -Infinity, 0, 0];
    for (const value of truth.subarray(0, seen)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    const centre = mean(truth.subarray(seen));
    for (let i = seen; i < truth.length; i++) {
      error += (truth[i] - Math.max(low, Math.min(high, guess[i]))) ** 2;
      spread += (truth[i] - centre) ** 2;
    }
    return spread > 1e-12 ? 1 - error / spread : Number.NaN;
  });
}

/**
 * How well each column of `targets` (a row for each of the code's) can be read from a code. The quadratic and neural
 * probes start from the linear one's predictions, and read the code's 24 and 64 leading principal components.
 */
export async function probeRecovery<Kind extends ProbeKind = ProbeKind>(
  problem: ProbedCode & { targets: Matrix; kinds?: readonly Kind[] },
  context: FitContext,
): Promise<Recovery<Kind>> {
  const { training, test, totalVariance, kinds = PROBE_KINDS } = problem;
  const rows = Int32Array.from([...training, ...test]);
  const seen = range(training.length);
  const split = splitForProbe(training.length, context.seed, problem.patients);
  const targets = standardise(pickRows(problem.targets, rows), seen);
  const code = await cleanCode(pickRows(problem.code, rows), seen, totalVariance);
  const linear = await ridgeProbe(code.columns, targets, split);
  const combine = (other: Matrix, sign: number): Matrix =>
    tabulate(
      rows.length,
      targets.cols,
      (i, j) => other.data[i * other.cols + j] + sign * linear.data[i * other.cols + j],
    );

  const predict = async (kind: ProbeKind): Promise<Matrix> => {
    if (kind === "linear") return linear;
    const components = await code.components(kind === "quadratic" ? MOST_QUADRATIC_WIDTH : MOST_NEURAL_WIDTH);
    if (components.cols === 0) return linear;
    const left = combine(targets, -1);
    if (kind === "neural") return combine(await neuralProbe(components, left, split, context), 1);
    return combine(await ridgeProbe(withProducts(components), left, split), 1);
  };
  const recovery = {} as Recovery;
  for (const kind of kinds) {
    context.check();
    recovery[kind] = testScores(targets, await predict(kind), training.length);
  }
  return recovery;
}
