import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../../src/base/arrays.js";
import { Random } from "../../src/base/random.js";
import { chooseEncoder, ENCODERS, encode } from "../../src/methods/encoders/registry.js";
import * as nn from "../../src/nn/index.js";
import { runPython } from "./python.js";

const ROWS = 9;
const options = { epochs: 3, learningRate: 1e-3, weightDecay: 0.5, clipNorm: 0.5 };

const cases = [
  ["the MLP", [40], { kind: "mlp", inputDropout: 0 }],
  ["a deep MLP with GELU", [7], { kind: "mlp", hidden: [16, 8], activation: "gelu" }],
  ["the transformer", [40], { kind: "transformer", inputDropout: 0 }],
  ["three blocks on few columns", [5], { kind: "transformer", blocks: 3, tokenWidth: 16, activation: "tanh" }],
  ["two blocks on many columns", [70], { kind: "transformer", blocks: 2, inputDropout: 0 }],
  ["the CNN", [3, 18, 13], { kind: "cnn" }],
  ["a normalised, pooled CNN", [1, 16, 16], { kind: "cnn", groups: 4, pooling: "average", activation: "silu" }],
].map(([title, shape, choice], index) => {
  const random = new Random(index);
  const config = chooseEncoder(shape, { ...choice, dropout: 0, width: 3 });
  const network = (scope) => ({
    loss: nn.crossEntropy(encode(scope, "x", config), scope.input("y", [nn.BATCH]), scope.input("classWeights", [3])),
  });
  const scope = new nn.Scope(true);
  network(scope);
  // Moved off their starting values, or a misplaced bias of 0 or gain of 1 would go unseen.
  const weights = nn.initialWeights(network, index);
  for (const name in weights) weights[name] = weights[name].map((value) => value + 0.05 * random.normal());
  const shapes = Object.fromEntries(
    scope
      .sources()
      .filter(({ settings }) => settings.name in weights)
      .map(({ settings, shape }) => [settings.name, shape]),
  );
  const x = Float32Array.from({ length: shape.reduce((a, b) => a * b, ROWS) }, () => random.normal());
  return {
    title,
    index,
    config,
    network,
    weights,
    shapes,
    options,
    x,
    y: range(ROWS).map((i) => i % 3),
    classWeights: [1, 2, 4],
  };
});

/** The distance between two vectors, relative to the second's distance from `origin`. */
function relativeError(ours, theirs, origin = []) {
  const squares = (of) => theirs.reduce((total, value, i) => total + (value - (of[i] ?? 0)) ** 2, 0);
  return Math.sqrt(squares(ours) / squares(origin));
}

let references = [];
beforeAll(() => {
  references = runPython("nn.py", cases);
});

test("every encoder is compared", () => {
  expect(new Set(cases.map(({ config }) => config.kind))).toEqual(new Set(Object.keys(ENCODERS)));
});

describe.each(cases)("$title", ({ index, network, weights, x, y, classWeights }) => {
  const inputs = { x, y, classWeights };

  test("has PyTorch's gradients", async () => {
    const { gradients } = await nn.probe(network, weights, ROWS, inputs);
    for (const name in weights)
      expect(relativeError(gradients[name], references[index].gradients[name]), name).toBeLessThan(2e-5);
  });

  test("has PyTorch's losses and weights over three steps of clipped AdamW", async () => {
    const settings = { ...options, rows: range(ROWS), fill: () => inputs, batchSize: "all", initial: weights };
    const trained = await nn.train(network, settings, { seed: 1, check() {} });
    const { losses, weights: expected } = references[index];
    expect(trained.history.map(({ trainingLoss }) => trainingLoss)).toEqual(
      losses.map((loss) => expect.closeTo(loss, 4)),
    );
    for (const name in weights)
      expect(relativeError(trained.weights[name], expected[name], weights[name]), name).toBeLessThan(1e-3);
  });
});
