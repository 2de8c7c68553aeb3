export function sumLanes(lanes: v128): f64 {
  const low = <f64>f32x4.extract_lane(lanes, 0) + <f64>f32x4.extract_lane(lanes, 1);
  return low + <f64>f32x4.extract_lane(lanes, 2) + <f64>f32x4.extract_lane(lanes, 3);
}

/** Float32 vectors whose length is a multiple of 4. */
export function dot(a: usize, b: usize, length: i32): f64 {
  let total = f32x4.splat(0);
  for (let at: usize = 0; at < <usize>length * 4; at += 16) {
    total = f32x4.add(total, f32x4.mul(v128.load(a + at), v128.load(b + at)));
  }
  return sumLanes(total);
}
