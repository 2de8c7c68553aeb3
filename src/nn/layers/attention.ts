import type { Value } from "../graph.js";
import { add, mul } from "../operations/arithmetic.js";
import { attend } from "../operations/attend.js";
import { ACTIVATIONS, type Activation } from "../operations/functions.js";
import { reshape, transpose } from "../operations/layout.js";
import type { Scope } from "../scope.js";
import { BATCH } from "../shape.js";
import { dense, dropout } from "./dense.js";
import { layerNorm } from "./normalization.js";

export interface BlockOptions {
  heads: number;
  /** The width inside the feed-forward layer. */
  hidden: number;
  activation: Activation;
  /** On what each half of the block adds to its input. */
  dropout: number;
}

export function headWidth(width: number, heads: number): number {
  if (width % heads !== 0) throw new Error(`A width of ${width} does not divide into ${heads} heads.`);
  return width / heads;
}

/**
 * Multi-head attention of [batch, queries, width] over [batch, tokens, width], with dense layers `query`, `key`, `value`
 * and `output`. Keys have no bias, which the softmax would cancel, and nor do values, whose bias the output's absorbs.
 */
export function attention(scope: Scope, queries: Value, tokens: Value, heads: number): Value {
  const width = queries.shape[2];
  const size = headWidth(width, heads);
  const [asking, asked] = [queries.shape[1], tokens.shape[1]];
  const project = (name: string): Value => {
    const projected = dense(scope.child(name), tokens, width, { bias: null });
    return reshape(transpose(projected, [0, 2, 1]), [BATCH * heads, size, asked]);
  };
  const query = mul(dense(scope.child("query"), queries, width), 1 / Math.sqrt(size));
  const byHead = reshape(transpose(reshape(query, [BATCH, asking, heads, size]), [0, 2, 1, 3]), [
    BATCH * heads,
    asking,
    size,
  ]);
  const mixed = reshape(attend(byHead, project("key"), project("value")), [BATCH, heads, asking, size]);
  return dense(scope.child("output"), reshape(transpose(mixed, [0, 2, 1, 3]), queries.shape), width);
}

/** The second half of a pre-norm block: x plus a two-layer network of its normalised self. */
export function feedForward(scope: Scope, x: Value, options: BlockOptions): Value {
  const expanded = dense(scope.child("expand"), layerNorm(scope.child("norm"), x), options.hidden);
  const change = dense(scope.child("project"), ACTIVATIONS[options.activation](expanded), x.shape[x.shape.length - 1]);
  return add(x, dropout(scope, change, options.dropout));
}

/** A pre-norm transformer block on [batch, tokens, width]. */
export function transformerBlock(scope: Scope, tokens: Value, options: BlockOptions): Value {
  const normal = layerNorm(scope.child("norm"), tokens);
  const change = attention(scope.child("attention"), normal, normal, options.heads);
  return feedForward(scope.child("feedForward"), add(tokens, dropout(scope, change, options.dropout)), options);
}
