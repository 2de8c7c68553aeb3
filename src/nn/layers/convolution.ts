// Feature maps are [channels, height, width, batch]. With the batch last, gathering windows copies whole runs of
// memory, and a convolution and both its gradients are each one matrix product.
import type { Value } from "../graph.js";
import { max, mean } from "../operations/arithmetic.js";
import { take } from "../operations/indexing.js";
import { reshape, transpose } from "../operations/layout.js";
import { affine } from "../operations/products.js";
import type { Scope } from "../scope.js";
import { BATCH, entries, showShape } from "../shape.js";
import { type Beyond, layWindows, type Window } from "./windows.js";

/** [batch, channels, height, width] to feature maps. */
export function toMaps(images: Value): Value {
  const image = images.shape.slice(1);
  return reshape(transpose(reshape(images, [BATCH, entries(image)])), [...image, BATCH]);
}

/** Feature maps to batch × (channels · height · width). */
export function flattenMaps(maps: Value): Value {
  return transpose(reshape(maps, [entries(maps.shape), BATCH]));
}

/** [channels, size², windows down, windows across, batch]. */
function windows(maps: Value, window: Window, beyond: Beyond): Value {
  const [channels, height, width, batch] = maps.shape;
  if (batch !== BATCH) throw new Error(`Feature maps cannot be ${showShape(maps.shape)}.`);
  const { down, across, pixelAt } = layWindows(height, width, window, beyond);
  const [taps, places] = [window.size ** 2, down * across];
  const pixels = new Int32Array(taps * places).map((_, at) => pixelAt(at % places, Math.floor(at / places)));
  const gathered = take(reshape(maps, [channels, height * width, BATCH]), pixels, 1);
  return reshape(gathered, [channels, taps, down, across, BATCH]);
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
