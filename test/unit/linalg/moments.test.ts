import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { featuresToMatrix, matrixToFeatures } from "../../../src/linalg/convert.js";
import {
  covariance,
  crossCovariance,
  featureMeans,
  project,
  rowCovariance,
} from "../../../src/linalg/feature-moments.js";
import { featureValues } from "../../../src/linalg/features.js";
import { columnOf, pickRows, tabulate } from "../../../src/linalg/matrix.js";
import {
  centre,
  chunkRows,
  columnMeans,
  covarianceOf,
  emptyMoments,
  mergeMoments,
  momentsOf,
} from "../../../src/linalg/moments.js";
import {
  context,
  distance,
  flipped,
  gaussian,
  plainCovariance,
  sideBySide,
  times,
  withSparseColumns,
} from "../../support/matrices.js";

const mostlyZero = (random: Random, rows: number, cols: number) =>
  tabulate(rows, cols, () => (random.uniform() < 0.3 ? Math.fround(2 + random.normal()) : 0));

test("moments merged from any split equal those of the whole", async () => {
  const property = fc.asyncProperty(fc.nat(), fc.array(fc.nat(50), { maxLength: 5 }), async (seed, cuts) => {
    const x = gaussian(new Random(seed), 50, 4);
    const edges = [0, ...cuts.sort((a, b) => a - b), 50];
    let merged = emptyMoments(4);
    for (let i = 1; i < edges.length; i++) {
      merged = mergeMoments(merged, await momentsOf(pickRows(x, range(50).slice(edges[i - 1], edges[i]))));
    }
    expect(merged.count).toBe(50);
    expect(distance(merged.mean, columnMeans(x))).toBeLessThan(1e-14);
    expect(distance(covarianceOf(merged), plainCovariance(x))).toBeLessThan(1e-13);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("an offset of a billion costs no accuracy over several chunks, and a constant has no variance", async () => {
  const x = gaussian(new Random(1), 2 * chunkRows(4) + 7, 3);
  const shifted = { ...x, data: x.data.map((value) => value + 1e9) };
  const constant = tabulate(x.rows, 1, () => 0.1);
  const found = covarianceOf(await momentsOf(shifted, constant));
  expect(distance(found, plainCovariance(sideBySide(x, constant)))).toBeLessThan(1e-7);
  expect(found.data[15]).toBe(0);
});

test("features give the same moments and projections however their columns are stored", async () => {
  const width = fc.nat(7);
  const step = fc.integer({ min: 1, max: 3 });
  const property = fc.asyncProperty(
    fc.nat(),
    width,
    width,
    step,
    step,
    async (seed, leftWidth, rightWidth, leftStep, rightStep) => {
      const random = new Random(seed);
      const [a, b] = [mostlyZero(random, 31, leftWidth), mostlyZero(random, 31, rightWidth)];
      const left = withSparseColumns(matrixToFeatures(a), leftStep);
      const right = withSparseColumns(matrixToFeatures(b), rightStep);
      const weights = gaussian(random, leftWidth, 3);
      const mean = gaussian(random, 1, leftWidth).data;
      expect(featuresToMatrix(left)).toEqual(a);
      expect(distance(featureMeans(left), columnMeans(a))).toBeLessThan(1e-14);
      expect(distance(await covariance(left, context), plainCovariance(a))).toBeLessThan(1e-13);
      expect(distance(await crossCovariance(left, right, context), plainCovariance(a, b))).toBeLessThan(1e-13);
      expect(distance(project(left, mean, weights), times(centre(a, mean), weights))).toBeLessThan(1e-13);
      const byRow = times(centre(a), flipped(centre(a))).data.map((value) => value / 31);
      expect(distance(await rowCovariance(left, context), byRow)).toBeLessThan(1e-13);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("dense features are read in chunks without losing a row", async () => {
  const random = new Random(2);
  const x = mostlyZero(random, 2 * chunkRows(12) + 5, 12);
  const features = matrixToFeatures(x);
  const weights = gaussian(random, 12, 2);
  expect(distance(await covariance(features, context), plainCovariance(x))).toBeLessThan(1e-11);
  expect(distance(project(features, columnMeans(x), weights), times(centre(x), weights))).toBeLessThan(1e-12);
});

test("a low-rank term counts", async () => {
  const random = new Random(3);
  const minus = { scores: gaussian(random, 20, 2), loadings: gaussian(random, 5, 2) };
  const features = { ...withSparseColumns(matrixToFeatures(mostlyZero(random, 20, 5)), 2), minus };
  const matrix = featuresToMatrix(features);
  for (let j = 0; j < 5; j++) expect(distance(columnOf(matrix, j), featureValues(features, j))).toBeLessThan(1e-6);
  expect(distance(await covariance(features, context), plainCovariance(matrix))).toBeLessThan(1e-5);
});
