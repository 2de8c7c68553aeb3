import type { OnnxAttribute, OnnxNode, OnnxValue, Tensor } from "../runtime/onnx.js";
import { BATCH, entries, isBatched, type Shape } from "./shape.js";

/** Collects the nodes of one ONNX graph. Names depend only on the order of calls, so equal graphs have equal bytes. */
export class Emitter {
  readonly inputs: OnnxValue[] = [];
  readonly nodes: OnnxNode[] = [];
  readonly constants = new Map<string, Tensor>();
  private readonly written = new Map<string, string>();
  private batchAxis?: { name: string; axis: number; multiple: number };

  /** `prefix` starts every name that the emitter makes up. */
  constructor(readonly prefix = "_") {}

  input(name: string, shape: Shape): string {
    this.inputs.push(declare(name, shape));
    const axis = shape.findIndex((size) => size < 0);
    if (axis >= 0) this.batchAxis ??= { name, axis, multiple: -shape[axis] };
    return name;
  }

  /** Returns the name of the node's first output. Output i has that name followed by `_i`. */
  node(op: string, inputs: string[], attributes?: Record<string, OnnxAttribute>, results = 1): string {
    return this.once(`${op}(${inputs})${attributes ? JSON.stringify(attributes) : ""}`, (name) =>
      this.nodes.push({
        op,
        inputs,
        outputs: Array.from({ length: results }, (_, i) => (i ? `${name}_${i}` : name)),
        attributes,
      }),
    );
  }

  tensor(tensor: Tensor): string {
    return this.once(`#${this.written.size}`, (name) => this.constants.set(name, tensor));
  }

  scalar(value: number): string {
    return this.once(`=${value}`, (name) => this.constants.set(name, { dims: [], data: Float32Array.of(value) }));
  }

  integers(values: readonly number[]): string {
    return this.once(`[${values}]`, (name) =>
      this.constants.set(name, { dims: [values.length], data: BigInt64Array.from(values, BigInt) }),
    );
  }

  /** A shape as an int64 vector, with the batch's size filled in when the graph runs. */
  sizes(shape: Shape): string {
    if (!isBatched(shape)) return this.integers(shape);
    const parts = shape.map((size) => {
      if (size >= 0) return this.integers([size]);
      return size === BATCH ? this.rows() : this.node("Mul", [this.rows(), this.integers([-size])]);
    });
    return parts.length === 1 ? parts[0] : this.node("Concat", parts, { axis: 0 });
  }

  reshape(input: string, shape: Shape): string {
    const inferable = shape.filter((size) => size < 0).length <= 1 && entries(shape) > 0;
    const sizes = inferable ? this.integers(shape.map((size) => Math.max(size, -1))) : this.sizes(shape);
    return this.node("Reshape", [input, sizes], { allowzero: inferable ? 0 : 1 });
  }

  filled(shape: Shape, value: number): string {
    return this.node("Expand", [this.scalar(value), this.sizes(shape)]);
  }

  private rows(): string {
    if (!this.batchAxis) throw new Error("The graph needs the batch's size, but none of its inputs has a batch axis.");
    const { name, axis, multiple } = this.batchAxis;
    const size = this.node("Shape", [name], { start: axis, end: axis + 1 });
    return multiple === 1 ? size : this.node("Div", [size, this.integers([multiple])]);
  }

  private once(key: string, write: (name: string) => void): string {
    let name = this.written.get(key);
    if (name === undefined) {
      name = `${this.prefix}${this.written.size}`;
      write(name);
      this.written.set(key, name);
    }
    return name;
  }
}

export function declare(name: string, shape: Shape): OnnxValue {
  const dims = shape.map((size) => (size === BATCH ? "rows" : size < 0 ? `rows_${-size}` : size));
  return { name, type: "float32", dims };
}
