import { describe, expect, test } from "vitest";
import { mean, range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { applySccr, fitSccr } from "../../../src/index.js";
import { blockOf } from "../../../src/linalg/blocks.js";
import { featuresToMatrix, matrixToFeatures } from "../../../src/linalg/convert.js";
import { symmetricEigen } from "../../../src/linalg/eigen.js";
import { featureValues } from "../../../src/linalg/features.js";
import { type Matrix, pickRows, tabulate } from "../../../src/linalg/matrix.js";
import { centre } from "../../../src/linalg/moments.js";
import { analyseViews } from "../../../src/methods/removal/audit-operator.js";
import { LARGEST_SIDE } from "../../../src/methods/removal/coordinates.js";
import { residualFeatures } from "../../../src/methods/removal/operator.js";
import {
  context,
  distance,
  entry,
  gaussian,
  pairedViews,
  plainCovariance,
  sideBySide,
  times,
  withSparseColumns,
} from "../../support/matrices.js";

const analyse = (raw: Matrix, expert: Matrix, patients = range(raw.rows), seed = 1) =>
  analyseViews(matrixToFeatures(raw), matrixToFeatures(expert), patients, { ...context, seed });

/** Views driven by one strong factor, with many zeros and values that float32 holds exactly. */
function factorViews(seed: number, rows: number, rawColumns: number, expertColumns: number) {
  const random = new Random(seed);
  const factor = gaussian(random, rows, 1).data;
  const view = (cols: number) =>
    tabulate(rows, cols, (i, j) => Math.fround(Math.max(0, (j % 2 ? 0 : 3 * factor[i]) + random.normal())));
  return { raw: view(rawColumns), expert: view(expertColumns) };
}

describe("above the chance level", () => {
  test.each([
    [400, 12, 3],
    [400, 3, 12],
    [30, 90, 1],
    [30, 1, 90],
  ])("%i rows of %i and %i columns give fitSccr's operator", async (rows, rawColumns, expertColumns) => {
    const views = factorViews(1, rows, rawColumns, expertColumns);
    const raw = sideBySide(
      tabulate(rows, 2, (_, j) => j),
      views.raw,
    );
    const tau = (await fitSccr(raw, views.expert)).spectrum[0] - 1e-4;
    const expected = await fitSccr(raw, views.expert, { tau });
    for (const step of [1, 2, 1000]) {
      const features = withSparseColumns(matrixToFeatures(raw), step);
      const expert = withSparseColumns(matrixToFeatures(views.expert), step);
      const { operator, summary } = await (await analyseViews(features, expert, range(rows), context)).at(tau);
      expect(summary).toMatchObject({ tau, removed: 1, reduced: null });
      expect(distance(summary.spectrum, expected.spectrum)).toBeLessThan(1e-6);
      const residual = residualFeatures(operator, features);
      expect(residual.columns).toBe(features.columns);
      expect(distance(centre(featuresToMatrix(residual)), applySccr(expected, raw))).toBeLessThan(1e-4);
    }
  });

  test.each([
    [0, 3],
    [3, 0],
    [0, 0],
  ])("views of %i and %i columns remove nothing", async (rawColumns, expertColumns) => {
    const { raw, expert } = factorViews(2, 40, rawColumns, expertColumns);
    const { operator, summary } = await (await analyse(raw, expert)).at(0.4);
    expect(summary).toEqual({ tau: 0.4, removed: 0, spectrum: [], chanceLevel: 0, reduced: null });
    const features = matrixToFeatures(raw);
    expect(residualFeatures(operator, features)).toBe(features);
  });
});

describe("the chance level", () => {
  const REPEATS = 150;

  /** How often unrelated views exceed their chance level, which should be 5% of the time. */
  async function exceedances(sizeOf: (random: Random) => number, withinPatient: number, ignorePatients = false) {
    const random = new Random(3);
    const exceeded: number[] = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const patients = Int32Array.from([...range(70)].flatMap((patient) => Array(sizeOf(random)).fill(patient)));
      random.shuffle(patients);
      const view = (cols: number) => {
        const shared = pickRows(gaussian(random, 70, cols), patients);
        return { ...shared, data: shared.data.map((value) => value + withinPatient * random.normal()) };
      };
      const ids = ignorePatients ? range(patients.length) : patients;
      const { summary } = await (await analyse(view(5), view(2), ids, repeat)).at(1);
      exceeded.push(Number(summary.spectrum[0] > summary.chanceLevel));
    }
    return mean(exceeded);
  }

  test.each([
    ["one row each", () => 1, 0],
    ["five near-identical rows each", () => 5, 0.01],
    [
      "very unequal numbers of near-identical rows",
      (random: Random) => Math.ceil(Math.exp(3 * random.uniform() ** 2)),
      0.01,
    ],
    ["unequal numbers of loosely related rows", (random: Random) => 1 + random.integer(8), 2],
  ])("is exceeded about one time in twenty with %s", async (_, sizeOf, withinPatient) => {
    const share = await exceedances(sizeOf, withinPatient);
    expect(share).toBeGreaterThan(0.005);
    expect(share).toBeLessThan(0.11);
  });

  test("would be far too low if rows were permuted in place of patients", async () => {
    expect(await exceedances(() => 5, 0.01, true)).toBeGreaterThan(0.9);
  });

  test("is not raised by a real association that goes with the number of rows", async () => {
    const random = new Random(4);
    const patients = Int32Array.from([...range(600)].flatMap((patient) => Array(1 + (patient % 4)).fill(patient)));
    const view = () => tabulate(patients.length, 2, (i) => (patients[i] % 4) + 0.3 * random.normal());
    const { summary } = await (await analyse(view(), view(), patients)).at(0.4);
    expect(summary.chanceLevel).toBeLessThan(0.15);
    expect(summary).toMatchObject({ removed: 1, reduced: null });
  });
});

describe("below the chance level", () => {
  test("unrelated 60 × 30 views lose many directions to fitSccr, and hardly ever one here", async () => {
    const random = new Random(5);
    let removed = 0;
    for (let repeat = 0; repeat < 20; repeat++) {
      const [raw, expert] = [gaussian(random, 60, 30), gaussian(random, 60, 30)];
      const { summary } = await (await analyse(raw, expert)).at(0.4);
      expect((await fitSccr(raw, expert)).removed).toBeGreaterThan(5);
      expect(summary.chanceLevel).toBeGreaterThan(0.6);
      expect(summary.reduced?.chanceLevel).toBeLessThan(0.4);
      removed += summary.removed;
    }
    expect(removed).toBeLessThanOrEqual(3);
  });

  test.each([
    [100, 60, 3],
    [100, 3, 60],
    [90, 300, 3],
  ])("%i rows of %i and %i columns give fitSccr on the leading components", async (rows, rawColumns, expertColumns) => {
    const { raw, expert } = factorViews(6, rows, rawColumns, expertColumns);
    const { operator, summary } = await (await analyse(raw, expert)).at(0.4);
    const { rawComponents = 0, expertComponents = 0 } = summary.reduced ?? {};
    expect(Math.min(rawComponents, expertComponents)).toBe(3);
    expect(Math.max(rawComponents, expertComponents)).toBeGreaterThan(3);
    const axes = (view: Matrix, count: number) =>
      blockOf(symmetricEigen(plainCovariance(view)).vectors, view.cols, count);
    const rawAxes = axes(raw, rawComponents);
    const expected = await fitSccr(times(raw, rawAxes), times(expert, axes(expert, expertComponents)));
    expect(operator.removed).toBe(1);
    expect(distance(summary.spectrum, expected.spectrum)).toBeLessThan(1e-5);
    expect(distance(times(applySccr(operator, raw), rawAxes), applySccr(expected, times(raw, rawAxes)))).toBeLessThan(
      1e-3,
    );
  });

  test("a real shared factor is still removed from new rows of a large view", async () => {
    const { raw, expert } = factorViews(7, 900, 200, 2);
    const [fitted, held] = [range(300), range(900).slice(300)];
    const { operator, summary } = await (await analyse(pickRows(raw, fitted), pickRows(expert, fitted))).at(0.4);
    const shared = (view: Matrix) => entry(plainCovariance(view, pickRows(expert, held)), 0, 0);
    expect(summary.reduced?.rawComponents).toBeGreaterThan(10);
    expect(Math.abs(shared(applySccr(operator, pickRows(raw, held))))).toBeLessThan(0.05 * shared(pickRows(raw, held)));
  });

  test("where even one component is too many, nothing is removed", async () => {
    const { raw, expert } = pairedViews(new Random(8), 12, [1, 1], 5);
    const { summary } = await (await analyse(raw, expert)).at(0.2);
    expect(summary).toMatchObject({
      removed: 0,
      spectrum: [],
      reduced: { rawComponents: 0, expertComponents: 0, chanceLevel: 0 },
    });
  });

  test("a sweep gives what single fits give, with more components as the threshold rises", async () => {
    const { raw, expert } = factorViews(9, 200, 150, 3);
    const analysis = await analyse(raw, expert);
    const components = [];
    for (const tau of [0.95, 0.5, 0.3, 0.2]) {
      const swept = await analysis.at(tau);
      expect(swept).toEqual(await (await analyse(raw, expert)).at(tau));
      components.push(swept.summary.reduced?.rawComponents ?? 150);
    }
    expect(components[0]).toBe(150);
    expect(components.every((count, i) => i === 0 || count < components[i - 1])).toBe(true);
  });
});

test("a cancelled analysis stops, and the next one works", async () => {
  const { raw, expert } = factorViews(10, 100, 8, 2);
  let calls = 0;
  const check = () => {
    if (++calls === 20) throw new Error("cancelled");
  };
  await expect(
    analyseViews(matrixToFeatures(raw), matrixToFeatures(expert), range(100), { seed: 1, check }),
  ).rejects.toThrow("cancelled");
  expect((await (await analyse(raw, expert)).at(0.6)).summary.removed).toBe(1);
});

test("a view too large both ways is analysed on its leading components", async () => {
  const size = LARGEST_SIDE + 10;
  const common = range(size).filter((i) => i % 3 === 0);
  const columns = Array.from(range(size), (j) => {
    const rows = j < 2 ? common : Int32Array.of(j);
    return { rows, values: new Float32Array(rows.length).fill(1) };
  });
  const raw = { rows: size, columns };
  const expert = { rows: size, columns: columns.slice(0, 1) };
  const { operator, summary } = await (await analyseViews(raw, expert, range(size), context)).at(0.6);
  expect(summary).toMatchObject({ removed: 1, reduced: { rawComponents: 512, expertComponents: 1 } });
  const residual = featureValues(residualFeatures(operator, raw), 1);
  expect(distance(residual, new Float64Array(size).fill(common.length / size))).toBeLessThan(1e-3);
});
