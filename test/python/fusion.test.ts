import { expect, test } from "vitest";
import { range } from "../../src/base/arrays.js";
import { Random } from "../../src/base/random.js";
import { chooseEncoder } from "../../src/methods/encoders/registry.js";
import { infoNce } from "../../src/methods/fusion/content.js";
import { trainingNetwork } from "../../src/methods/fusion/fit.js";
import { ABLATIONS, chooseSettings, fusionMethod } from "../../src/methods/fusion/index.js";
import * as nn from "../../src/nn/index.js";
import { distance } from "../support/matrices.js";
import { runPython } from "./python.js";

const ROWS = 24;
const random = new Random(1);
const normals = (count: number) => Float32Array.from({ length: count }, () => random.normal());
const shapes = { first: [5], second: [7] };

const inputsFor = (classes: number) => ({
  first: normals(ROWS * 5),
  second: normals(ROWS * 7),
  label: range(ROWS).map(() => random.integer(classes)),
  // Of five environments, one is absent and one has a single row.
  environment: range(ROWS).map((i) => (i === 0 ? 4 : [0, 1, 1, 3][i % 4])),
  logShares: normals(5),
  penaltyWeight: 30,
  ridge: 0.01,
  partner: range(ROWS).map((i) => (i + 5) % ROWS),
  blend: normals(ROWS).map((value) => 0.5 + 0.1 * value),
  paired: range(ROWS).map((i) => Number(i % 3 === 0)),
  secondAlone: range(ROWS).map((i) => Number(i % 3 === 1)),
});

function methodCase(method: string, classes: number, changes = {}) {
  const encoder = (side) => chooseEncoder(shapes[side], { hidden: [9], width: 4, dropout: 0 });
  const design = {
    shapes,
    encoders: { first: encoder("first"), second: encoder("second") },
    head: [6],
    classes,
    baseLogits: Array(classes === 2 ? 1 : classes).fill(0),
    environments: 5,
    settings: chooseSettings(method, changes),
  };
  const inputs = inputsFor(classes);
  const ridge = ["irm", "vrex"].includes(method) ? inputs.ridge : 0;
  const network = trainingNetwork(fusionMethod(method), design, { ridge });
  const weights = nn.initialWeights(network, 1);
  for (const name in weights) weights[name] = weights[name].map((value) => value + 0.2 * random.normal());
  return {
    title: `${method}, ${classes} classes, ${JSON.stringify(changes)}`,
    method,
    design,
    network,
    weights,
    inputs,
  };
}

function termCase(method: string, term, temperature?: number) {
  const network = (scope) => ({
    loss: term(scope.input("first", [nn.BATCH, 5]), scope.input("second", [nn.BATCH, 5]), temperature),
  });
  const first = normals(ROWS * 5);
  const weights = { first, second: first.map((value) => value ** 2 + random.normal()) };
  return { title: `${method} ${temperature ?? ""}`, method, temperature, network, weights, inputs: inputsFor(2) };
}

const weighted = { hsicWeight: 20, alignmentWeight: 2, contrastiveWeight: 0.5, structuralTemperature: 3 };
const cases = [
  termCase("hsic", nn.hsic),
  ...[0.03, 0.3].map((temperature) => termCase("infoNce", infoNce, temperature)),
  ...[2, 4].flatMap((classes) => [
    ...["concat", "late", "acc-crl", "anchored", "irm", "vrex", "multiood"].map((name) => methodCase(name, classes)),
    methodCase("groupdro", classes, { stepSize: 0.5 }),
    methodCase("coral", classes, { penaltyWeight: 5 }),
  ]),
  ...[true, false].map((held) =>
    methodCase("acc-crl", 3, { ...weighted, holdGate: held, holdResponses: held, normaliseContent: held }),
  ),
  // HSIC is checked above, and is most of the time that a graph takes to compile.
  ...ABLATIONS.map(({ settings }) => methodCase("acc-crl", 2, { ...settings, hsicWeight: 0 })),
];
const references = runPython("fusion.py", cases);

test.each(cases.map((each, i) => ({ ...each, reference: references[i] })))(
  "$title: the loss and every gradient are PyTorch's",
  async ({ network, weights, inputs, reference }) => {
    const { outputs, gradients } = await nn.probe(network, weights, ROWS, inputs);
    expect(outputs.loss[0] / reference.loss).toBeCloseTo(1, 4);
    const size = Math.max(...Object.values(reference.gradients).flat().map(Math.abs));
    expect(size).toBeGreaterThan(0);
    for (const name in weights) {
      expect(distance(gradients[name], reference.gradients[name]) / size, name).toBeLessThan(2e-4);
    }
  },
);
