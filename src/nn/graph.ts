import type { Emitter } from "./emitter.js";
import { type Shape, showShape } from "./shape.js";

/** A float32 tensor in a graph: an immutable description, with no numbers of its own. */
export interface Value<Settings = unknown> {
  /** Rises with creation, so sorting by it puts inputs before their users. */
  readonly id: number;
  readonly shape: Shape;
  readonly operation: Operation<Settings>;
  readonly inputs: readonly Value[];
  readonly settings: Settings;
}

/** Everything the engine knows about one operation. */
export interface Operation<Settings = unknown> {
  name: string;
  /** The result's shape. Throws if the inputs do not fit. */
  shape(inputs: Shape[], settings: Settings): Shape;
  /** Writes ONNX nodes and returns the result's name. Absent where TypeScript supplies the numbers. */
  emit?(onnx: Emitter, inputs: string[], node: Value<Settings>): string;
  /** The gradient for each input, given the result's; null for none. Absent where the result counts as constant. */
  gradient?(upstream: Value, node: Value<Settings>): Array<Value | null>;
  /** It only moves numbers about, so a `Tape` computes it again rather than keep it. */
  rearranges?: boolean;
}

export interface Builder<Settings> {
  (inputs: Value[], settings: Settings): Value<Settings>;
  made(value: Value): value is Value<Settings>;
}

const names = new Set<string>();
let created = 0;

/** Registers an operation, and returns the function that adds it to a graph. */
export function defineOperation<Settings = void>(operation: Operation<Settings>): Builder<Settings> {
  if (names.has(operation.name)) throw new Error(`Two operations are named ${operation.name}.`);
  names.add(operation.name);
  const build = (inputs: Value[], settings: Settings): Value<Settings> => {
    const shapes = inputs.map((input) => input.shape);
    try {
      return { id: created++, shape: operation.shape(shapes, settings), operation, inputs, settings };
    } catch (cause) {
      throw new Error(`${operation.name}(${shapes.map(showShape).join(", ")}): ${(cause as Error).message}`, { cause });
    }
  };
  return Object.assign(build, { made: (value: Value): value is Value<Settings> => value.operation === operation });
}

export function operationNames(): string[] {
  return [...names];
}

/** The targets and all that they depend on, inputs first. The search does not pass a value for which `stop` holds. */
export function ancestors(targets: readonly Value[], stop: (value: Value) => boolean = () => false): Value[] {
  const found = new Set(targets);
  for (const value of found) if (!stop(value)) for (const input of value.inputs) found.add(input);
  return [...found].sort((left, right) => left.id - right.id);
}
