// Columns as one byte a row, which is all that trees see.

export let bins: usize = 0;
export let stride: usize = 0;
export let binCount: usize = 0;

/** Sets the binned columns, each `length` bytes, for growing trees and scoring with them. */
export function useBins(binned: usize, length: i32, count: i32): void {
  bins = binned;
  stride = length;
  binCount = count;
}

function stepUp(edge: usize, step: usize, value: f32): usize {
  return edge + step * <usize>(load<f32>(edge + step - 4) < value);
}

/**
 * Writes how many of the ascending `edges` lie below each value. `size`, a power of 2, counts their ∞ padding.
 * Four searches go together, to overlap their memory reads.
 */
export function binValues(out: usize, values: usize, length: i32, edges: usize, size: i32): void {
  for (let i: usize = 0; i < <usize>length; i += 4) {
    const at = values + i * 4;
    let a = edges;
    let b = edges;
    let c = edges;
    let d = edges;
    for (let step = <usize>size * 2; step >= 4; step >>= 1) {
      a = stepUp(a, step, load<f32>(at));
      b = stepUp(b, step, load<f32>(at, 4));
      c = stepUp(c, step, load<f32>(at, 8));
      d = stepUp(d, step, load<f32>(at, 12));
    }
    store<u32>(out + i, <u32>(((a - edges) >> 2) | ((b - edges) << 6) | ((c - edges) << 14) | ((d - edges) << 22)));
  }
}

/** Writes the least and the greatest of `length` values. Lengths need not be multiples of 4 here. */
export function extremes(out: usize, values: usize, length: i32): void {
  const end = values + <usize>length * 4;
  let least = v128.load32_splat(values);
  let most = least;
  for (let at = values; at < end; ) {
    const whole = at + 16 <= end;
    const next = whole ? v128.load(at) : v128.load32_splat(at);
    least = f32x4.pmin(least, next);
    most = f32x4.pmax(most, next);
    at += whole ? 16 : 4;
  }
  least = f32x4.pmin(least, f32x4.shuffle(least, least, 2, 3, 0, 1));
  most = f32x4.pmax(most, f32x4.shuffle(most, most, 2, 3, 0, 1));
  store<f32>(out, min(f32x4.extract_lane(least, 0), f32x4.extract_lane(least, 1)));
  store<f32>(out, max(f32x4.extract_lane(most, 0), f32x4.extract_lane(most, 1)), 4);
}
