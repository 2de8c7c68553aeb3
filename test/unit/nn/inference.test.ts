import { expect, test } from "vitest";
import { pick, range } from "../../../src/base/arrays.js";
import * as nn from "../../../src/nn/index.js";
import { planStages } from "../../../src/nn/stages.js";

const B = nn.BATCH;
const network = (scope) => {
  const x = scope.input("x", [B]);
  const y = nn.mul(x, scope.parameter("w", [], 0));
  return { y, twin: y, x: nn.stopGradient(x), average: nn.mean(y), loss: nn.sum(nn.mul(y, scope.input("label", [B]))) };
};
const weights = { w: Float32Array.of(2) };

test("chunks are joined by row, a scalar is averaged over rows, and unused inputs are not needed", async () => {
  const predict = nn.predictor(network, ["y", "twin", "x", "average"]);
  const { y, twin, x, average } = await predict(weights, { rows: range(7), fill: (rows) => ({ x: rows }), chunk: 3 });
  expect(y).toEqual({ rows: 7, cols: 1, data: Float64Array.of(0, 2, 4, 6, 8, 10, 12) });
  expect(twin).toEqual(y);
  expect([...x.data]).toEqual([...range(7)]);
  expect(average.data[0]).toBeCloseTo(6);
});

test("no rows give an empty matrix, and a loss that cannot pass for a good one", async () => {
  const { y, average } = await nn.predictor(network, ["y", "average"])(weights, { rows: range(0), fill: () => ({}) });
  expect([y.rows, average.data[0]]).toEqual([0, NaN]);
});

test("inputs and weights may lie in shared memory", async () => {
  const shared = new Float32Array(new SharedArrayBuffer(8)).fill(3);
  const { y } = await nn.predictor(network, ["y"])(
    { w: shared.subarray(1) },
    { rows: range(2), fill: () => ({ x: shared }) },
  );
  expect([...y.data]).toEqual([9, 9]);
});

test("prediction can be cancelled, and names a missing weight or output", async () => {
  const options = { rows: range(2), fill: (rows) => ({ x: pick(range(2), rows) }) };
  const check = () => AbortSignal.abort().throwIfAborted();
  await expect(nn.predictor(network, ["y"])(weights, options, { check })).rejects.toThrow("abort");
  await expect(nn.predictor(network, ["y"])({}, options)).rejects.toThrow("No numbers were given for w");
  expect(() => nn.predictor(network, ["z"])).toThrow("no output named z");
});

test("a step is cut in three around a host operation, and no product is computed twice", () => {
  const scope = new nn.Scope(true);
  const hidden = nn.tanh(nn.dense(scope.child("a"), scope.input("x", [B, 2]), 3));
  const loss = nn.sum(nn.square(nn.dense(scope.child("b"), nn.host(null, [hidden], [3])[0], 1)));
  const stages = planStages([loss, ...nn.gradients(loss, scope.sources().slice(1))]);
  const count = (op) => stages.map(({ graph }) => graph.nodes.filter((node) => node.op === op).length);
  expect(count("Tanh")).toEqual([1, 0, 0]);
  expect(count("Gemm")).toEqual([1, 2, 2]);
});

test("a host operation cannot be exported", () => {
  const hosted = (scope) => ({ y: nn.host(null, [scope.input("x", [B, 1])], [1])[0] });
  expect(() => nn.exportGraph(hosted, {}, ["y"])).toThrow("cannot be written as ONNX");
});
