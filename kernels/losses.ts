// Each loss returns Σ weight · loss and writes weight · ∂loss/∂score. Lengths are multiples of 4.
import { sumLanes } from "./vectors";

// Float32 partial sums move to float64 this often, so that a line search can still see small improvements.
const BLOCK_BYTES: usize = 256;

function horner(value: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(value, x), f32x4.splat(coefficient));
}

/** exp(x) for x ≤ 0, as 2ᵏ times a Taylor series in the remainder. */
function expOfNegative(x: v128): v128 {
  const floored = f32x4.pmax(x, f32x4.splat(-40));
  const k = f32x4.nearest(f32x4.mul(floored, f32x4.splat(<f32>Math.LOG2E)));
  const r = f32x4.sub(floored, f32x4.mul(k, f32x4.splat(<f32>Math.LN2)));
  let series = horner(f32x4.splat(1.0 / 720), r, 1.0 / 120);
  series = horner(horner(series, r, 1.0 / 24), r, 1.0 / 6);
  series = horner(horner(horner(series, r, 0.5), r, 1), r, 1);
  return f32x4.mul(series, i32x4.shl(i32x4.add(i32x4.trunc_sat_f32x4_s(k), i32x4.splat(127)), 23));
}

/** log(1 + x) for x in [0, 1], as 2 artanh(x / (2 + x)). */
function logOnePlus(x: v128): v128 {
  const t = f32x4.div(x, f32x4.add(x, f32x4.splat(2)));
  const square = f32x4.mul(t, t);
  let series = horner(horner(f32x4.splat(2.0 / 13), square, 2.0 / 11), square, 2.0 / 9);
  series = horner(horner(series, square, 2.0 / 7), square, 2.0 / 5);
  return f32x4.mul(t, horner(horner(series, square, 2.0 / 3), square, 2));
}

export function logisticLoss(slopes: usize, scores: usize, targets: usize, weights: usize, length: i32): f64 {
  const bytes = <usize>length * 4;
  const zero = f32x4.splat(0);
  const one = f32x4.splat(1);
  let total: f64 = 0;
  for (let block: usize = 0; block < bytes; block += BLOCK_BYTES) {
    let partial = zero;
    for (let at = block; at < min(bytes, block + BLOCK_BYTES); at += 16) {
      const score = v128.load(scores + at);
      const target = v128.load(targets + at);
      const weight = v128.load(weights + at);
      const odds = expOfNegative(f32x4.neg(f32x4.abs(score)));
      const probability = f32x4.div(v128.bitselect(one, odds, f32x4.ge(score, zero)), f32x4.add(one, odds));
      const loss = f32x4.add(f32x4.sub(f32x4.pmax(score, zero), f32x4.mul(score, target)), logOnePlus(odds));
      v128.store(slopes + at, f32x4.mul(weight, f32x4.sub(probability, target)));
      partial = f32x4.add(partial, f32x4.mul(weight, loss));
    }
    total += sumLanes(partial);
  }
  return total;
}

export function squaredLoss(slopes: usize, scores: usize, targets: usize, weights: usize, length: i32): f64 {
  let total: f64 = 0;
  for (let at: usize = 0; at < <usize>length * 4; at += 16) {
    const error = f32x4.sub(v128.load(scores + at), v128.load(targets + at));
    const slope = f32x4.mul(v128.load(weights + at), error);
    v128.store(slopes + at, slope);
    total += sumLanes(f32x4.mul(slope, error));
  }
  return total / 2;
}
