import type { Value } from "./graph.js";
import { add, div, minimum, mul, sub, sum } from "./operations/arithmetic.js";
import { sqrt, square } from "./operations/functions.js";
import { source } from "./operations/sources.js";

export interface OptimizerOptions {
  learningRate: number;
  /** AdamW's decoupled decay. With 0, the default, this is Adam. */
  weightDecay?: number;
  /** The largest Euclidean norm of the whole gradient. */
  clipNorm?: number;
  /** Decay rates of the two moments; .9 and .999 by default. */
  betas?: [number, number];
}

const EPSILON = 1e-8;

// The moments of a dead unit would decay into subnormal numbers, on which many processors are a hundred times slower.
const GRADIENT_FLOOR = 1e-18;

/**
 * AdamW (Loshchilov and Hutter, 2019) on one flat vector, so that an update is a dozen nodes however many parameters
 * there are. Options are inputs of the graph, so fits that differ only in them share a session.
 */
export class AdamW {
  private readonly state = new Map<string, Float32Array>();
  private readonly shrinkage: Float32Array;
  private steps = 0;

  /** Weight decay applies to the first `decaying` entries. */
  constructor(
    weights: Float32Array,
    private readonly decaying: number,
    private readonly options: OptimizerOptions,
  ) {
    this.shrinkage = new Float32Array(weights.length).fill(1);
    this.state.set("adam/shrinkage", this.shrinkage);
    this.accept([weights, new Float32Array(weights.length), new Float32Array(weights.length)]);
  }

  get weights(): Float32Array {
    return this.state.get("adam/weights") as Float32Array;
  }

  /** The new weights and moments. The moments lack their factors 1 − β, which `prepare` folds into two scalars. */
  update(gradient: Value): Value[] {
    const scalar = (name: string): Value => source([], { kind: "input", name: `adam/${name}`, shape: [] });
    const vector = (name: string): Value => source([], { kind: "input", name: `adam/${name}`, shape: gradient.shape });
    const clipped = this.options.clipNorm
      ? mul(gradient, minimum(div(scalar("clipNorm"), add(sqrt(sum(square(gradient))), 1e-6)), 1))
      : gradient;
    const floored = add(clipped, GRADIENT_FLOOR);
    const first = add(mul(vector("first"), scalar("beta1")), floored);
    const second = add(mul(vector("second"), scalar("beta2")), square(floored));
    const change = mul(div(first, add(sqrt(second), scalar("epsilon"))), scalar("rate"));
    return [sub(mul(vector("weights"), vector("shrinkage")), change), first, second];
  }

  /** Sets the inputs for the next step, whose learning rate is the option's times `rateFactor`. */
  prepare(rateFactor: number): void {
    const { learningRate, weightDecay = 0, clipNorm = 0, betas: [beta1, beta2] = [0.9, 0.999] } = this.options;
    this.steps++;
    const firstScale = (1 - beta1) / (1 - beta1 ** this.steps);
    const secondScale = Math.sqrt((1 - beta2) / (1 - beta2 ** this.steps));
    const rate = (learningRate * rateFactor * firstScale) / secondScale;
    for (const [name, value] of Object.entries({ beta1, beta2, clipNorm, rate, epsilon: EPSILON / secondScale })) {
      this.state.set(`adam/${name}`, Float32Array.of(value));
    }
    const shrinkage = Math.fround(1 - learningRate * rateFactor * weightDecay);
    if (shrinkage !== this.shrinkage[0]) this.shrinkage.fill(shrinkage, 0, this.decaying);
  }

  supply(name: string): Float32Array | undefined {
    return this.state.get(name);
  }

  save(): [number, Float32Array[]] {
    return [this.steps, ["weights", "first", "second"].map((name) => this.state.get(`adam/${name}`) as Float32Array)];
  }

  restore([steps, vectors]: ReturnType<AdamW["save"]>): void {
    this.steps = steps;
    this.accept(vectors);
  }

  /** Takes the values of `update`. */
  accept([weights, first, second]: Float32Array[]): void {
    this.state.set("adam/weights", weights).set("adam/first", first).set("adam/second", second);
  }
}
