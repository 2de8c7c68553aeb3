// Feature maps are [channels, height, width, batch]. With the batch last, gathering windows copies whole runs of
// memory, and a convolution and both its gradients are each one matrix product.
import type { Value } from "../graph.js";
import { max, mean } from "../operations/arithmetic.js";
import { take } from "../operations/indexing.js";
import { reshape, transpose } from "../operations/layout.js";
import { affine } from "../operations/products.js";
import type { Scope } from "../scope.js";
import { BATCH, entries, showShape } from "../shape.js";

/** A square window. */
export interface Window {
  size: number;
  stride?: number;
  /** Pixels added on every side. */
  padding?: number;
}

/** [batch, channels, height, width] to feature maps. */
export function toMaps(images: Value): Value {
  const image = images.shape.slice(1);
  return reshape(transpose(reshape(images, [BATCH, entries(image)])), [...image, BATCH]);
}

/** Feature maps to batch × (channels · height · width). */
export function flattenMaps(maps: Value): Value {
  return transpose(reshape(maps, [entries(maps.shape), BATCH]));
}

/** [channels, size², windows down, windows across, batch]. Beyond the edge lie zeros, or the nearest pixel. */
function windows(maps: Value, { size, stride = 1, padding = 0 }: Window, beyond: "zero" | "nearest"): Value {
  const [channels, height, width, batch] = maps.shape;
  const [down, across] = [height, width].map((side) => Math.floor((side + 2 * padding - size) / stride) + 1);
  if (batch !== BATCH || !(down >= 1 && across >= 1)) {
    throw new Error(`A window of ${size} does not fit feature maps ${showShape(maps.shape)}.`);
  }
  const pixels = new Int32Array(size * size * down * across);
  let next = 0;
  for (let tap = 0; tap < size * size; tap++) {
    for (let i = 0; i < down; i++) {
      for (let j = 0; j < across; j++) {
        const [y, x] = [i * stride + Math.floor(tap / size) - padding, j * stride + (tap % size) - padding];
        const [nearY, nearX] = [Math.min(Math.max(y, 0), height - 1), Math.min(Math.max(x, 0), width - 1)];
        pixels[next++] = beyond === "zero" && (y !== nearY || x !== nearX) ? -1 : nearY * width + nearX;
      }
    }
  }
  const gathered = take(reshape(maps, [channels, height * width, BATCH]), pixels, 1);
  return reshape(gathered, [channels, size * size, down, across, BATCH]);
}

/** Parameters: `weight`, [channels, input channels, size, size] as in PyTorch and ONNX, and `bias`. */
export function convolution(scope: Scope, maps: Value, channels: number, window: Window): Value {
  const patches = windows(maps, window, "zero");
  const [from, taps, down, across] = patches.shape;
  const initial = { uniform: Math.sqrt(6 / (from * taps)) };
  const product = affine(
    reshape(scope.parameter("weight", [channels, from, window.size, window.size], initial), [channels, from * taps]),
    reshape(patches, [from * taps, BATCH * down * across]),
    reshape(scope.parameter("bias", [channels], 0), [channels, 1]),
  );
  return reshape(product, [channels, down, across, BATCH]);
}

/** Pooling windows do not overlap unless `stride` says so. */
export function maxPool(maps: Value, { size, stride = size, padding }: Window): Value {
  return max(windows(maps, { size, stride, padding }, "nearest"), 1);
}

/** Padding counts as zeros. */
export function averagePool(maps: Value, { size, stride = size, padding }: Window): Value {
  return mean(windows(maps, { size, stride, padding }, "zero"), 1);
}

/** Each channel's mean, as batch × channels. */
export function globalAveragePool(maps: Value): Value {
  return transpose(mean(maps, [1, 2]));
}
