import { expect, test } from "vitest";
import { encodeModel } from "../../../src/runtime/onnx.js";
import { openSession } from "../../../src/runtime/session.js";

test("a written graph runs with its constants and its float and negative attributes", async () => {
  const session = await openSession(
    encodeModel({
      inputs: [{ name: "x", type: "float64", dims: ["rows", 2] }],
      outputs: [{ name: "y", type: "float64", dims: ["rows", 2] }],
      constants: new Map([["w", { dims: [2, 1], data: Float64Array.of(1, 10) }]]),
      nodes: [
        { op: "Gemm", inputs: ["x", "w"], outputs: ["z"], attributes: { alpha: { float: 0.5 } } },
        { op: "Concat", inputs: ["z", "z"], outputs: ["y"], attributes: { axis: -1 } },
      ],
    }),
  );
  const { y } = await session.run({ x: { dims: [2, 2], data: Float64Array.of(2, 4, 6, 8) } });
  expect([...y.data]).toEqual([21, 21, 43, 43]);
  await session.release();
});
