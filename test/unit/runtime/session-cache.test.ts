import { expect, test } from "vitest";
import { encodeModel } from "../../../src/runtime/onnx.js";
import { borrowSession, idleSessions, modelFile } from "../../../src/runtime/session-cache.js";

const negation = (size) =>
  modelFile(
    encodeModel({
      inputs: [{ name: "x", type: "float32", dims: [size] }],
      outputs: [{ name: "y", type: "float32", dims: [size] }],
      nodes: [{ op: "Neg", inputs: ["x"], outputs: ["y"] }],
    }),
  );

async function cycle(size, bytes = 0) {
  const loan = await borrowSession(negation(size));
  await loan.giveBack(bytes);
  return loan.session;
}

test("an equal model gets the same session, unless that held too much memory to keep", async () => {
  expect(await cycle(1)).toBe(await cycle(1));
  expect(await cycle(2, 2 ** 30)).not.toBe(await cycle(2));
});

test("the cache is bounded in number and memory, and never closes a session on loan", async () => {
  const loan = await borrowSession(negation(1));
  for (let size = 2; size < 70; size++) await cycle(size);
  expect(idleSessions().count).toBe(48);
  for (let size = 2; size < 10; size++) await cycle(size, 50 * 2 ** 20);
  expect(idleSessions().count).toBe(2);
  expect((await loan.session.run({ x: { dims: [1], data: Float32Array.of(3) } })).y.data[0]).toBe(-3);
});
