// Float32 vectors here have a length that is a multiple of 4.

export function sumLanes(lanes: v128): f64 {
  const low = <f64>f32x4.extract_lane(lanes, 0) + <f64>f32x4.extract_lane(lanes, 1);
  return low + <f64>f32x4.extract_lane(lanes, 2) + <f64>f32x4.extract_lane(lanes, 3);
}

function multiplyAdd(total: v128, a: v128, b: v128): v128 {
  return f32x4.add(total, f32x4.mul(a, b));
}

/** out += Σ weights[j] · columns[j], for `count` adjacent columns, a multiple of 4. */
export function addColumns(out: usize, columns: usize, weights: usize, count: i32, length: i32): void {
  const bytes = <usize>length * 4;
  for (let j: usize = 0; j < <usize>count; j += 4) {
    const four = v128.load(weights + j * 4);
    if (!v128.any_true(four)) continue;
    const w0 = f32x4.splat(f32x4.extract_lane(four, 0));
    const w1 = f32x4.splat(f32x4.extract_lane(four, 1));
    const w2 = f32x4.splat(f32x4.extract_lane(four, 2));
    const w3 = f32x4.splat(f32x4.extract_lane(four, 3));
    const first = columns + j * bytes;
    for (let at: usize = 0; at < bytes; at += 16) {
      const low = multiplyAdd(f32x4.mul(w0, v128.load(first + at)), w1, v128.load(first + bytes + at));
      const high = multiplyAdd(f32x4.mul(w2, v128.load(first + 2 * bytes + at)), w3, v128.load(first + 3 * bytes + at));
      v128.store(out + at, f32x4.add(v128.load(out + at), f32x4.add(low, high)));
    }
  }
}

/** out[j] = columns[j] · vector, for `count` adjacent columns, a multiple of 4. */
export function dotColumns(out: usize, columns: usize, vector: usize, count: i32, length: i32): void {
  const bytes = <usize>length * 4;
  for (let j: usize = 0; j < <usize>count; j += 4) {
    const first = columns + j * bytes;
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let at: usize = 0; at < bytes; at += 16) {
      const values = v128.load(vector + at);
      a = multiplyAdd(a, values, v128.load(first + at));
      b = multiplyAdd(b, values, v128.load(first + bytes + at));
      c = multiplyAdd(c, values, v128.load(first + 2 * bytes + at));
      d = multiplyAdd(d, values, v128.load(first + 3 * bytes + at));
    }
    v128.store(out + j * 4, f32x4(<f32>sumLanes(a), <f32>sumLanes(b), <f32>sumLanes(c), <f32>sumLanes(d)));
  }
}

/** `addColumns` for sparse columns. Column j is the (row, value) pairs from starts[j] up to starts[j + 1]. */
export function addSparseColumns(out: usize, starts: usize, pairs: usize, weights: usize, count: i32): void {
  for (let j: usize = 0; j < <usize>count; j++) {
    const weight = load<f32>(weights + j * 4);
    if (weight === 0) continue;
    const end = pairs + load<u32>(starts + j * 4, 4) * 8;
    for (let at = pairs + load<u32>(starts + j * 4) * 8; at < end; at += 8) {
      const target = out + load<u32>(at) * 4;
      store<f32>(target, load<f32>(target) + weight * load<f32>(at, 4));
    }
  }
}

export function dotSparseColumns(out: usize, starts: usize, pairs: usize, vector: usize, count: i32): void {
  for (let j: usize = 0; j < <usize>count; j++) {
    let total: f32 = 0;
    const end = pairs + load<u32>(starts + j * 4, 4) * 8;
    for (let at = pairs + load<u32>(starts + j * 4) * 8; at < end; at += 8) {
      total += load<f32>(at, 4) * load<f32>(vector + load<u32>(at) * 4);
    }
    store<f32>(out + j * 4, total);
  }
}

/** Several times faster than filling an array on shared memory from JavaScript. */
export function clear(start: usize, bytes: usize): void {
  memory.fill(start, 0, bytes);
}
