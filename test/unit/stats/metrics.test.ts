import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { tabulate } from "../../../src/linalg/matrix.js";
import { percentileInterval, resamplePatients } from "../../../src/stats/bootstrap.js";
import { calibrator } from "../../../src/stats/calibration.js";
import { fitLogistic, logit } from "../../../src/stats/logistic.js";
import { logLoss } from "../../../src/stats/losses.js";
import { clusteredProportion } from "../../../src/stats/proportion.js";
import { accumulateWeights, auroc, discriminate, rankRows } from "../../../src/stats/ranking.js";
import { context } from "../../support/matrices.js";
import { simulateRisks, twoColumns } from "../../support/predictions.js";

const repeated = (weights: Int32Array) => [...weights].flatMap((weight, i) => Array<number>(weight).fill(i));

test("weighted areas equal their definitions on repeated rows, ties included", () => {
  const rows = fc.array(fc.record({ score: fc.nat(5), label: fc.nat(1), weight: fc.nat(3) }), { maxLength: 30 });
  const property = fc.property(rows, (cases) => {
    const weights = Int32Array.from(cases, ({ weight }) => weight);
    const ranking = rankRows(
      cases.map(({ score }) => score),
      cases.map(({ label }) => label),
      1,
      range(cases.length),
    );
    const above = new Int32Array(cases.length + 1);
    accumulateWeights(ranking, weights, above);
    const found = discriminate(ranking, above);
    const sample = repeated(weights).map((i) => cases[i]);
    const [others, events] = [0, 1].map((label) => sample.filter((row) => row.label === label));
    if (others.length === 0 || events.length === 0) {
      expect([found.auroc, found.averagePrecision]).toEqual([Number.NaN, Number.NaN]);
      return;
    }
    const average = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
    const wins = events.flatMap((event) => others.map((other) => (Math.sign(event.score - other.score) + 1) / 2));
    const precisions = events.map(({ score }) =>
      average(sample.filter((row) => row.score >= score).map((row) => row.label)),
    );
    expect(found.auroc).toBeCloseTo(average(wins), 12);
    expect(found.averagePrecision).toBeCloseTo(average(precisions), 12);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("AUROC is exact on 150,000 rows, whose pairs overflow 32 bits", () => {
  const scores = range(150_000);
  const odd = scores.map((i) => i % 2);
  expect(auroc(scores, odd)).toBe(75_001 / 150_000);
  expect(
    auroc(
      scores,
      scores.map((i) => Number(i >= 75_000)),
    ),
  ).toBe(1);
  expect(auroc(new Float64Array(150_000), odd)).toBe(0.5);
});

test("scores that run the wrong way are not flipped", () => {
  expect(auroc([4, 3, 2, 1], [0, 1, 0, 1])).toBe(0.25);
});

test("log loss is in nats, and finite for a certain mistake", () => {
  expect(logLoss(twoColumns([0.5, 0.25]), [1, 0])).toBeCloseTo((Math.LN2 + Math.log(4 / 3)) / 2, 14);
  expect(logLoss(twoColumns([0]), [1])).toBeCloseTo(52 * Math.LN2, 12);
});

test.each([
  ["40 rows", 40, (risk: number) => risk],
  ["1,500 rows", 1500, (risk: number) => risk],
  ["risks rounded to 0, 0.1 … 1", 400, (risk: number) => Math.round(10 * risk) / 10],
  ["risks a thousand times too low", 400, (risk: number) => risk / 1000],
  ["risks that barely vary", 400, (risk: number) => 0.3 + risk / 1000],
  ["risks that run the wrong way", 400, (risk: number) => 1 - risk],
])("calibration on resamples agrees with full refits for %s", (_, rows, distort) => {
  const { labels, noisy } = simulateRisks(new Random(1), rows);
  const risks = noisy.map(distort);
  const ranking = rankRows(risks, labels, 1, range(rows));
  const calibrate = calibrator(ranking);
  const above = new Int32Array(rows + 1);
  const quick: number[][] = [[], []];
  const refitted: number[][] = [[], []];
  resamplePatients(rows, 100, context, (weights) => {
    accumulateWeights(ranking, weights, above);
    const { intercept, slope } = calibrate(above, discriminate(ranking, above));
    if (!Number.isFinite(slope)) return;
    const sample = repeated(weights);
    const logits = Float64Array.from(sample, (i) => logit(risks[i]));
    const fit = (cols: number, offset: Float64Array) => {
      const design = tabulate(sample.length, cols, (i, j) => (j === 0 ? 1 : logits[i] - logits[0]));
      return fitLogistic({ design, targets: sample.map((i) => labels[i]), offset, precision: 0 }).coefficients[
        cols - 1
      ];
    };
    quick[0].push(intercept);
    quick[1].push(slope);
    refitted[0].push(fit(1, logits));
    refitted[1].push(fit(2, new Float64Array(sample.length)));
  });
  for (const k of [0, 1]) {
    const [found, exact] = [percentileInterval(quick[k]), percentileInterval(refitted[k])];
    if (!found || !exact) throw new Error("No interval.");
    const width = exact.high - exact.low;
    expect(quick[k].length).toBeGreaterThan(95);
    expect(Math.abs(found.estimate - exact.estimate) / width).toBeLessThan(1e-5);
    expect(Math.max(Math.abs(found.low - exact.low), Math.abs(found.high - exact.high)) / width).toBeLessThan(0.002);
  }
});

test("a proportion has Wilson's interval, and copies of a patient do not narrow it", () => {
  const outcomes = Uint8Array.from(range(20), (i) => Number(i < 5));
  const single = clusteredProportion(outcomes, range(20));
  const copies = range(200).map((i) => i % 20);
  const copied = clusteredProportion(
    Uint8Array.from(copies, (i) => outcomes[i]),
    copies,
  );
  for (const interval of [single, copied]) {
    expect(interval).toEqual({ estimate: 0.25, low: expect.closeTo(0.1119, 4), high: expect.closeTo(0.4687, 4) });
  }
  expect(clusteredProportion(new Uint8Array(200), copies)).toEqual({
    estimate: 0,
    low: 0,
    high: expect.closeTo(0.1611, 4),
  });
});
