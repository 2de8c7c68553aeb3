import { expect, test } from "vitest";
import { mean, range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import * as nn from "../../../src/nn/index.js";
import { entries } from "../../../src/nn/shape.js";
import { gradientError, spacedNumbers, weighedLoss } from "./finite-differences.js";

const B = nn.BATCH;
const BLOCK = { heads: 2, hidden: 3, activation: "gelu", dropout: 0 };

async function valuesOf(shape, x, layer, weights = {}) {
  const network = (scope) => ({ y: layer(scope, scope.input("x", [B, ...shape])) });
  const all = { ...nn.initialWeights(network, 1), ...weights };
  return [...(await nn.probe(network, all, x.length / entries(shape), { x })).outputs.y];
}

// biome-ignore format: one check a line
test.each([
  ["dense", [2, 3], (scope, x) => nn.dense(scope, x, 2)],
  ["layerNorm", [2, 4], nn.layerNorm],
  ["groupNorm", [4, 2, 1], (scope, x) => nn.groupNorm(scope, nn.toMaps(x), 2)],
  ["convolution", [2, 4, 3], (scope, x) => nn.convolution(scope, nn.toMaps(x), 2, { size: 3, padding: 1 })],
  ["strided convolution", [1, 5, 4], (scope, x) => nn.convolution(scope, nn.toMaps(x), 2, { size: 2, stride: 3 })],
  ["maxPool", [1, 4, 5], (_, x) => nn.maxPool(nn.toMaps(x), { size: 3, stride: 2, padding: 1 })],
  ["averagePool", [1, 4, 5], (_, x) => nn.flattenMaps(nn.averagePool(nn.toMaps(x), { size: 2 }))],
  ["globalAveragePool", [2, 2, 3], (_, x) => nn.globalAveragePool(nn.toMaps(x))],
  ["embedding", [3, 2], (scope, x) => nn.mul(x, nn.embedding(scope, nn.constant([1, 3, 1]), 4, 2))],
  ["transformerBlock", [3, 4], (scope, x) => nn.transformerBlock(scope, x, BLOCK)],
  ["crossEntropy", [3], (_, x) => nn.crossEntropy(x, nn.positions(B), nn.constant([1, 2, 5]))],
  ["binary crossEntropy", [1], (_, x) => nn.crossEntropy(x, nn.positions(B))],
])("%s matches finite differences", async (_, shape, layer) => {
  const network = (scope) => ({ loss: weighedLoss(scope, layer(scope, scope.input("x", [B, ...shape]))) });
  const given = { ...nn.initialWeights(network, 1), x: spacedNumbers(2 * entries(shape), new Random(2)) };
  expect(await gradientError(network, given, 2, Object.keys(given))).toBeLessThan(1e-3);
});

test("convolution and pooling give the values worked by hand", async () => {
  const image = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  const apply = (layer, x = image, weights = {}) =>
    valuesOf([1, 3, 3], x, (scope, input) => layer(scope, nn.toMaps(input)), weights);
  const weights = { weight: Float32Array.of(1, 10, 100, 1000), bias: Float32Array.of(0.5) };
  const window = { size: 2, stride: 2, padding: 1 };
  expect(await apply((scope, maps) => nn.convolution(scope, maps, 1, window), image, weights)).toEqual([
    1000.5, 3200.5, 7040.5, 9865.5,
  ]);
  expect(await apply((_, maps) => nn.averagePool(maps, window))).toEqual([0.25, 1.25, 2.75, 7]);
  expect(
    await apply(
      (_, maps) => nn.maxPool(maps, window),
      image.map((value) => -value),
    ),
  ).toEqual([-1, -2, -4, -5]);
});

test("one logit and two give the same probabilities and loss", async () => {
  const both = (logits) =>
    nn.concat([nn.probabilities(logits), nn.reshape(nn.rowCrossEntropy(logits, nn.positions(B)), [B, 1])]);
  const p = 1 / (1 + Math.exp(-2));
  const expected = [1 - p, p, -Math.log(1 - p), 1, 0, 90].map((value) => expect.closeTo(value, 5));
  expect(await valuesOf([1], [2, -90], (_, x) => both(x))).toEqual(expected);
  expect(await valuesOf([2], [1, 3, 0, -90], (_, x) => both(x))).toEqual(expected);
});

test("dropout keeps the mean, differs between steps and places, and is off in evaluation", async () => {
  const network = (scope) => {
    const ones = nn.broadcast(1, [B, 2000]);
    const loss = nn.sum(nn.mul(scope.parameter("w", [1], 0), scope.input("x", [B])));
    return { loss, first: nn.add(nn.dropout(scope, ones, 0.2), nn.mul(loss, 0)), second: nn.dropout(scope, ones, 0.2) };
  };
  const masks = [];
  const batch = { rows: range(2), fill: () => ({ x: [0, 0] }) };
  const watching = { watch: ["first", "second"], onStep: ({ first, second }) => masks.push(first, second) };
  const settings = { ...batch, ...watching, epochs: 2, batchSize: 2, learningRate: 1 };
  const { weights } = await nn.train(network, settings, { seed: 1, check() {} });
  for (const [i, mask] of masks.entries()) {
    expect(new Set(mask)).toEqual(new Set([0, 1.25]));
    expect(mean(mask)).toBeCloseTo(1, 1);
    // Independent masks have a mean product of 1, and equal ones of 1.25.
    for (const other of masks.slice(0, i)) expect(mean(mask.map((value, j) => value * other[j]))).toBeCloseTo(1, 1);
  }
  expect(new Set((await nn.predictor(network, ["first"])(weights, batch)).first.data)).toEqual(new Set([1]));
});

test("a rare event keeps its probability", async () => {
  const [, rare] = await valuesOf([1], [-25], (_, x) => nn.probabilities(x));
  expect(Math.log(rare)).toBeCloseTo(-25, 4);
});
