// Elementary functions of four float32 values.

function horner(value: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(value, x), f32x4.splat(coefficient));
}

/** exp(x) for x ≤ 0, as 2ᵏ times a Taylor series in the remainder. */
export function expOfNegative(x: v128): v128 {
  const floored = f32x4.pmax(x, f32x4.splat(-40));
  const k = f32x4.nearest(f32x4.mul(floored, f32x4.splat(<f32>Math.LOG2E)));
  const r = f32x4.sub(floored, f32x4.mul(k, f32x4.splat(<f32>Math.LN2)));
  let series = horner(f32x4.splat(1.0 / 720), r, 1.0 / 120);
  series = horner(horner(series, r, 1.0 / 24), r, 1.0 / 6);
  series = horner(horner(horner(series, r, 0.5), r, 1), r, 1);
  return f32x4.mul(series, i32x4.shl(i32x4.add(i32x4.trunc_sat_f32x4_s(k), i32x4.splat(127)), 23));
}

/** log(1 + x) for x in [0, 1], as 2 artanh(x / (2 + x)). */
export function logOnePlus(x: v128): v128 {
  const t = f32x4.div(x, f32x4.add(x, f32x4.splat(2)));
  const square = f32x4.mul(t, t);
  let series = horner(horner(f32x4.splat(2.0 / 13), square, 2.0 / 11), square, 2.0 / 9);
  series = horner(horner(series, square, 2.0 / 7), square, 2.0 / 5);
  return f32x4.mul(t, horner(horner(series, square, 2.0 / 3), square, 2));
}
