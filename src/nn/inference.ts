import type { FitContext } from "../base/context.js";
import type { Matrix } from "../linalg/matrix.js";
import type { OnnxGraph } from "../runtime/onnx.js";
import { type Inputs, readInput } from "./batches.js";
import { Emitter } from "./emitter.js";
import { ancestors, type Value } from "./graph.js";
import { source } from "./operations/sources.js";
import { pause } from "./pacing.js";
import { checkLength, type Weights } from "./parameters.js";
import { Program } from "./program.js";
import { chooseOutputs, type Network, Scope } from "./scope.js";
import { BATCH, entries, isBatched, showShape } from "./shape.js";
import { emitGraph } from "./stages.js";

export interface InferOptions {
  rows: Int32Array;
  /** The inputs for some of the rows. Only those that the chosen outputs depend on are needed. */
  fill(rows: Int32Array): Inputs;
  /** Rows in one run. By default, as many as keep the activations small. */
  chunk?: number;
  threads?: number;
}

/**
 * Each output as a matrix with one row for each case. An output without a batch axis, such as a loss, has a single row:
 * its mean over the chunks, weighted by their sizes.
 */
export type Predictor<Name extends string> = (
  weights: Weights,
  options: InferOptions,
  context?: Pick<FitContext, "check">,
) => Promise<Record<Name, Matrix>>;

const CHUNK_ENTRIES = 2 ** 19;
const MOST_CHUNK_ROWS = 1024;

/** Compiles some outputs of a network in evaluation mode. Keep the result to run it often, as validation does. */
export function predictor<Name extends string>(network: Network, names: readonly Name[]): Predictor<Name> {
  const outputs = chooseOutputs(network(new Scope(false)), names);
  const targets = names.map((name) => outputs[name]);
  for (const { shape } of targets) {
    if (isBatched(shape.slice(1)) || shape[0] < BATCH) throw new Error(`${showShape(shape)} has no row for each case.`);
  }
  const program = new Program(targets);
  let fitting = MOST_CHUNK_ROWS;
  while (fitting > 1 && program.largest(fitting) > Math.max(CHUNK_ENTRIES, program.largest(1))) fitting /= 2;

  return (weights, { rows, fill, chunk = fitting, threads }, context) =>
    program.use(async (run) => {
      const matrices = targets.map(({ shape }): Matrix => {
        const [count, cols] = [isBatched(shape) ? rows.length : 1, entries(shape)];
        return { rows: count, cols, data: new Float64Array(count * cols).fill(rows.length > 0 ? 0 : NaN) };
      });
      for (let start = 0; start < rows.length; start += chunk) {
        await pause(context);
        const batch = rows.subarray(start, start + chunk);
        const inputs = fill(batch);
        const results = await run(batch.length, ({ kind, name }) =>
          kind === "parameter" ? weights[name] : readInput(inputs, name),
        );
        for (const [i, { cols, data }] of matrices.entries()) {
          if (isBatched(targets[i].shape)) data.set(results[i], start * cols);
          else for (let j = 0; j < cols; j++) data[j] += (results[i][j] * batch.length) / rows.length;
        }
      }
      return Object.fromEntries(names.map((name, i) => [name, matrices[i]])) as Record<Name, Matrix>;
    }, threads);
}

/**
 * Some outputs of a network in evaluation mode, with its weights as constants and a free batch axis named "rows".
 * Inputs and outputs keep their names; all other names start with `prefix`, so that graphs can be joined.
 */
export function exportGraph(network: Network, weights: Weights, outputs: readonly string[], prefix = "_"): OnnxGraph {
  const chosen = chooseOutputs(network(new Scope(false)), outputs);
  const onnx = new Emitter(prefix);
  const names = new Map<Value, string>();
  for (const value of ancestors(Object.values(chosen)).filter(source.made)) {
    const { kind, name, shape } = value.settings;
    if (kind === "input") names.set(value, onnx.input(name, shape));
    else names.set(value, onnx.tensor({ dims: shape, data: checkLength(name, weights[name], entries(shape)) }));
  }
  return emitGraph(onnx, names, new Map(Object.entries(chosen)));
}
