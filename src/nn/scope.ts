import type { Value } from "./graph.js";
import { type Distribution, type Initial, type Source, source } from "./operations/sources.js";
import { type Shape, sameShape, showShape } from "./shape.js";

/** A model: a function that describes its named outputs. Training minimises the one named `loss`. */
export type Network = (scope: Scope) => Record<string, Value>;

/** Where a network gets its inputs, parameters and noise. The same name gives the same value, which shares weights. */
export class Scope {
  constructor(
    /** False in evaluation, where dropout does nothing. */
    readonly training: boolean,
    private readonly prefix = "",
    private readonly isFrozen = false,
    private readonly declared = new Map<string, Value<Source>>(),
  ) {}

  /** A scope whose parameters' names start with `name` and a dot. */
  child(name: string): Scope {
    return new Scope(this.training, `${this.prefix}${name}.`, this.isFrozen, this.declared);
  }

  /** A scope whose new parameters the optimiser leaves alone. */
  frozen(): Scope {
    return new Scope(this.training, this.prefix, true, this.declared);
  }

  /** Numbers that the caller supplies with each batch. An input's name takes no prefix. */
  input(name: string, shape: Shape): Value {
    return this.declare({ kind: "input", name, shape });
  }

  /** By default weight decay applies to parameters with two axes or more, and so not to biases and gains. */
  parameter(name: string, shape: Shape, initial: Initial, decays = shape.length > 1): Value {
    return this.declare({ kind: "parameter", name: this.prefix + name, shape, initial, decays, frozen: this.isFrozen });
  }

  /** Seeded random numbers that change with every training step. */
  noise(shape: Shape, distribution: Distribution): Value {
    if (!this.training) throw new Error("Noise exists only in training: check `scope.training` first.");
    return this.declare({ kind: "noise", name: `noise/${this.declared.size}`, shape, distribution });
  }

  /** Everything asked for so far, in order. */
  sources(): Array<Value<Source>> {
    return [...this.declared.values()];
  }

  private declare(wanted: Source): Value {
    const value = this.declared.get(wanted.name) ?? source([], wanted);
    if (value.settings.kind !== wanted.kind || !sameShape(value.shape, wanted.shape)) {
      const [first, second] = [value.settings, wanted].map(({ kind, shape }) => `${kind} ${showShape(shape)}`);
      throw new Error(`${wanted.name} is declared as ${first} and as ${second}.`);
    }
    this.declared.set(wanted.name, value);
    return value;
  }
}

/** The outputs with the given names. */
export function chooseOutputs<Name extends string>(
  outputs: Record<string, Value>,
  names: readonly Name[],
): Record<Name, Value> {
  const absent = names.find((name) => !Object.hasOwn(outputs, name));
  if (absent) throw new Error(`The network has no output named ${absent}; it has ${Object.keys(outputs).join(", ")}.`);
  return Object.fromEntries(names.map((name) => [name, outputs[name]])) as Record<Name, Value>;
}
