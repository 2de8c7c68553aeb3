import type { Value } from "../graph.js";
import { mul } from "../operations/arithmetic.js";
import { flatSize, gatherRows } from "../operations/indexing.js";
import { reshape } from "../operations/layout.js";
import { affine, matmul } from "../operations/products.js";
import type { Initial } from "../operations/sources.js";
import type { Scope } from "../scope.js";

export interface DenseOptions {
  /** Uniform on ± 1/√(input width) by default. */
  weight?: Initial;
  /** 0 by default; null for no bias. */
  bias?: Initial | null;
}

/** […, input width] to […, width]. Parameters: `weight` (input width × width) and `bias`. */
export function dense(scope: Scope, x: Value, width: number, { weight, bias = 0 }: DenseOptions = {}): Value {
  const [leading, from] = [x.shape.slice(0, -1), x.shape[x.shape.length - 1]];
  const rows = reshape(x, [flatSize(leading), from]);
  const matrix = scope.parameter("weight", [from, width], weight ?? { uniform: 1 / Math.sqrt(from) });
  const product = bias === null ? matmul(rows, matrix) : affine(rows, matrix, scope.parameter("bias", [width], bias));
  return reshape(product, [...leading, width]);
}

/** In training, zeroes each entry with probability `rate` and scales up the rest. */
export function dropout(scope: Scope, x: Value, rate: number): Value {
  if (!(rate >= 0 && rate < 1)) throw new Error(`A dropout rate must be at least 0 and below 1, not ${rate}.`);
  return scope.training && rate > 0 ? mul(x, scope.noise(x.shape, { drop: rate })) : x;
}

/** Codes 0 … count − 1 of any shape to […, width]. Parameter: `table`. */
export function embedding(scope: Scope, codes: Value, count: number, width: number): Value {
  return gatherRows(scope.parameter("table", [count, width], { normal: 1 / Math.sqrt(width) }), codes);
}
