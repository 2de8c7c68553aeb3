import type { Value } from "./graph.js";
import { add, div, equal, greater, max, maximum, mean, mul, sub, sum } from "./operations/arithmetic.js";
import { exp, relu, sqrt, square } from "./operations/functions.js";
import { stopGradient, transpose } from "./operations/layout.js";
import { median } from "./operations/order.js";
import { matmul } from "./operations/products.js";
import { batchSize } from "./operations/sources.js";

/** A squared distance under this share of the largest squared norm is the round-off of identical rows. */
const ROUND_OFF = 1e-5;
/** Keeps the normalised measure at 0, with a finite gradient, where a code is constant. */
const FLOOR = 1e-12;

/** H K H, where K_ij = exp(−‖x_i − x_j‖² / 2σ²) and σ is the median positive distance, held constant. */
function centredKernel(code: Value): Value {
  const centred = sub(code, stopGradient(mean(code, 0, true)));
  const norms = sum(square(centred), 1, true);
  const products = matmul(mul(centred, -2), centred, { transposeRight: true });
  const distances = relu(add(add(products, norms), transpose(norms)));
  const middle = median(distances, greater(distances, mul(max(norms), ROUND_OFF)));
  const kernel = exp(mul(distances, div(-0.5, add(middle, equal(middle, 0)))));
  const means = mean(kernel, 1, true);
  return sub(sub(kernel, means), transpose(sub(means, mean(means))));
}

function overlap(left: Value, right: Value): Value {
  return div(sum(mul(left, right)), square(maximum(sub(batchSize(), 1), 1)));
}

/**
 * The Hilbert–Schmidt independence criterion tr(KHLH) / (n − 1)² of two batch × width codes (Gretton et al., 2005),
 * with Gaussian kernels at each code's median positive distance. The bandwidths are held constant.
 */
export function hsic(left: Value, right: Value): Value {
  return overlap(centredKernel(left), centredKernel(right));
}

/** HSIC(x, y) / √(HSIC(x, x) HSIC(y, y)): from 0 to 1, and 0 where either code is constant. */
export function normalisedHsic(left: Value, right: Value): Value {
  const [k, l] = [centredKernel(left), centredKernel(right)];
  return div(overlap(k, l), sqrt(add(mul(overlap(k, k), overlap(l, l)), FLOOR)));
}
