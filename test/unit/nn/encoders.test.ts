import { describe, expect, test } from "vitest";
import { pick, range } from "../../../src/base/arrays.js";
import { UserError } from "../../../src/base/errors.js";
import { Random } from "../../../src/base/random.js";
import { featureValues } from "../../../src/linalg/features.js";
import { tabulate } from "../../../src/linalg/matrix.js";
import { chooseEncoder, ENCODERS, encode } from "../../../src/methods/encoders/registry.js";
import { featureRows, tensorRows } from "../../../src/methods/encoders/row-source.js";
import * as nn from "../../../src/nn/index.js";
import { encodeModel } from "../../../src/runtime/onnx.js";
import { openSession } from "../../../src/runtime/session.js";
import { normalNumbers } from "./finite-differences.js";

const TABLE = [12];
const IMAGE = [1, 4, 3];
const data = normalNumbers(500 * 12, new Random(1));
const labels = range(500).map((i) => +(data[12 * i] + data[12 * i + 7] > 0));
const near = (values) => [...values].map((value) => expect.closeTo(value, 4));

const CASES = [
  ...Object.entries(ENCODERS).flatMap(([kind, { accepts }]) =>
    [TABLE, IMAGE].filter(accepts).map((shape) => [{ kind }, shape]),
  ),
  [{ kind: "transformer", blocks: 2, tokenWidth: 16, hidden: 16 }, TABLE],
  [{ kind: "cnn", channels: [8], groups: 2, dropout: 0.1 }, IMAGE],
];

describe.each(CASES)("%j on %j", (choice, shape) => {
  const networkOf = (config) => (scope) => {
    const code = encode(scope.child("encoder"), "x", config);
    const logits = nn.dense(scope.child("head"), code, 1);
    return { code, loss: nn.crossEntropy(logits, scope.input("y", [nn.BATCH])) };
  };
  const config = chooseEncoder(shape, { ...choice, width: 5 });
  const network = networkOf(config);
  const source = tensorRows(data, shape);
  const fill = (rows) => ({ x: source.gather(rows), y: pick(labels, rows) });
  const start = nn.initialWeights(network, 1);
  const codes = async (of, chunk) => (await nn.predictor(of, ["code"])(start, { rows: range(7), fill, chunk })).code;

  test("learns a rule that holds on other rows, and moves every parameter", async () => {
    const options = { rows: range(400), fill, epochs: 10, batchSize: 40, learningRate: 0.01 };
    const { weights } = await nn.train(network, options, { seed: 1, check() {} });
    const score = async (of) =>
      (await nn.predictor(network, ["loss"])(of, { rows: range(500).subarray(400), fill })).loss.data[0];
    expect(await score(start)).toBeGreaterThan(0.55);
    expect(await score(weights)).toBeLessThan(0.3);
    for (const name of Object.keys(start)) expect(weights[name], name).not.toEqual(start[name]);
  });

  test("gives each row a code of the chosen width, whatever else is in the batch", async () => {
    const together = await codes(network, 7);
    expect([together.rows, together.cols]).toEqual([7, 5]);
    expect([...(await codes(network, 1)).data]).toEqual(near(together.data));
  });

  test("is rebuilt from its config as JSON", async () => {
    expect(await codes(networkOf(JSON.parse(JSON.stringify(config))))).toEqual(await codes(network));
  });

  test("exports with its weights and a free batch axis", async () => {
    const graph = nn.exportGraph(network, start, ["code"]);
    expect(graph.inputs).toEqual([{ name: "x", type: "float32", dims: ["rows", ...shape] }]);
    const session = await openSession(encodeModel(graph));
    for (const count of [1, 7]) {
      const { code } = await session.run({ x: { dims: [count, ...shape], data: source.gather(range(count)) } });
      expect([...code.data]).toEqual(near((await codes(network)).data.subarray(0, 5 * count)));
    }
    await session.release();
  });

  test("has finite gradients on a view of one constant number", async () => {
    const tiny = networkOf(
      chooseEncoder(
        shape.map(() => 1),
        choice,
      ),
    );
    const { gradients } = await nn.probe(tiny, nn.initialWeights(tiny, 1), 2, { x: [0, 0], y: [0, 1] });
    expect(Object.values(gradients).every((values) => values.every(Number.isFinite))).toBe(true);
  });
});

test("the default follows the view's shape, and what is left undefined keeps its default", () => {
  expect(chooseEncoder([190], { width: undefined })).toMatchObject({ kind: "mlp", width: 8 });
  expect(chooseEncoder([3, 128, 100])).toMatchObject({ kind: "cnn", channels: [16, 32, 64, 64] });
});

test.each([
  [TABLE, { kind: "cnn" }, "reads only images"],
  [IMAGE, { kind: "transformer" }, "reads only tables"],
  [TABLE, { kind: "constructor" }, "Choose from mlp, transformer, cnn"],
  [TABLE, { heads: 2 }, 'no setting "heads"'],
  [TABLE, { width: 0 }, "width"],
  [TABLE, { hidden: [8, 2.5] }, "hidden"],
  [TABLE, { dropout: 1 }, "dropout"],
  [TABLE, { activation: "step" }, "activation"],
  [TABLE, { kind: "transformer", heads: 5 }, "divides tokenWidth, not 5"],
  [IMAGE, { groups: 5 }, "divides channels"],
  [[0], {}, "no columns"],
])("%j with %j is refused", (shape, choice, message) => {
  expect(() => chooseEncoder(shape, choice)).toThrow(UserError);
  expect(() => chooseEncoder(shape, choice)).toThrow(message);
});

test.each([300, 2 ** 21])("batches from a table of %i rows match its dense, sparse and low-rank parts", (rows) => {
  const sparse = (at, values) => ({ rows: Int32Array.from(at), values: Float32Array.from(values) });
  const dense = new Float32Array(rows);
  dense.set(data.subarray(0, 300));
  const scores = { rows, cols: 1, data: new Float64Array(dense) };
  const columns = [sparse([0, 299], [5, 6]), dense, sparse([], []), sparse([3, 299], [7, 8]), dense];
  for (const minus of [undefined, { scores, loadings: tabulate(5, 1, (j) => j - 2) }]) {
    const features = { rows, columns, minus };
    const values = columns.map((_, j) => featureValues(features, j));
    const source = featureRows(features);
    for (const batch of [
      [299, 3, 3, 0],
      [130, 1],
    ]) {
      expect([...source.gather(batch)]).toEqual(near(batch.flatMap((row) => values.map((column) => column[row]))));
    }
  }
});
