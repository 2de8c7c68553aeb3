import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../src/base/random.js";
import { applySccr, fitSccr, type SccrOperator } from "../../../src/index.js";
import { addToDiagonal, blockOf, scaleColumns } from "../../../src/linalg/blocks.js";
import { symmetricEigen, symmetricEigenvalues } from "../../../src/linalg/eigen.js";
import { type Matrix, tabulate } from "../../../src/linalg/matrix.js";
import { oasRidge, summariseCovariance } from "../../../src/methods/removal/ridge.js";
import {
  distance,
  entry,
  flipped,
  gaussian,
  identity,
  pairedViews,
  plainCovariance,
  times,
} from "../../support/matrices.js";

const runs = { seed: 1, numRuns: 40 };

/** Correlated, mixed views of any shape: tall or wide, with either view the wider. */
const problems = fc
  .record({
    seed: fc.nat(),
    rows: fc.integer({ min: 8, max: 60 }),
    rawColumns: fc.integer({ min: 1, max: 30 }),
    expertColumns: fc.integer({ min: 1, max: 20 }),
    tau: fc.integer({ min: 20, max: 90 }).map((percent) => percent / 100),
  })
  .map(({ seed, rows, rawColumns, expertColumns, tau }) => {
    const random = new Random(seed);
    const shared = gaussian(random, rows, 3);
    const view = (cols: number) => {
      const signal = times(shared, gaussian(random, 3, cols));
      return tabulate(rows, cols, (i, j) => 5 + entry(signal, i, j) + random.normal());
    };
    return { raw: view(rawColumns), expert: view(expertColumns), tau };
  });

/** (S + λI) to a power, by eigendecomposition: the symmetric route, which shares no step with Cholesky's. */
function ridgedPower(view: Matrix, power: number): Matrix {
  const covariance = plainCovariance(view);
  const { values, vectors } = symmetricEigen(
    addToDiagonal(covariance, oasRidge(summariseCovariance(covariance, view.rows))),
  );
  return times(
    scaleColumns(
      vectors,
      values.map((value) => value ** power),
    ),
    flipped(vectors),
  );
}

/** The cross-covariance of `view` and `expert`, whitened as the original views were. */
const whitenedCross = (view: Matrix, raw: Matrix, expert: Matrix) =>
  times(times(ridgedPower(raw, -0.5), plainCovariance(view, expert)), ridgedPower(expert, -0.5));

const squaredSingularValues = (m: Matrix) => symmetricEigenvalues(times(flipped(m), m));
const removedPart = (operator: SccrOperator) => times(operator.loadings, flipped(operator.weights));

test("exactly the correlations under the threshold remain", async () => {
  let partlyRemoved = 0;
  const property = fc.asyncProperty(problems, async ({ raw, expert, tau }) => {
    const operator = await fitSccr(raw, expert, { tau });
    const squares = (values: Float64Array) => Array.from({ length: expert.cols }, (_, k) => (values[k] ?? 0) ** 2);
    const before = squaredSingularValues(whitenedCross(raw, raw, expert));
    const after = squaredSingularValues(whitenedCross(applySccr(operator, raw), raw, expert));
    expect(distance(before, squares(operator.spectrum))).toBeLessThan(1e-8);
    expect(distance(after, squares(operator.spectrum.filter((value) => value < tau)))).toBeLessThan(1e-8);
    if (before[0] >= tau ** 2 && after[0] > 0.01) partlyRemoved++;
  });
  await fc.assert(property, runs);
  expect(partlyRemoved).toBeGreaterThan(10);
});

test("Cholesky and symmetric whitening give one operator", async () => {
  let nontrivial = 0;
  const property = fc.asyncProperty(problems, async ({ raw, expert, tau }) => {
    const m = whitenedCross(raw, raw, expert);
    const { values, vectors } = symmetricEigen(times(m, flipped(m)));
    const basis = blockOf(vectors, raw.cols, values.filter((value) => value >= tau ** 2).length);
    const symmetric = times(times(ridgedPower(raw, 0.5), times(basis, flipped(basis))), ridgedPower(raw, -0.5));
    const operator = await fitSccr(raw, expert, { tau });
    expect(distance(removedPart(operator), symmetric)).toBeLessThan(1e-7);
    // The control: skipping the whitening gives another operator.
    if (distance(times(basis, flipped(basis)), symmetric) > 0.05) nontrivial++;
  });
  await fc.assert(property, runs);
  expect(nontrivial).toBeGreaterThan(10);
});

test("removal is a projection, and commutes with a rotation, a shift and a change of unit", async () => {
  const property = fc.asyncProperty(problems, async ({ raw, expert, tau }) => {
    const operator = await fitSccr(raw, expert, { tau });
    expect(distance(times(flipped(operator.weights), operator.loadings), identity(operator.removed))).toBeLessThan(
      1e-8,
    );
    const rotation = symmetricEigen(plainCovariance(gaussian(new Random(1), 50, raw.cols))).vectors;
    const rotated = times(raw, rotation);
    const moved = { ...rotated, data: rotated.data.map((value) => 1000 * value - 7) };
    const residual = applySccr(await fitSccr(moved, expert, { tau }), moved).data.map((value) => value / 1000);
    expect(distance(residual, times(applySccr(operator, raw), rotation))).toBeLessThan(1e-7);
  });
  await fc.assert(property, runs);
});

test("the rank is stable under small perturbations, unless a correlation sits at the threshold", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = new Random(seed);
    const { raw, expert } = pairedViews(random, 500, [0.95, 0.8, 0.1, 0], 6);
    const noise = gaussian(random, 500, 6).data;
    const shaken = (size: number) => ({ ...raw, data: raw.data.map((value, i) => value + size * noise[i]) });
    const operator = await fitSccr(raw, expert);
    for (const size of [1e-2, 1e-4]) {
      const perturbed = await fitSccr(shaken(size), expert);
      expect([operator.removed, perturbed.removed]).toEqual([2, 2]);
      expect(distance(perturbed.spectrum, operator.spectrum)).toBeLessThan(size);
      expect(distance(removedPart(perturbed), removedPart(operator))).toBeLessThan(size);
    }
    const tau = operator.spectrum[1];
    const ranks = [
      (await fitSccr(shaken(1e-6), expert, { tau })).removed,
      (await fitSccr(shaken(-1e-6), expert, { tau })).removed,
    ];
    expect(ranks.sort()).toEqual([1, 2]);
  });
  await fc.assert(property, { ...runs, numRuns: 20 });
});

test("the operator converges to the population's at the rate 1 / √n", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = new Random(seed);
    // Raw is the factors times a mixing matrix, so the population's operator is oblique.
    const mixing = tabulate(4, 4, (i, j) => Number(i === j) + (i === 0 && j === 2 ? 0.5 : 0));
    const population = tabulate(4, 4, (i, j) => (j < 2 ? entry(mixing, j, i) : 0));
    const meanError = async (rows: number) => {
      let total = 0;
      for (let repeat = 0; repeat < 6; repeat++) {
        const { raw, expert } = pairedViews(random, rows, [1, 0.9, 0.1, 0.1]);
        total += distance(removedPart(await fitSccr(times(raw, mixing), expert)), population) / 6;
      }
      return total;
    };
    const [small, large] = [await meanError(200), await meanError(12_800)];
    expect(small / large).toBeGreaterThan(4);
    expect(small / large).toBeLessThan(20);
    expect(large).toBeLessThan(0.02);
  });
  await fc.assert(property, { ...runs, numRuns: 4 });
});
