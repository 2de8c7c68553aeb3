import { describe, expect, test } from "vitest";
import { range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { applySccr, fitSccr, UserError } from "../../../src/index.js";
import { blockOf } from "../../../src/linalg/blocks.js";
import { columnOf, pickRows, tabulate, zeros } from "../../../src/linalg/matrix.js";
import { oasRidge, oasWeight, summariseCovariance } from "../../../src/methods/removal/ridge.js";
import { distance, entry, gaussian, pairedViews, plainCovariance, sideBySide, toRows } from "../../support/matrices.js";

describe("the ridge", () => {
  test("its cap keeps an exactly shared column's correlation near 1", async () => {
    const { raw, expert } = pairedViews(new Random(1), 4096, [1, 0.95, 0.3, 0.3]);
    const { spectrum, removed } = await fitSccr(raw, expert);
    expect(oasWeight(summariseCovariance(plainCovariance(raw), 4096))).toBeGreaterThan(0.5);
    expect(spectrum[0]).toBeGreaterThan(0.995);
    expect(distance(spectrum, [1, 0.95, 0.3, 0.3])).toBeLessThan(0.04);
    expect(removed).toBe(2);
  });

  test("it is the floor for one column, and the cap for a multiple of the identity", () => {
    expect(oasRidge({ trace: 4, squaredNorm: 16, width: 1, count: 10 })).toBe(4e-6);
    expect(oasRidge({ trace: 6, squaredNorm: 12, width: 3, count: 30 })).toBeCloseTo(0.2, 14);
  });
});

describe("awkward shapes", () => {
  test.each([
    [20, 20, 20],
    [10, 200, 4],
    [10, 4, 200],
    [10, 200, 200],
    [50, 6, 1],
    [50, 1, 6],
    [2, 3, 3],
    [9, 0, 2],
    [9, 2, 0],
  ])("%i rows of %i and %i columns give finite results within the rank", async (rows, rawColumns, expertColumns) => {
    const random = new Random(2);
    const raw = gaussian(random, rows, rawColumns);
    const operator = await fitSccr(raw, gaussian(random, rows, expertColumns), { tau: 1e-9 });
    expect(operator.spectrum).toHaveLength(Math.min(rows - 1, rawColumns, expertColumns));
    expect(operator.removed).toBe(operator.spectrum.length);
    expect(operator.spectrum.every((value) => value > 0 && value < 1)).toBe(true);
    expect(applySccr(operator, raw).data.every(Number.isFinite)).toBe(true);
  });

  test("an expert view equal to the raw view leaves nothing", async () => {
    const raw = gaussian(new Random(3), 200, 5);
    const operator = await fitSccr(raw, raw);
    expect(operator.removed).toBe(5);
    expect(distance(applySccr(operator, raw), zeros(200, 5))).toBeLessThan(1e-12);
  });

  test("copies of a column add no direction, however low the threshold", async () => {
    const { raw, expert } = pairedViews(new Random(4), 300, [0.9, 0.5, 0.5]);
    const copies = tabulate(300, 3, (i, j) => entry(raw, i, 0) * [1, 1, 1000][j]);
    const single = blockOf(raw, 300, 1);
    const operator = await fitSccr(copies, expert, { tau: 1e-9 });
    expect(operator.removed).toBe(1);
    expect(operator.spectrum[0]).toBeCloseTo((await fitSccr(single, expert)).spectrum[0], 2);
  });

  test.each([300, 5])("constant columns change nothing (%i rows)", async (rows) => {
    const { raw, expert } = pairedViews(new Random(5), rows, [0.9, 0.2], 8);
    const constant = tabulate(rows, 2, (_, j) => 0.1 * j);
    const padded = await fitSccr(sideBySide(constant, raw), sideBySide(expert, constant));
    const plain = await fitSccr(raw, expert);
    expect(padded.spectrum).toEqual(plain.spectrum);
    expect(
      distance(applySccr(padded, sideBySide(constant, raw)), sideBySide(zeros(rows, 2), applySccr(plain, raw))),
    ).toBeLessThan(1e-13);
    expect((await fitSccr(constant, expert)).removed).toBe(0);
  });

  test("a full one-hot set acts as the set without one level, up to the ridge", async () => {
    const random = new Random(6);
    const raw = tabulate(3000, 3, (i, j) => (i % 4 === j ? 3 - j : 0) + random.normal());
    const levels = (count: number) => tabulate(3000, count, (i, j) => Number(i % 4 === j));
    const [full, reduced] = [await fitSccr(raw, levels(4)), await fitSccr(raw, levels(3))];
    expect([full.removed, reduced.removed]).toEqual([2, 2]);
    expect(distance(full.spectrum, reduced.spectrum)).toBeLessThan(0.002);
    expect(distance(applySccr(full, raw), applySccr(reduced, raw))).toBeLessThan(0.01);
  });
});

describe("the operator", async () => {
  const { raw, expert } = pairedViews(new Random(7), 101, [0.95, 0.8, 0], 7);
  const operator = await fitSccr(raw, expert);
  const together = applySccr(operator, raw);

  test("treats rows alike together, one by one, shuffled and after copying", () => {
    const order = new Random(1).shuffle(range(raw.rows));
    expect(toRows(raw).map((row) => [...applySccr(operator, [row]).data])).toEqual(toRows(together));
    expect(applySccr(operator, pickRows(raw, order))).toEqual(pickRows(together, order));
    expect(applySccr(structuredClone(operator), raw)).toEqual(together);
    expect(applySccr(operator, [])).toEqual(zeros(0, 7));
  });

  test("has the same signs whatever the order of rows and the signs of the expert view", async () => {
    const order = new Random(2).shuffle(range(raw.rows));
    const negated = { ...expert, data: expert.data.map((value) => -value) };
    const other = await fitSccr(toRows(pickRows(raw, order)), toRows(pickRows(negated, order)));
    expect(distance(other.loadings, operator.loadings)).toBeLessThan(1e-10);
    expect(distance(other.weights, operator.weights)).toBeLessThan(1e-10);
    expect([0, 1].map((k) => columnOf(operator.loadings, k)[k] > 0.5)).toEqual([true, true]);
  });

  test("is frozen, and leaves its input alone", async () => {
    const copy = structuredClone({ raw, expert });
    applySccr(await fitSccr(copy.raw, copy.expert), copy.raw);
    expect(copy).toEqual({ raw, expert });
    expect(Object.isFrozen(operator)).toBe(true);
  });

  test("names both widths when rows do not fit", () => {
    expect(() => applySccr(operator, [[1, 2]])).toThrow("fitted on 7 raw columns, but these rows have 2");
  });
});

const good = [[1], [2], [4]];
test.each([
  [[[1], [Number.NaN], [3]], good, {}, "raw[1][0] is NaN"],
  [good, [[1], [2], [Number.NEGATIVE_INFINITY]], {}, "expert[2][0] is -Infinity"],
  [[[1], [null], [3]], good, {}, "raw[1][0] is null"],
  [[[1], ["2"], [3]], good, {}, 'raw[1][0] is the text "2"'],
  [[[1], [1e200], [3]], good, {}, "Rescale"],
  [[[1], [2, 3], [3]], good, {}, "raw[1] has 2 values, but raw[0] has 1"],
  [good, [1, 2, 3], {}, "expert[0] is not an array"],
  [{ rows: 3, cols: 2, data: new Float64Array(5) }, good, {}, "rows × cols numbers"],
  [undefined, good, {}, "raw must be an array of rows"],
  [[[1], [2]], good, {}, "raw has 2 rows and expert has 3"],
  [[[1]], [[1]], {}, "at least 2 rows"],
  [good, good, { tau: 0 }, "above 0 and at most 1"],
  [good, good, { tau: 40 }, "not 40"],
  [good, good, { tau: Number.NaN }, "not NaN"],
])("bad input %# is refused with its cause", async (raw, expert, options, message) => {
  const fit = fitSccr(raw as never, expert as never, options);
  await expect(fit).rejects.toThrow(UserError);
  await expect(fit).rejects.toThrow(message);
});
