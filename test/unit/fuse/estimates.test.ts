import { expect, test } from "vitest";
import { mean, range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { aurocOf, difference, standardError } from "../../../src/fuse/estimates.js";
import { patientUnits } from "../../../src/fuse/units.js";
import { tabulate } from "../../../src/linalg/matrix.js";
import { auroc } from "../../../src/stats/ranking.js";

const twoColumns = (scores) => tabulate(scores.length, 2, (i, k) => (k ? scores[i] : -scores[i]));

function draw(random, rows) {
  const labels = range(rows).map((i) => Number(i % 3 === 0));
  const scores = Array.from(labels, (label) => Math.round(2 * (label + random.normal())));
  return { labels, scores, patients: range(rows) };
}

test("the AUROC equals the ranking's, ties included", () => {
  const sample = draw(new Random(1), 90);
  expect(aurocOf(twoColumns(sample.scores), sample).value).toBeCloseTo(auroc(sample.scores, sample.labels), 12);
});

test("the standard error of a paired difference is its deviation over repeated samples", () => {
  const random = new Random(2);
  const gaps = Array.from({ length: 600 }, () => {
    const sample = draw(random, 150);
    const blurred = sample.scores.map((score) => score + random.normal());
    return difference(aurocOf(twoColumns(sample.scores), sample), aurocOf(twoColumns(blurred), sample));
  });
  const centre = mean(gaps.map(({ value }) => value));
  const deviation = Math.sqrt(mean(gaps.map(({ value }) => (value - centre) ** 2)));
  expect(mean(gaps.map(standardError)) / deviation).toBeCloseTo(1, 1);
});

test("repeating each patient's row adds no precision", () => {
  const once = draw(new Random(3), 120);
  const repeat = (values) => [...values, ...values, ...values];
  const thrice = { labels: Int32Array.from(repeat(once.labels)), patients: Int32Array.from(repeat(once.patients)) };
  expect(standardError(aurocOf(twoColumns(repeat(once.scores)), thrice))).toBeCloseTo(
    standardError(aurocOf(twoColumns(once.scores), once)),
    2,
  );
});

test("a patient gets the mean of their rows' probabilities", () => {
  const risks = [0.2, 0.9, 0.4];
  const { labels, probabilities } = patientUnits({
    labels: Int32Array.of(0, 1, 0),
    patients: Int32Array.of(7, 3, 7),
    probabilities: { model: tabulate(3, 2, (i, k) => (k ? risks[i] : 1 - risks[i])) },
  });
  expect([...labels]).toEqual([1, 0]);
  expect([...probabilities.model.data]).toEqual([0.1, 0.9, 0.7, 0.3].map((value) => expect.closeTo(value, 12)));
});
