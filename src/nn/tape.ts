import { gradients } from "./gradients.js";
import { ancestors, type Value } from "./graph.js";
import { mul, sum } from "./operations/arithmetic.js";
import type { Source } from "./operations/sources.js";
import type { Weights } from "./parameters.js";
import { type OpenProgram, Program, type Run } from "./program.js";
import { Scope } from "./scope.js";
import { BATCH, entries, isBatched, type Shape } from "./shape.js";

/** One forward pass, with the activations that its backward pass needs. */
export interface Recording {
  output: Float32Array;
  /** Each parameter's gradient, given the output's. The weights must not have changed since. */
  backward(upstream: Float32Array): Promise<Weights>;
}

/**
 * A function of one input whose forward and backward passes run apart. A batch can then go through a large network in
 * parts, although its loss needs all the rows at once.
 */
export class Tape {
  /** The entries, for each row, of what a recording keeps and of the largest activation. */
  readonly size: { kept: number; largest: number };
  private readonly output: Value;
  private readonly gradients: Map<string, Value>;
  private readonly kept: Value[];
  private readonly open = new Map<string, OpenProgram>();

  constructor(
    private readonly input: Shape,
    apply: (scope: Scope, x: Value) => Value,
    private readonly threads = 1,
  ) {
    const scope = new Scope(false);
    this.output = apply(scope, scope.input("x", [BATCH, ...input]));
    const parameters = scope.sources().filter(({ settings }) => settings.kind === "parameter");
    const parts = gradients(sum(mul(this.output, scope.input("upstream", this.output.shape))), parameters);
    this.gradients = new Map(parameters.map(({ settings }, i) => [settings.name, parts[i]]));
    const activations = ancestors([this.output]).filter(({ shape, inputs }) => inputs.length > 0 && isBatched(shape));
    const keepable = new Set(activations.filter(({ operation }) => !operation.rearranges));
    this.kept = ancestors(parts, (value) => keepable.has(value)).filter((value) => keepable.has(value));
    this.size = {
      kept: this.kept.reduce((total, { shape }) => total + entries(shape), entries(input)),
      largest: Math.max(...activations.map(({ shape }) => entries(shape))),
    };
  }

  async forward(weights: Weights, x: Float32Array): Promise<Float32Array> {
    const run = await this.runOf("forward", [this.output]);
    return (await run(x.length / entries(this.input), supplier(weights, { x })))[0];
  }

  async record(weights: Weights, x: Float32Array): Promise<Recording> {
    const rows = x.length / entries(this.input);
    const run = await this.runOf("record", [this.output, ...this.kept]);
    const [output, ...values] = await run(rows, supplier(weights, { x }));
    const given = new Map(this.kept.map((value, i) => [value, values[i]]));
    const backward = async (upstream: Float32Array): Promise<Weights> => {
      const run = await this.runOf("backward", [...this.gradients.values()], this.kept);
      const parts = await run(rows, supplier(weights, { x, upstream }), given);
      return Object.fromEntries([...this.gradients.keys()].map((name, i) => [name, parts[i]]));
    };
    return { output, backward };
  }

  /** Gives back the runtime's sessions. The tape can be used again. */
  async release(): Promise<void> {
    for (const program of this.open.values()) await program.close();
    this.open.clear();
  }

  private async runOf(pass: string, targets: Value[], given: Value[] = []): Promise<Run> {
    const program = this.open.get(pass) ?? (await new Program(targets, new Set(given)).open(this.threads));
    this.open.set(pass, program);
    return program.run;
  }
}

function supplier(weights: Weights, inputs: Weights): (source: Source) => Float32Array {
  return ({ kind, name }) => (kind === "parameter" ? weights : inputs)[name];
}
