import { expOfNegative } from "./series";

/**
 * out[i] = exp(−Σⱼ rates[j] · (column j at row i − centre[j])²), for `count` adjacent columns of `length` rows.
 * Columns with a rate of 0 cost nothing.
 */
export function gaussian(out: usize, columns: usize, centre: usize, rates: usize, count: i32, length: i32): void {
  const bytes = <usize>length * 4;
  memory.fill(out, 0, bytes);
  for (let j: usize = 0; j < <usize>count; j++) {
    if (load<f32>(rates + j * 4) === 0) continue;
    const rate = v128.load32_splat(rates + j * 4);
    const middle = v128.load32_splat(centre + j * 4);
    const column = columns + j * bytes;
    for (let at: usize = 0; at < bytes; at += 16) {
      const gap = f32x4.sub(v128.load(column + at), middle);
      v128.store(out + at, f32x4.sub(v128.load(out + at), f32x4.mul(rate, f32x4.mul(gap, gap))));
    }
  }
  for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, expOfNegative(v128.load(out + at)));
}
