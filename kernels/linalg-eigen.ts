// The symmetric eigenproblem (Golub and Van Loan, Matrix Computations, section 8.3), arranged so that every
// inner loop runs along a row. Entries must be scaled to at most 1 in size, so that squares cannot overflow.
import { addScaled, innerProduct } from "./linalg";

const MAXIMUM_SWEEPS = 60;
const NEGLIGIBLE_SQUARE: f64 = 1e-200;

function get(vector: usize, index: i32): f64 {
  return load<f64>(vector + <usize>index * 8);
}

function put(vector: usize, index: i32, value: f64): void {
  store<f64>(vector + <usize>index * 8, value);
}

/**
 * Reduces the upper triangle of `a` to tridiagonal form by Householder reflections I − v vᵀ, and leaves the k-th v
 * to the right of the diagonal in row k. `work` holds `size` numbers.
 */
export function tridiagonalise(a: usize, size: i32, diagonal: usize, offDiagonal: usize, work: usize): void {
  const step = <usize>(size + 1) * 8;
  for (let k = 0; k < size; k++) {
    const corner = a + <usize>k * step;
    const v = corner + 8;
    const length = size - k - 1;
    put(diagonal, k, get(corner, 0));
    if (length === 0) break;
    const head = get(v, 0);
    const tail = innerProduct(v + 8, v + 8, length - 1);
    if (tail < NEGLIGIBLE_SQUARE) {
      put(offDiagonal, k, head);
      for (let i = 0; i < length; i++) put(v, i, 0);
      continue;
    }
    const norm = copysign(Math.sqrt(head * head + tail), head);
    put(offDiagonal, k, -norm);
    put(v, 0, head + norm);
    const scale = 1 / Math.sqrt(norm * (head + norm));
    for (let i = 0; i < length; i++) {
      put(v, i, get(v, i) * scale);
      put(work, i, 0);
    }
    for (let i = 0; i < length; i++) {
      const row = corner + <usize>(i + 1) * step;
      const at = <usize>i * 8;
      put(work, i, get(work, i) + innerProduct(row, v + at, length - i));
      addScaled(work + at + 8, row + 8, get(v, i), length - i - 1);
    }
    addScaled(work, v, -0.5 * innerProduct(work, v, length), length);
    for (let i = 0; i < length; i++) {
      const row = corner + <usize>(i + 1) * step;
      addScaled(row, work + <usize>i * 8, -get(v, i), length - i);
      addScaled(row, v + <usize>i * 8, -get(work, i), length - i);
    }
  }
}

/** Fills the zeroed `basis` with the product of the reflections, one basis vector a row. */
export function accumulateReflections(a: usize, size: i32, basis: usize): void {
  const step = <usize>(size + 1) * 8;
  for (let i = 0; i < size; i++) {
    put(basis + <usize>i * step, 0, 1);
    const row = basis + <usize>i * <usize>size * 8;
    for (let k = i - 1; k >= 0; k--) {
      const v = a + <usize>k * step + 8;
      const part = row + <usize>(k + 1) * 8;
      addScaled(part, v, -innerProduct(part, v, size - k - 1), size - k - 1);
    }
  }
}

function rotateRows(upper: usize, size: i32, cosine: f64, sine: f64): void {
  const end = <usize>size * 8;
  const lower = upper + end;
  const c = f64x2.splat(cosine);
  const s = f64x2.splat(sine);
  let at: usize = 0;
  for (; at + 16 <= end; at += 16) {
    const x = v128.load(upper + at);
    const y = v128.load(lower + at);
    v128.store(upper + at, f64x2.sub(f64x2.mul(c, x), f64x2.mul(s, y)));
    v128.store(lower + at, f64x2.add(f64x2.mul(s, x), f64x2.mul(c, y)));
  }
  if (at < end) {
    const x = load<f64>(upper + at);
    const y = load<f64>(lower + at);
    store<f64>(upper + at, cosine * x - sine * y);
    store<f64>(lower + at, sine * x + cosine * y);
  }
}

/**
 * Implicit QL with Wilkinson's shift. Leaves the eigenvalues in `diagonal` and turns the rows of `basis` into
 * eigenvectors; a `basis` of 0 asks for values only. Returns false if it does not converge.
 */
export function diagonalise(diagonal: usize, offDiagonal: usize, size: i32, basis: usize): bool {
  let negligible: f64 = 0;
  for (let i = 0; i < size; i++) negligible = max(negligible, abs(get(diagonal, i)) + abs(get(offDiagonal, i)));
  negligible *= f64.EPSILON / 2;
  for (let first = 0; first < size; first++) {
    for (let sweeps = 0; ; sweeps++) {
      let last = first;
      while (last < size - 1 && abs(get(offDiagonal, last)) > negligible) last++;
      if (last === first) break;
      if (sweeps === MAXIMUM_SWEEPS) return false;
      chaseBulge(diagonal, offDiagonal, size, basis, first, last);
    }
  }
  return true;
}

function chaseBulge(diagonal: usize, offDiagonal: usize, size: i32, basis: usize, first: i32, last: i32): void {
  const coupling = get(offDiagonal, first);
  const half = (get(diagonal, first + 1) - get(diagonal, first)) / (2 * coupling);
  const shift = get(diagonal, first) - coupling / (half + copysign(Math.sqrt(half * half + 1), half));
  let pivot = get(diagonal, last) - shift;
  let cosine: f64 = 1;
  let sine: f64 = 1;
  let moved: f64 = 0;
  let i = last - 1;
  for (; i >= first; i--) {
    const bulge = sine * get(offDiagonal, i);
    const kept = cosine * get(offDiagonal, i);
    const radius = Math.sqrt(bulge * bulge + pivot * pivot);
    put(offDiagonal, i + 1, radius);
    // The bulge underflowed, so the block has split here.
    if (radius === 0) break;
    sine = bulge / radius;
    cosine = pivot / radius;
    const below = get(diagonal, i + 1) - moved;
    const mixed = (get(diagonal, i) - below) * sine + 2 * cosine * kept;
    moved = sine * mixed;
    put(diagonal, i + 1, below + moved);
    pivot = cosine * mixed - kept;
    if (basis !== 0) rotateRows(basis + <usize>i * <usize>size * 8, size, cosine, sine);
  }
  put(diagonal, i + 1, get(diagonal, i + 1) - moved);
  if (i < first) put(offDiagonal, first, pivot);
  put(offDiagonal, last, 0);
}
