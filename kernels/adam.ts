// Built apart from index.ts, on unshared memory, so that ONNX Runtime can read the weights where they lie.

// The moments of a dead unit would decay into subnormal numbers, on which many processors are a hundred times slower.
const GRADIENT_FLOOR: f32 = 1e-18;

/**
 * One AdamW step in place. Weights, both moments and the gradient lie `stride` bytes apart from the start of memory.
 * The weights in the first `decaying` bytes shrink.
 */
export function update(
  stride: usize,
  decaying: usize,
  beta1: f32,
  beta2: f32,
  epsilon: f32,
  rate: f32,
  shrinkage: f32,
): void {
  const floors = f32x4.splat(GRADIENT_FLOOR);
  const beta1s = f32x4.splat(beta1);
  const beta2s = f32x4.splat(beta2);
  const epsilons = f32x4.splat(epsilon);
  const rates = f32x4.splat(rate);
  const shrinkages = f32x4.splat(shrinkage);
  const whole = decaying & ~15;
  for (let at = whole; at < decaying; at += 4) store<f32>(at, load<f32>(at) * shrinkage);
  for (let at: usize = 0; at < stride; at += 16) {
    const gradient = f32x4.add(v128.load(at + 3 * stride), floors);
    const first = f32x4.add(f32x4.mul(v128.load(at + stride), beta1s), gradient);
    const second = f32x4.add(f32x4.mul(v128.load(at + 2 * stride), beta2s), f32x4.mul(gradient, gradient));
    const change = f32x4.mul(f32x4.div(first, f32x4.add(f32x4.sqrt(second), epsilons)), rates);
    const shrunk = at < whole ? f32x4.mul(v128.load(at), shrinkages) : v128.load(at);
    v128.store(at, f32x4.sub(shrunk, change));
    v128.store(at + stride, first);
    v128.store(at + 2 * stride, second);
  }
}
