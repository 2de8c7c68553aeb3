// One training step of the whole of ACC-CRL beside PyTorch's.
import { Random } from "../dist/base/random.js";
import { chooseEncoder } from "../dist/methods/encoders/registry.js";
import { trainingNetwork } from "../dist/methods/fusion/fit.js";
import { chooseSettings, fusionMethod } from "../dist/methods/fusion/index.js";
import { Stepper } from "../dist/nn/stepper.js";
import { alternate, startPeer, timeCalls } from "./peer.js";
import { markdownTable } from "./table.js";

const MODELS = [
  { title: "Two tables of 15 columns, batch 64", columns: 15, hidden: 64, width: 8, head: [32], classes: 2, rows: 64 },
  { title: "ColorMNIST, batch 128", columns: 588, hidden: 128, width: 32, head: [], classes: 10, rows: 128 },
  { title: "Two tables of 256, batch 256", columns: 256, hidden: 64, width: 8, head: [32], classes: 2, rows: 256 },
];
const STEPS_IN_ROUND = 20;

function designOf({ columns, hidden, width, head, classes }) {
  const encoder = chooseEncoder([columns], { hidden: [hidden], width, dropout: 0, inputDropout: 0 });
  return {
    shapes: { first: [columns], second: [columns] },
    encoders: { first: encoder, second: encoder },
    head,
    classes,
    baseLogits: Array(classes === 2 ? 1 : classes).fill(0),
    environments: 0,
    settings: chooseSettings("acc-crl"),
  };
}

export default async function run({ threads }) {
  const peer = startPeer("fusion.py", threads);
  const random = new Random(1);
  const table = [];
  for (const model of MODELS) {
    const { title, columns, classes, rows } = model;
    const design = designOf(model);
    const [first, second] = [0, 1].map(() => Float32Array.from({ length: rows * columns }, () => random.normal()));
    const inputs = { first, second, label: Float32Array.from({ length: rows }, () => random.integer(classes)) };
    const network = trainingNetwork(fusionMethod("acc-crl"), design, { ridge: 0 });
    const stepper = new Stepper(network, { learningRate: 1e-5, weightDecay: 0.1 }, 1);
    const [ours, theirs] = await stepper.program.use(
      (step) =>
        alternate([
          () => timeCalls(() => stepper.step(step, rows, inputs), STEPS_IN_ROUND),
          () => peer.time(JSON.stringify({ design, rows }), STEPS_IN_ROUND),
        ]),
      threads,
    );
    table.push([title, ours.toPrecision(3), theirs.toPrecision(3), (ours / theirs).toFixed(2)]);
  }
  peer.stop();
  return markdownTable(["Step of acc-crl", "twoview (ms)", "PyTorch (ms)", "Ratio"], table);
}
