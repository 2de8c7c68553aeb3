import { describe, expect, test } from "vitest";
import { project } from "../../../src/audit/conditional/projection.js";
import { conditionalTest } from "../../../src/audit/conditional/statistic.js";
import { tiltRisks } from "../../../src/audit/planted.js";
import { reachVerdict } from "../../../src/audit/verdict.js";
import { mean, range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { sigmoid } from "../../../src/stats/logistic.js";
import { normalTail } from "../../../src/stats/normal.js";

const normals = (random, length) => Float32Array.from({ length }, () => random.normal());

test("the normal tail matches its tabulated values", () => {
  for (const [z, tail] of [
    [0, 0.5],
    [-1, 0.8413447460685],
    [1.959963984540054, 0.025],
    [3, 1.34989803163e-3],
    [8, 6.220960574272e-16],
  ]) {
    expect(normalTail(z) / tail).toBeCloseTo(1, 9);
  }
});

describe("the statistic", () => {
  function statistic(seed, { effect = 0, distilsCurve = true }) {
    const random = new Random(seed);
    const [expert, raw] = [normals(random, 400), normals(random, 400)];
    const curve = expert.map((value) => value * value - 1);
    const targets = expert.map((value, i) => Number(random.uniform() < sigmoid(value + curve[i] + effect * raw[i])));
    const combined = expert.map((value, i) => value + curve[i] + 0.3 * raw[i]);
    const distilled = { linear: expert, nonlinear: distilsCurve ? [curve] : [] };
    const terms = project({ targets, expert, combined, distilled, groups: [] });
    return conditionalTest(
      range(400),
      [{ train: range(0), test: range(400) }],
      [{ ...terms, beyondAll: terms.beyondLinear }],
    ).statistic;
  }
  const draws = (options) => Float64Array.from(range(300), (seed) => statistic(seed, options));

  test("is standard normal under a null whose curve was distilled", () => {
    const values = draws({});
    expect(Math.abs(mean(values))).toBeLessThan(0.15);
    expect(Math.abs(Math.sqrt(mean(values.map((value) => value * value))) - 1)).toBeLessThan(0.12);
  });

  test("is large with a real effect, and falsely so without distillation", () => {
    expect(mean(draws({ effect: 0.6 }))).toBeGreaterThan(4);
    expect(mean(draws({ distilsCurve: false }))).toBeGreaterThan(4);
  });

  test("counts a patient's rows once, and deflates for folds and for reuse", () => {
    const products = Float64Array.from(normals(new Random(1), 100), (value) => value + 0.3);
    const terms = (beyondAll) => ({ products, beyondLinear: 1, beyondAll });
    const folds = [range(100), range(100).map((row) => row + 100)].map((rows) => ({ train: range(0), test: rows }));
    const once = conditionalTest(range(100), [folds[0]], [terms(1)]).statistic;
    const repeated = range(200).map((row) => row % 100);
    expect(conditionalTest(repeated, folds, [terms(1), terms(1)]).statistic).toBeCloseTo(once / Math.SQRT2, 10);
    for (const [share, guard] of [
      [0.2, 1.5],
      [0.5, 2.5],
      [0.6, 3.25],
      [0.65, 8.125],
      [0.9, 13],
    ]) {
      const { statistic } = conditionalTest(repeated, folds, [terms(1 - share), terms(1 - share)]);
      expect(statistic).toBeCloseTo(once / Math.sqrt(2 * guard), 10);
    }
  });
});

test("a planted effect is worth what was asked, and keeps the prevalence", () => {
  const random = new Random(2);
  const risks = Float64Array.from(normals(random, 100_000), (value) => sigmoid(value - 2));
  const tilted = tiltRisks(risks, normals(random, risks.length), 0.02);
  const saved = tilted.map((p, i) => Math.log(random.uniform() < p ? p / risks[i] : (1 - p) / (1 - risks[i])));
  expect(mean(saved)).toBeCloseTo(0.02, 2.5);
  expect(mean(tilted)).toBeCloseTo(mean(risks), 3);
});

test.each([
  [true, 0, [0.03, 0.02, 0.04], [], "adds-signal", "signal"],
  [true, 0, [0.004, 0.001, 0.007], [], "adds-signal", "small-signal"],
  [true, 0, [-0.001, -0.004, 0.002], [], "inconclusive", "no-gain"],
  [false, 0.6, [0.03, 0.02, 0.04], [], "inconclusive", "same-information"],
  [false, 0, [0.01, -0.02, 0.04], [], "inconclusive", "too-few-patients"],
  [false, 0, [0, -0.002, 0.002], [true, false, true, true, true], "expert-sufficient", "sufficient"],
  [false, 0, [0, -0.002, 0.002], [true, true, false, true, false], "inconclusive", "low-power"],
])(
  "rejects: %s, reuse %s, gain %j, planted %j: %s (%s)",
  async (rejects, reuseShare, gain, planted, answer, reason) => {
    const asked = [];
    const verdict = await reachVerdict({
      test: { rejects, reuseShare, p: rejects ? 0.001 : 0.4, statistic: 0 },
      gain: { estimate: gain[0], low: gain[1], high: gain[2] },
      margin: { nats: 0.01, share: 0.02 },
      givenSite: false,
      findsPlanted: async (attempt) => planted[asked.push(attempt) - 1],
    });
    expect(verdict).toMatchObject({ answer, reason });
    expect(asked).toHaveLength(planted.length);
  },
);
