// Whole fits with each encoder's defaults on random numbers: building the graph, batches, validation and checkpoints.
import { pick, range } from "../dist/base/arrays.js";
import { Random } from "../dist/base/random.js";
import { chooseEncoder, encode } from "../dist/methods/encoders/registry.js";
import { tensorRows } from "../dist/methods/encoders/row-source.js";
import * as nn from "../dist/nn/index.js";
import { alternate, timeCalls } from "./peer.js";
import { markdownTable } from "./table.js";

const FITS = [
  { choice: { kind: "mlp" }, rows: 160, shape: [20], batchSize: 32, epochs: 20 },
  { choice: { kind: "mlp" }, rows: 3000, shape: [190], batchSize: 256, epochs: 20 },
  { choice: { kind: "transformer" }, rows: 3000, shape: [190], batchSize: 256, epochs: 20 },
  { choice: { kind: "transformer" }, rows: 3000, shape: [600], batchSize: 256, epochs: 20 },
  { choice: { kind: "transformer", blocks: 2 }, rows: 3000, shape: [190], batchSize: 64, epochs: 1 },
  { choice: { kind: "cnn" }, rows: 3000, shape: [1, 32, 32], batchSize: 256, epochs: 5 },
];

function prepare({ choice, rows, shape, batchSize, epochs }, threads) {
  const random = new Random(1);
  const data = Float32Array.from({ length: shape.reduce((a, b) => a * b, rows) }, () => random.normal());
  const labels = range(rows).map(() => random.integer(2));
  const [training, validation] = [range(0.8 * rows), range(rows).subarray(0.8 * rows)];
  const source = tensorRows(data, shape);
  const fill = (batch) => ({ x: source.gather(batch), y: pick(labels, batch) });
  const network = (scope) => {
    const logits = nn.dense(scope.child("head"), encode(scope.child("encoder"), "x", chooseEncoder(shape, choice)), 1);
    return { loss: nn.crossEntropy(logits, scope.input("y", [nn.BATCH])) };
  };
  return () => {
    const score = nn.predictor(network, ["loss"]);
    const validate = async (weights) => (await score(weights, { rows: validation, fill, threads })).loss.data[0];
    const options = { rows: training, fill, validate, epochs, batchSize, learningRate: 2e-3, threads };
    return nn.train(network, options, { seed: 1, check() {} });
  };
}

export default async function run({ threads }) {
  const table = [];
  for (const fit of FITS) {
    const { choice, rows, shape, batchSize, epochs } = fit;
    const work = prepare(fit, threads);
    const [time] = await alternate([() => timeCalls(work, 1)], 3);
    const title = choice.blocks ? `${choice.kind}, ${choice.blocks} blocks` : choice.kind;
    table.push([title, [rows, ...shape].join(" × "), batchSize, epochs, Math.round(time)]);
  }
  return markdownTable(["Encoder", "Cases", "Batch", "Epochs", "Fit (ms)"], table);
}
