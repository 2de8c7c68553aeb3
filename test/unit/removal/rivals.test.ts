import { describe, expect, test } from "vitest";
import { dot } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import * as twoview from "../../../src/index.js";
import { difference, stacked } from "../../../src/linalg/blocks.js";
import { symmetricEigen } from "../../../src/linalg/eigen.js";
import { pickRows, tabulate } from "../../../src/linalg/matrix.js";
import { centre } from "../../../src/linalg/moments.js";
import {
  distance,
  entry,
  gaussian,
  pairedViews,
  plainCovariance,
  sideBySide,
  times,
  toRows,
} from "../../support/matrices.js";

const { applyRemoval, UserError } = twoview;

const METHODS = {
  centring: twoview.fitCentring,
  projection: twoview.fitFeatureProjection,
  ols: twoview.fitOls,
  leace: twoview.fitLeace,
  "regularised leace": twoview.fitRegularisedLeace,
  "top cca": (raw, expert) => twoview.fitTopCca(raw, expert, { rank: 1 }),
  dcca: twoview.fitDcca,
  jive: (raw, expert) => twoview.fitJive(raw, expert, { jointRank: 1 }),
  ajive: twoview.fitAjive,
};
const NEED_EXPERT = ["ols", "dcca", "jive", "ajive"];

/** One factor in both views, two more in the raw view and one in the expert view, and a little noise in the raw view. */
function factorViews(rows, cols, seed = 1) {
  const random = new Random(seed);
  const [joint, own, other] = [1, 2, 1].map((count) => gaussian(random, rows, count));
  const shared = times(
    joint,
    tabulate(1, cols, () => 2 * random.normal()),
  );
  const individual = times(
    own,
    tabulate(2, cols, () => 2 * random.normal()),
  );
  const raw = tabulate(
    rows,
    cols,
    (i, j) => j + entry(shared, i, j) + entry(individual, i, j) + 0.05 * random.normal(),
  );
  return { raw, expert: times(sideBySide(joint, other), gaussian(random, 2, cols)), individual };
}

const largest = ({ data }) => Math.max(0, ...data.map(Math.abs));
const energy = ({ data }) => dot(data, data);
const residualOf = async (fit, raw, expert) => applyRemoval(await fit(raw, expert), raw, expert);

describe.each(Object.entries(METHODS))("the contract: %s", (name, fit) => {
  const { raw, expert } = factorViews(120, 6);

  test("rows give the same residual together, alone, as arrays and after a copy of the operator", async () => {
    const operator = await fit(raw, expert);
    const together = applyRemoval(operator, raw, expert);
    const alone = applyRemoval(structuredClone(operator), [toRows(raw)[7]], [toRows(expert)[7]]);
    expect(distance(alone, pickRows(together, [7]))).toBeLessThan(1e-12);
    expect(distance(together, centre(together))).toBeLessThan(1e-10);
    expect(await fit(raw, expert)).toEqual(operator);
    expect(largest(together)).toBeGreaterThan(1);
  });

  test("it weakens the views' covariance, unless it is the control", async () => {
    const share =
      energy(plainCovariance(await residualOf(fit, raw, expert), expert)) / energy(plainCovariance(raw, expert));
    if (name === "centring") expect(share).toBeCloseTo(1, 10);
    else expect(share).toBeLessThan(name === "projection" ? 1 : 0.1);
  });

  test("shifts, a common scale and constant columns change nothing", async () => {
    const moved = (view) =>
      tabulate(view.rows, view.cols + 1, (i, j) => (j < view.cols ? 1000 * entry(view, i, j) - 5 : 3));
    const residual = await residualOf(fit, moved(raw), moved(expert));
    const back = tabulate(raw.rows, raw.cols, (i, j) => entry(residual, i, j) / 1000);
    expect(distance(back, await residualOf(fit, raw, expert))).toBeLessThan(1e-5);
  });

  test("it needs the expert view of new cases only where it says so", async () => {
    const operator = await fit(raw, expert);
    if (NEED_EXPERT.includes(name)) expect(() => applyRemoval(operator, raw)).toThrow(/expert view of new cases/);
    else expect(applyRemoval(operator, raw)).toEqual(applyRemoval(operator, raw, expert));
  });

  test("awkward shapes give finite residuals", async () => {
    const one = pairedViews(new Random(2), 30, [0.8]);
    for (const views of [factorViews(10, 200), factorViews(20, 20), { raw, expert: raw }, one]) {
      const operator = await fit(views.raw, views.expert);
      // Only JIVE iterates, and an unfinished fit is refused.
      if (!operator.converged) expect(name).toBe("jive");
      else expect(applyRemoval(operator, views.raw, views.expert).data.every(Number.isFinite)).toBe(true);
    }
  });

  test("a constant expert view shares nothing", async () => {
    const fitting = fit(
      raw,
      tabulate(raw.rows, raw.cols, () => 1),
    );
    if (name.endsWith("jive")) await expect(fitting).rejects.toThrow(/expert view is constant/);
    else expect((await fitting).ranks.removed).toBe(0);
  });

  test("bad input is named", async () => {
    await expect(fit(raw, pickRows(expert, [0, 1, 2]))).rejects.toThrow(/120 rows and expert has 3/);
    await expect(fit([[1], [Number.NaN]], [[1], [2]])).rejects.toThrow(UserError);
    const operator = await fit(raw, expert);
    expect(() => applyRemoval(operator, [[1, 2]], [[1, 2]])).toThrow(/fitted on 6 raw columns/);
  });
});

describe("what defines each method", () => {
  const { raw, expert } = pairedViews(new Random(3), 400, [0.9, 0.5, 0.2], 6);

  test("exact LEACE leaves no covariance, in a wide view with repeated rows too", async () => {
    const wide = gaussian(new Random(4), 60, 300);
    const problems = [
      [raw, expert],
      [stacked(wide, wide), stacked(...[0, 1].map((seed) => gaussian(new Random(seed), 60, 2)))],
    ];
    for (const [x, z] of problems) {
      expect(largest(plainCovariance(x, z))).toBeGreaterThan(0.1);
      expect(largest(plainCovariance(await residualOf(twoview.fitLeace, x, z), z))).toBeLessThan(1e-8);
    }
  });

  test("OLS leaves only what its ridge spares", async () => {
    expect(largest(plainCovariance(await residualOf(twoview.fitOls, raw, expert), expert))).toBeLessThan(3 / 400);
  });

  test("top-q CCA at SCCR's count is SCCR, and at full rank is regularised LEACE", async () => {
    const sccr = await twoview.fitSccr(raw, expert);
    const top = async (rank) => applyRemoval(await twoview.fitTopCca(raw, expert, { rank }), raw);
    expect(sccr.removed).toBe(2);
    expect(distance(await top(2), twoview.applySccr(sccr, raw))).toBeLessThan(1e-10);
    expect(distance(await top(9), await residualOf(twoview.fitRegularisedLeace, raw, expert))).toBeLessThan(1e-10);
  });

  test("D-CCA's distinctive parts are uncorrelated with each other, but not with the other view", async () => {
    const [first, second] = [
      await residualOf(twoview.fitDcca, raw, expert),
      await residualOf(twoview.fitDcca, expert, raw),
    ];
    expect(largest(plainCovariance(first, second))).toBeLessThan(0.02);
    expect(largest(plainCovariance(first, expert))).toBeGreaterThan(0.15);
  });

  test("feature projection drops the coordinates in which the expert view varies, and needs shared ones", async () => {
    const padded = tabulate(400, 6, (i, j) => (j < 3 ? entry(expert, i, j) : 0));
    const expected = centre(tabulate(400, 6, (i, j) => (j < 3 ? 0 : entry(raw, i, j))));
    expect(distance(await residualOf(twoview.fitFeatureProjection, raw, padded), expected)).toBeLessThan(1e-10);
    await expect(twoview.fitFeatureProjection(raw, expert)).rejects.toThrow(/same coordinates/);
  });

  test.each([
    ["JIVE", (x, z) => twoview.fitJive(x, z, { jointRank: 1, individualRanks: [2, 1] })],
    ["AJIVE", (x, z) => twoview.fitAjive(x, z, { signalRanks: [3, 2] })],
  ])("%s finds a planted individual part in new rows", async (_, fit) => {
    const views = factorViews(1500, 40, 5);
    const [seen, unseen] = [0, 1].map((half) => Array.from({ length: 750 }, (_, i) => 750 * half + i));
    const operator = await fit(pickRows(views.raw, seen), pickRows(views.expert, seen));
    const found = applyRemoval(operator, pickRows(views.raw, unseen), pickRows(views.expert, unseen));
    const truth = pickRows(views.individual, unseen);
    expect(operator.ranks).toMatchObject({ removed: 1, individual: [2, 1] });
    expect(energy(difference(found, truth)) / energy(truth)).toBeLessThan(0.02);
    expect(symmetricEigen(plainCovariance(found)).values[2]).toBeLessThan(1e-9);
  });

  test("AJIVE finds nothing joint in unrelated views", async () => {
    const operator = await twoview.fitAjive(factorViews(300, 8, 6).raw, factorViews(300, 8, 7).raw, {
      signalRanks: [3, 3],
    });
    expect(operator.ranks.removed).toBe(0);
  });

  test("a JIVE fit that runs out of steps says so, and gives no residual", async () => {
    const operator = await twoview.fitJive(raw, expert, { jointRank: 1, individualRanks: [2, 1], maxIterations: 2 });
    expect(operator.converged).toBe(false);
    expect(() => applyRemoval(operator, raw, expert)).toThrow(/did not converge/);
  });

  test("impossible or missing ranks are refused", async () => {
    await expect(twoview.fitJive(raw, expert, { jointRank: 4 })).rejects.toThrow(/jointRank .* from 0 to 3/);
    await expect(twoview.fitAjive(raw, expert, { signalRanks: [7, 1] })).rejects.toThrow(/from 1 to 6/);
    await expect(twoview.fitTopCca(raw, expert, { rank: 1.5 })).rejects.toThrow(UserError);
    await expect(twoview.fitTopCca(raw, expert)).rejects.toThrow(UserError);
  });
});
