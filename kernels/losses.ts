// Each loss returns Σ weight · loss and writes weight · ∂loss/∂score. Lengths are multiples of 4.
import { expOfNegative, logOnePlus } from "./series";
import { sumLanes } from "./vectors";

// Float32 partial sums move to float64 this often, so that a line search can still see small improvements.
const BLOCK_BYTES: usize = 256;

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
