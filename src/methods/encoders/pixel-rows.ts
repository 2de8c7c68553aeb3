import { Random } from "../../base/random.js";
import type { Pixels } from "../../linalg/features.js";

/** The furthest shift in training, as a share of the side. */
const SHIFT = 1 / 12;

/** Bytes as numbers from −2 to 2. */
const VALUES = Float32Array.from({ length: 256 }, (_, byte) => (byte - 128) / 64);

/**
 * Writes the images of some rows into `batch`, a byte as its entry in `values`.
 * With a seed, each is shifted a little and half are mirrored left to right.
 * Up and down stay, since they mean something in most scans. The same seed moves two views of a case alike.
 */
export function writePixels(
  pixels: Pixels,
  rows: ArrayLike<number>,
  batch: Float32Array,
  seed?: number,
  values = VALUES,
): Float32Array {
  const { data, planes, size } = pixels;
  const random = seed === undefined ? undefined : new Random(seed);
  const reach = Math.round(SHIFT * size);
  const moved = (): Int32Array => {
    const shift = random ? random.integer(2 * reach + 1) - reach : 0;
    return new Int32Array(size).map((_, at) => Math.max(0, Math.min(size - 1, at + shift)));
  };
  for (let i = 0, next = 0; i < rows.length; i++) {
    const [down, across] = [moved(), moved()];
    if (random?.integer(2)) across.reverse();
    for (let plane = 0; plane < planes; plane++) {
      for (let y = 0; y < size; y++) {
        const start = ((pixels.rows[rows[i]] * planes + plane) * size + down[y]) * size;
        for (let x = 0; x < size; x++) batch[next++] = values[data[start + across[x]]];
      }
    }
  }
  return batch;
}

/** So many cases that are all mid-grey, which a network reads as zeros. */
export function blankPixels({ planes, size, rows }: Pixels): Pixels {
  return { planes, size, data: new Uint8Array(planes * size * size).fill(128), rows: new Int32Array(rows.length) };
}
