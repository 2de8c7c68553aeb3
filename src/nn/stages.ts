import type { OnnxGraph, OnnxNode } from "../runtime/onnx.js";
import { declare, Emitter } from "./emitter.js";
import { ancestors, type Value } from "./graph.js";
import { hostBackward, hostForward } from "./operations/host.js";
import { source } from "./operations/sources.js";
import { isBatched } from "./shape.js";

/** One ONNX graph, and the host operation that follows it. Input i is named `i<i>`, and output i `o<i>`. */
export interface Stage {
  inputs: Value[];
  outputs: Value[];
  graph: OnnxGraph;
  hostCall?: Value;
}

export function isHostCall(value: Value): boolean {
  return hostForward.made(value) || hostBackward.made(value);
}

/** Cuts a graph at its host operations. Each value is computed once, in the first stage that needs it, and passed on. */
export function planStages(targets: Value[], given: ReadonlySet<Value> = new Set()): Stage[] {
  const all = ancestors(targets, (value) => given.has(value));
  const calls = all.filter(isHostCall);
  const available = new Set(all.filter((value) => !value.operation.emit || given.has(value)));
  const batched = all.find((value) => source.made(value) && isBatched(value.shape));

  const parts = [...calls.map((call) => call.inputs), targets].map((wanted) => {
    const reached = ancestors(wanted, (value) => available.has(value));
    const computed = reached.filter((value) => !available.has(value));
    const inputs = [...new Set(computed.flatMap((value) => value.inputs))].filter((value) => available.has(value));
    if (batched && !inputs.some(({ shape }) => isBatched(shape))) inputs.push(batched);
    // Constants are cheaper to write again than to pass on.
    for (const value of computed) if (value.inputs.length > 0) available.add(value);
    return { wanted, computed, inputs };
  });

  return parts.map(({ computed, inputs }, index) => {
    const needed = new Set(parts.slice(index).flatMap((part) => [...part.wanted, ...part.inputs]));
    const outputs = computed.filter((value) => needed.has(value));
    const onnx = new Emitter();
    const names = new Map(inputs.map((value, i) => [value, onnx.input(`i${i}`, value.shape)]));
    const graph = emitGraph(onnx, names, new Map(outputs.map((value, i) => [`o${i}`, value])));
    return { inputs, outputs, graph, hostCall: calls[index] };
  });
}

/** Writes what `outputs` need beyond the values that already have `names`. */
export function emitGraph(onnx: Emitter, names: Map<Value, string>, outputs: Map<string, Value>): OnnxGraph {
  const nameOf = (value: Value): string => names.get(value) as string;
  for (const value of ancestors([...outputs.values()], (value) => names.has(value))) {
    if (names.has(value)) continue;
    if (!value.operation.emit) throw new Error(`A ${value.operation.name} operation cannot be written as ONNX.`);
    names.set(value, value.operation.emit(onnx, value.inputs.map(nameOf), value));
  }

  // Renaming a node's result spares the copy that Identity would make of it.
  const results = new Set(onnx.nodes.flatMap((node) => node.outputs));
  const renamed = new Map<string, string>();
  const copies: OnnxNode[] = [];
  for (const [name, value] of outputs) {
    if (results.delete(nameOf(value))) renamed.set(nameOf(value), name);
    else copies.push({ op: "Identity", inputs: [nameOf(value)], outputs: [name] });
  }
  const rename = (list: string[]): string[] => list.map((name) => renamed.get(name) ?? name);
  return {
    inputs: onnx.inputs,
    outputs: [...outputs].map(([name, { shape }]) => declare(name, shape)),
    nodes: [...onnx.nodes, ...copies].map((node) => ({
      ...node,
      inputs: rename(node.inputs),
      outputs: rename(node.outputs),
    })),
    constants: onnx.constants,
  };
}
