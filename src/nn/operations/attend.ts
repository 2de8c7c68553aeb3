import { Emitter } from "../emitter.js";
import { defineOperation, type Value } from "../graph.js";
import { demand, sameShape } from "../shape.js";
import { emitGraph } from "../stages.js";
import { mul, neg, sum } from "./arithmetic.js";
import { softmax } from "./functions.js";
import { affine, matmul } from "./products.js";
import { source } from "./sources.js";

/** Below so many scores for each head, a loop's overhead outweighs what the cache saves. */
const LOOP_FROM = 64 * 64;

/** A loop that applies `body` to each slice of the inputs along their first axis. Returns the stacked results' names. */
function emitLoop(
  onnx: Emitter,
  names: string[],
  inputs: readonly Value[],
  body: (slices: Value[]) => Value[],
): string[] {
  const inner = new Emitter(`${onnx.prefix}loop`);
  const slices = inputs.map(({ shape }) => source([], { kind: "input", name: "slice", shape: shape.slice(1) }));
  const results = body(slices);
  const graph = emitGraph(
    inner,
    new Map(slices.map((slice, i) => [slice, inner.input(`${inner.prefix}In${i}`, slice.shape)])),
    new Map(results.map((result, i) => [`${inner.prefix}Out${i}`, result])),
  );
  const first = onnx.node("Scan", names, { body: { graph }, num_scan_inputs: names.length }, results.length);
  return results.map((_, i) => (i ? `${first}_${i}` : first));
}

function mix([queries, keys, values]: Value[]): Value {
  return matmul(softmax(matmul(queries, keys)), values, { transposeRight: true });
}

/** The softmax's gradient subtracts each row's ⟨shares, their gradient⟩, which equals ⟨result, upstream⟩: `offset`. */
function mixGradients([queries, keys, values, upstream, offset]: Value[]): Value[] {
  const shares = softmax(matmul(queries, keys));
  const ofScores = mul(shares, affine(upstream, values, offset));
  return [
    matmul(ofScores, keys, { transposeRight: true }),
    matmul(queries, ofScores, { transposeLeft: true }),
    matmul(upstream, shares, { transposeLeft: true }),
  ];
}

// The three gradients write the same loop, which the emitter keeps once.
const attentionGradient = defineOperation<number>({
  name: "attentionGradient",
  shape: (shapes, operand) => shapes[operand],
  emit: (onnx, names, { inputs, settings: operand }) => emitLoop(onnx, names, inputs, mixGradients)[operand],
});

const attending = defineOperation({
  name: "attend",
  shape([queries, keys, values]) {
    const fits = queries.length === 3 && sameShape([queries[0], queries[2], keys[2]], keys) && sameShape(keys, values);
    demand(fits, "queries must be [heads, queries, width], and keys and values [heads, width, tokens]");
    return queries;
  },
  emit: (onnx, names, { inputs }) => emitLoop(onnx, names, inputs, (slices) => [mix(slices)])[0],
  gradient(upstream, node) {
    const offset = sum(mul(upstream, neg(node)), -1, true);
    return node.inputs.map((_, operand) => attentionGradient([...node.inputs, upstream, offset], operand));
  },
});

/** `attend`, one head at a time. Its scores stay in the cache, and are computed again for the gradient, never stored. */
export function attendByHead(queries: Value, keys: Value, values: Value): Value {
  return attending([queries, keys, values]);
}

/** softmax(queries · keys) · valuesᵀ, for queries [heads, queries, width] and keys and values [heads, width, tokens]. */
export function attend(queries: Value, keys: Value, values: Value): Value {
  const many = queries.shape[1] * keys.shape[2] >= LOOP_FROM;
  return many ? attendByHead(queries, keys, values) : mix([queries, keys, values]);
}
