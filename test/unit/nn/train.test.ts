import { expect, test } from "vitest";
import { pick, range } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { chooseEncoder, encode } from "../../../src/methods/encoders/registry.js";
import { tensorRows } from "../../../src/methods/encoders/row-source.js";
import * as nn from "../../../src/nn/index.js";

const random = new Random(1);
const data = Float32Array.from({ length: 600 * 16 }, () => random.normal());
const labels = range(600).map((i) => +(data[16 * i] + data[16 * i + 1] > 0));
const double = ([x]) => ({
  outputs: [{ ...x, data: x.data.map((v) => 2 * v) }],
  backward: ([g]) => [{ ...g, data: g.data.map((v) => 2 * v) }],
});

test.each([
  ["mlp", [16]],
  ["transformer", [16]],
  ["cnn", [1, 4, 4]],
])("%s learns through a host operation", async (kind, shape) => {
  const source = tensorRows(data, shape);
  const config = chooseEncoder(shape, { kind });
  const network = (scope) => {
    const [code] = nn.host(double, [encode(scope.child("encoder"), "x", config)], [config.width]);
    const logits = nn.dense(scope.child("head"), code, 1);
    return {
      logits,
      loss: nn.crossEntropy(logits, scope.input("y", [nn.BATCH])),
      m: nn.median(logits, nn.greater(logits, 0)),
    };
  };
  const fill = (rows) => ({ x: source.gather(rows), y: pick(labels, rows) });
  const predict = nn.predictor(network, ["loss"]);
  const validate = async (weights) => (await predict(weights, { rows: range(600).subarray(500), fill })).loss.data[0];
  const { weights } = await nn.train(
    network,
    {
      rows: range(500),
      fill,
      validate,
      epochs: 15,
      batchSize: 32,
      learningRate: 0.005,
      weightDecay: 0.1,
      clipNorm: 5,
      watch: ["m"],
    },
    { seed: 1, check() {} },
  );
  expect(await validate(weights)).toBeLessThan(0.25);
});
