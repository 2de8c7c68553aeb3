import type { Matrix } from "../../linalg/matrix.js";
import { defineOperation, type Value } from "../graph.js";
import { BATCH, demand } from "../shape.js";
import { slice } from "./layout.js";

/** A layer computed in TypeScript, in float64, in the middle of a graph. Every matrix has one row for each case. */
export type HostFunction = (inputs: Matrix[]) => HostResult | Promise<HostResult>;

export interface HostResult {
  outputs: Matrix[];
  /** From the gradient of each output to the gradient of each input. */
  backward(upstream: Matrix[]): Matrix[] | Promise<Matrix[]>;
}

// A graph's node has one result, so several lie side by side in it.
const sideBySide = (widths: number[]): number[] => [BATCH, widths.reduce((total, width) => total + width, 0)];

function split(joined: Value, widths: number[]): Value[] {
  let end = 0;
  return widths.map((width) => {
    end += width;
    return slice(joined, end - width, end);
  });
}

export const hostForward = defineOperation<{ compute: HostFunction; widths: number[] }>({
  name: "host",
  shape(shapes, { widths }) {
    const matrices = shapes.every((shape) => shape.length === 2 && shape[0] === BATCH && shape[1] >= 0);
    demand(matrices, "every input must be batch × width");
    return sideBySide(widths);
  },
  gradient(upstream, node) {
    const widths = node.inputs.map(({ shape }) => shape[1]);
    return split(hostBackward([node, ...split(upstream, node.settings.widths)], { widths }), widths);
  },
});

/** Its inputs are the forward node and then the gradient of each of that node's outputs. */
export const hostBackward = defineOperation<{ widths: number[] }>({
  name: "hostBackward",
  shape: (_, { widths }) => sideBySide(widths),
});

/** Calls `compute` on batch × width inputs whenever the graph runs. It gives one batch × width output for each width. */
export function host(compute: HostFunction, inputs: Value[], widths: number[]): Value[] {
  return split(hostForward(inputs, { compute, widths }), widths);
}
