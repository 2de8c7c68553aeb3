import type { MissingCodes } from "../cohort/read/numbers.js";
import type { TableTransform } from "../cohort/table/rules.js";
import type { DualModel } from "../methods/dual/model.js";
import { dualNetwork } from "../methods/dual/network.js";
import type { Builder } from "./builder.js";
import { exportTable } from "./table.js";

export interface StepExport {
  onnx: Builder;
  /** The values that the step reads, in order, each under the role of its view or else its own name. */
  inputs: Map<string, string>;
  missing: MissingCodes;
}

/** Adds a step to the graph, and gives the name of its float32 result. */
type Exporter = (step: never, context: StepExport) => string;

const FROZEN_MODE =
  "it holds boosted trees, and only neural models can be exported. Audit with --mode end-to-end to get one";

/** For each type of step, its exporter or the reason why it has none. */
export const EXPORTERS = new Map<string, Exporter | string>([
  [
    "table-view",
    (step: TableTransform, { onnx, inputs, missing }) => exportTable(onnx, step, [...inputs.keys()][0], missing),
  ],
  [
    "dual",
    ({ config, weights }: DualModel, { onnx, inputs }) =>
      onnx.network(dualNetwork(config), weights, inputs, "probabilities"),
  ],
  ["events-view", "it reads an events view, and an ONNX file cannot summarise a long table of events"],
  ["sccr", FROZEN_MODE],
  ["ensemble", FROZEN_MODE],
]);
