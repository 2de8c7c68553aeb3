// Float64 building blocks. Matrices are row-major, and lengths may be odd.

export function innerProduct(a: usize, b: usize, length: i32): f64 {
  const end = <usize>length * 8;
  let first = f64x2.splat(0);
  let second = f64x2.splat(0);
  let at: usize = 0;
  for (; at + 32 <= end; at += 32) {
    first = f64x2.add(first, f64x2.mul(v128.load(a + at), v128.load(b + at)));
    second = f64x2.add(second, f64x2.mul(v128.load(a + at, 16), v128.load(b + at, 16)));
  }
  let total = addLanes(f64x2.add(first, second));
  for (; at < end; at += 8) total += load<f64>(a + at) * load<f64>(b + at);
  return total;
}

/** target += factor · source. */
export function addScaled(target: usize, source: usize, factor: f64, length: i32): void {
  const end = <usize>length * 8;
  const lanes = f64x2.splat(factor);
  let at: usize = 0;
  for (; at + 32 <= end; at += 32) {
    v128.store(target + at, f64x2.add(v128.load(target + at), f64x2.mul(lanes, v128.load(source + at))));
    v128.store(target + at, f64x2.add(v128.load(target + at, 16), f64x2.mul(lanes, v128.load(source + at, 16))), 16);
  }
  for (; at < end; at += 8) store<f64>(target + at, load<f64>(target + at) + factor * load<f64>(source + at));
}

function addLanes(lanes: v128): f64 {
  return f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1);
}

/** out = a · bᵀ for a of rows × inner and b of cols × inner. `rows` and `inner` are even, `cols` a multiple of 4. */
export function productOfRows(a: usize, b: usize, out: usize, rows: i32, cols: i32, inner: i32): void {
  const stride = <usize>inner * 8;
  for (let j = 0; j < cols; j += 4) {
    const b0 = b + <usize>j * stride;
    const b1 = b0 + stride;
    const b2 = b1 + stride;
    const b3 = b2 + stride;
    for (let i = 0; i < rows; i += 2) {
      const a0 = a + <usize>i * stride;
      const a1 = a0 + stride;
      let s00 = f64x2.splat(0);
      let s01 = s00;
      let s02 = s00;
      let s03 = s00;
      let s10 = s00;
      let s11 = s00;
      let s12 = s00;
      let s13 = s00;
      for (let at: usize = 0; at < stride; at += 16) {
        const upper = v128.load(a0 + at);
        const lower = v128.load(a1 + at);
        let other = v128.load(b0 + at);
        s00 = f64x2.add(s00, f64x2.mul(upper, other));
        s10 = f64x2.add(s10, f64x2.mul(lower, other));
        other = v128.load(b1 + at);
        s01 = f64x2.add(s01, f64x2.mul(upper, other));
        s11 = f64x2.add(s11, f64x2.mul(lower, other));
        other = v128.load(b2 + at);
        s02 = f64x2.add(s02, f64x2.mul(upper, other));
        s12 = f64x2.add(s12, f64x2.mul(lower, other));
        other = v128.load(b3 + at);
        s03 = f64x2.add(s03, f64x2.mul(upper, other));
        s13 = f64x2.add(s13, f64x2.mul(lower, other));
      }
      const target = out + (<usize>i * <usize>cols + <usize>j) * 8;
      storeSums(target, s00, s01, s02, s03);
      storeSums(target + <usize>cols * 8, s10, s11, s12, s13);
    }
  }
}

function storeSums(target: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(target, f64x2.add(i64x2.shuffle(a, b, 0, 2), i64x2.shuffle(a, b, 1, 3)));
  v128.store(target, f64x2.add(i64x2.shuffle(c, d, 0, 2), i64x2.shuffle(c, d, 1, 3)), 16);
}

/** Overwrites a symmetric matrix with its lower Cholesky factor. Returns false if it is not positive definite. */
export function factorCholesky(a: usize, size: i32): bool {
  const stride = <usize>size * 8;
  for (let i = 0; i < size; i++) {
    const row = a + <usize>i * stride;
    for (let j = 0; j < i; j++) {
      const above = a + <usize>j * stride;
      const at = <usize>j * 8;
      store<f64>(row + at, (load<f64>(row + at) - innerProduct(row, above, j)) / load<f64>(above + at));
    }
    const pivot = load<f64>(row + <usize>i * 8) - innerProduct(row, row, i);
    if (!(pivot > 0 && pivot < Infinity)) return false;
    store<f64>(row + <usize>i * 8, Math.sqrt(pivot));
    for (let j = i + 1; j < size; j++) store<f64>(row + <usize>j * 8, 0);
  }
  return true;
}

/** Overwrites each of `count` consecutive vectors b with the x that solves L x = b, or Lᵀ x = b. */
export function substitute(lower: usize, size: i32, vectors: usize, count: i32, transposed: bool): void {
  const stride = <usize>size * 8;
  // Eight vectors share each pass over the factor, which may not fit in cache.
  for (let first = 0; first < count; first += 8) {
    for (let step = 0; step < size; step++) {
      const i = transposed ? size - 1 - step : step;
      const row = lower + <usize>i * stride;
      const pivot = load<f64>(row + <usize>i * 8);
      for (let k = first; k < min(first + 8, count); k++) {
        const vector = vectors + <usize>k * stride;
        const entry = vector + <usize>i * 8;
        const value = (load<f64>(entry) - (transposed ? 0 : innerProduct(row, vector, i))) / pivot;
        store<f64>(entry, value);
        if (transposed) addScaled(vector, row, -value, i);
      }
    }
  }
}
