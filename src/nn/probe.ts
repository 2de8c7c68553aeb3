import { deriveSeed, Random } from "../base/random.js";
import { type Inputs, readInput } from "./batches.js";
import { gradients } from "./gradients.js";
import { NoisePool } from "./noise.js";
import type { Weights } from "./parameters.js";
import { Program } from "./program.js";
import { type Network, Scope } from "./scope.js";
import { entries } from "./shape.js";

export interface Probe {
  outputs: Record<string, Float32Array>;
  /** Of the output `loss`, for every parameter and input by name. Empty if there is no such output. */
  gradients: Record<string, Float32Array>;
}

/** Runs a network in training mode on one batch, without an update and with fixed noise: for checks and debugging. */
export async function probe(network: Network, weights: Weights, rows: number, inputs: Inputs): Promise<Probe> {
  const scope = new Scope(true);
  const outputs = network(scope);
  const names = Object.keys(outputs);
  const variables = outputs.loss ? scope.sources().filter(({ settings }) => settings.kind !== "noise") : [];
  const program = new Program([...Object.values(outputs), ...(outputs.loss ? gradients(outputs.loss, variables) : [])]);
  const results = await program.use((run) =>
    run(rows, (source) => {
      if (source.kind !== "noise") return weights[source.name] ?? readInput(inputs, source.name);
      const pool = new NoisePool(source.distribution, new Random(deriveSeed(0, source.name)));
      return pool.next(entries(source.shape, rows));
    }),
  );
  return {
    outputs: Object.fromEntries(names.map((name, i) => [name, results[i]])),
    gradients: Object.fromEntries(variables.map(({ settings }, i) => [settings.name, results[names.length + i]])),
  };
}
