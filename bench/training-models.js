import { Random } from "../dist/base/random.js";
import { chooseEncoder, encode } from "../dist/methods/encoders/registry.js";
import * as nn from "../dist/nn/index.js";
import { Stepper } from "../dist/nn/stepper.js";

const encoder = (choice) => (scope, x) => encode(scope, x, chooseEncoder(x.shape.slice(1), { ...choice, width: 1 }));

function block(scope, x) {
  const tokens = nn.transformerBlock(scope, x, { heads: 4, hidden: 128, activation: "relu", dropout: 0 });
  return nn.dense(scope.child("head"), nn.mean(tokens, 1), 1);
}

/** `peers` name the same model in training.py, and `count` is the number of steps in one timed round. */
export const MODELS = [
  {
    title: "MLP 256-256-128-64-1, batch 256",
    logits: encoder({ hidden: [256, 128, 64], inputDropout: 0, dropout: 0 }),
    shape: [256, 256],
    peers: ["mlp"],
    count: 100,
  },
  {
    title: "Transformer block, 256 tokens of width 64, 4 heads, batch 64",
    logits: block,
    shape: [64, 256, 64],
    peers: ["transformer"],
    count: 2,
  },
  ...Object.entries({ grey: 1, colour: 3 }).map(([name, channels]) => ({
    title: `CNN 16-32-64, 64 px ${name}, batch 64`,
    logits: encoder({ kind: "cnn" }),
    shape: [64, channels, 64, 64],
    peers: [name, `${name}, channels last`],
    count: 8,
  })),
];

/** Calls `work` with a function that takes one training step on random numbers. */
export function withStep({ logits, shape: [rows, ...shape] }, threads, work) {
  const random = new Random(1);
  const inputs = {
    x: Float32Array.from({ length: shape.reduce((a, b) => a * b, rows) }, () => random.normal()),
    y: Float32Array.from({ length: rows }, () => random.integer(2)),
  };
  const network = (scope) => ({
    loss: nn.crossEntropy(logits(scope, scope.input("x", [nn.BATCH, ...shape])), scope.input("y", [nn.BATCH])),
  });
  const stepper = new Stepper(network, { learningRate: 1e-5, weightDecay: 0.1 }, 1);
  return stepper.program.use((run) => work(() => stepper.step(run, rows, inputs)), threads);
}
