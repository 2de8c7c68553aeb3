import { expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { applyRemoval, fitAjive, fitJive, fitLeace } from "../../src/index.js";
import { symmetricEigen } from "../../src/linalg/eigen.js";
import { tabulate } from "../../src/linalg/matrix.js";
import { randomDirectionBound, wedinBound } from "../../src/methods/removal/rivals/ajive-bounds.js";
import { context, distance, entry, gaussian, plainCovariance, sideBySide, times, toRows } from "../support/matrices.js";
import { runPython } from "./python.js";

const random = new Random(1);

function problem(rows, widths, joint, individual, noise = 0.5) {
  const shared = gaussian(random, rows, joint);
  const ranks = individual.map((rank) => joint + rank);
  const [raw, expert] = widths.map((cols, k) => {
    const signal = times(sideBySide(shared, gaussian(random, rows, individual[k])), gaussian(random, ranks[k], cols));
    return tabulate(rows, cols, (i, j) => j + entry(signal, i, j) + noise * random.normal());
  });
  const name = `${rows} × (${widths}) with joint rank ${joint}`;
  return { name, raw, expert, joint, individual, ranks, fresh: gaussian(random, 5, widths[0]) };
}

const PROBLEMS = [
  problem(200, [20, 12], 2, [3, 1]),
  problem(300, [10, 25], 1, [2, 2], 1),
  problem(150, [15, 10], 0, [3, 2]),
  problem(40, [120, 9], 1, [2, 1]),
];
const SEPARABLE = PROBLEMS[0];
const references = runPython("rivals.py", [
  ...PROBLEMS.flatMap(({ raw, expert, fresh, ranks }) => [
    ["leace", toRows(raw), toRows(expert), toRows(fresh)],
    ["ajive", toRows(raw), toRows(expert), ranks],
  ]),
  ["jive", toRows(SEPARABLE.raw), toRows(SEPARABLE.expert), [SEPARABLE.joint, ...SEPARABLE.individual]],
]);
const cases = PROBLEMS.map((views, i) => ({ ...views, leace: references[2 * i], ajive: references[2 * i + 1] }));

test.each(cases)("LEACE erases new rows as concept-erasure does: $name", async ({ raw, expert, fresh, leace }) => {
  expect(distance(applyRemoval(await fitLeace(raw, expert), fresh), leace)).toBeLessThan(1e-6);
});

test.each(cases)(
  "AJIVE has mvlearn's ranks, bounds and individual part: $name",
  async ({ raw, expert, ranks, joint, ajive }) => {
    const operator = await fitAjive(raw, expert, { signalRanks: ranks });
    expect(ajive.joint).toBe(joint);
    expect(operator.ranks).toEqual({ removed: ajive.joint, signal: ranks, individual: ajive.individual });
    expect(distance(applyRemoval(operator, raw, expert), ajive.residual)).toBeLessThan(1e-8);

    const signals = [raw, expert].map((view, k) => {
      const variances = symmetricEigen(plainCovariance(view)).values.slice(0, view.rows - 1);
      return { singularValues: variances.map(Math.sqrt), width: view.cols, rank: ranks[k] };
    });
    // Both sides take a percentile of 200 random draws.
    expect(Math.abs(randomDirectionBound(raw.rows, ranks, context) - ajive.bounds[0])).toBeLessThan(0.04);
    expect((2 - wedinBound(raw.rows, signals, context)) / (2 - ajive.bounds[1])).toBeCloseTo(1, 1);
  },
);

test("JIVE from moments ends where the same steps on the rows do", async () => {
  const { raw, expert, joint, individual } = SEPARABLE;
  const operator = await fitJive(raw, expert, { jointRank: joint, individualRanks: individual });
  expect(distance(applyRemoval(operator, raw, expert), references.at(-1))).toBeLessThan(1e-4);
});
