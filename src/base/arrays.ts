type NumberArray = Float64Array | Float32Array | Int32Array | Uint8Array;

/** 0 … count − 1. */
export function range(count: number): Int32Array {
  const indices = new Int32Array(count);
  for (let i = 0; i < count; i++) indices[i] = i;
  return indices;
}

/** The values at the given positions, in a new array of the same type. */
export function pick<Values extends NumberArray>(values: Values, positions: ArrayLike<number>): Values {
  const picked = new (values.constructor as new (length: number) => Values)(positions.length);
  for (let i = 0; i < positions.length; i++) picked[i] = values[positions[i]];
  return picked;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** The quantile of ascending values, interpolated as NumPy does by default. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const position = share * (sorted.length - 1);
  const below = Math.floor(position);
  return position === below ? sorted[below] : sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

/** How often each of the codes 0 … size − 1 occurs. */
export function tally(codes: ArrayLike<number>, size: number): number[] {
  const counts = new Array<number>(size).fill(0);
  for (let i = 0; i < codes.length; i++) counts[codes[i]]++;
  return counts;
}

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}
