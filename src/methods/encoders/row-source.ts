import { type Features, isDense, type Pixels, type SparseColumn } from "../../linalg/features.js";
import type { CaseShape } from "./encoder.js";
import { writePixels } from "./pixel-rows.js";

/** A view as minibatches. */
export interface RowSource {
  rows: number;
  shape: CaseShape;
  /**
   * The given cases, one after another. The array is the caller's to change, until the next call overwrites it.
   * Training passes a seed for each batch, with which a view of images varies them.
   */
  gather(rows: ArrayLike<number>, augment?: number): Float32Array;
}

/** Dense columns are copied into rows, which gather far faster, if they have at most so many entries (32 MB). */
const MOST_COPIED = 2 ** 23;

/** For a `gather`: arrays of any length that share one buffer. */
export function reusableBuffer(): (length: number) => Float32Array {
  let buffer = new Float32Array(0);
  return (length) => {
    if (buffer.length < length) buffer = new Float32Array(length);
    return buffer.subarray(0, length);
  };
}

/** Cases that lie one after another in an array: the rows of a matrix, or images as [channels, height, width]. */
export function tensorRows(data: Float32Array | Float64Array | Uint8Array, shape: CaseShape): RowSource {
  const size = shape.reduce((product, side) => product * side, 1);
  const reserve = reusableBuffer();
  return {
    rows: data.length / size,
    shape,
    gather(rows) {
      const batch = reserve(rows.length * size);
      for (let i = 0; i < rows.length; i++) batch.set(data.subarray(rows[i] * size, (rows[i] + 1) * size), i * size);
      return batch;
    },
  };
}

function pixelRows(pixels: Pixels): RowSource {
  const { planes, size } = pixels;
  const reserve = reusableBuffer();
  return {
    rows: pixels.rows.length,
    shape: [planes, size, size],
    gather: (rows, augment) => writePixels(pixels, rows, reserve(rows.length * planes * size * size), augment),
  };
}

/** The rows of a table, or its images. Making the source reads the whole table, so make it once for all the fits that share it. */
export function featureRows(features: Features): RowSource {
  const { columns, minus, pixels } = features;
  if (pixels) return pixelRows(pixels);
  const width = columns.length;
  const dense = [...columns.keys()].filter((j) => isDense(columns[j]));
  const { starts, positions, values } = sparseRows(features);
  const reserve = reusableBuffer();

  const gather = (rows: ArrayLike<number>): Float32Array => {
    const batch = reserve(rows.length * width);
    if (dense.length < width) batch.fill(0);
    for (const j of dense) {
      const column = columns[j] as Float32Array;
      for (let i = 0; i < rows.length; i++) batch[i * width + j] = column[rows[i]];
    }
    for (let i = 0; i < rows.length; i++) {
      for (let at = starts[rows[i]]; at < starts[rows[i] + 1]; at++) batch[i * width + positions[at]] = values[at];
    }
    if (!minus) return batch;
    const [rank, scores, loadings] = [minus.scores.cols, minus.scores.data, minus.loadings.data];
    for (let i = 0; i < rows.length; i++) {
      for (let k = 0; k < rank; k++) {
        const score = scores[rows[i] * rank + k];
        for (let j = 0; j < width; j++) batch[i * width + j] -= score * loadings[j * rank + k];
      }
    }
    return batch;
  };

  if (width === 0 || features.rows * width > MOST_COPIED) return { rows: features.rows, shape: [width], gather };
  const copy = new Float32Array(features.rows * width);
  for (let start = 0; start < features.rows; start += 128) {
    const block = Int32Array.from({ length: Math.min(128, features.rows - start) }, (_, i) => start + i);
    copy.set(gather(block), start * width);
  }
  return tensorRows(copy, [width]);
}

/** The sparse columns in compressed-row form. */
function sparseRows({ rows, columns }: Features): { starts: Int32Array; positions: Int32Array; values: Float32Array } {
  const sparse = [...columns.entries()].filter((entry): entry is [number, SparseColumn] => !isDense(entry[1]));
  const starts = new Int32Array(rows + 1);
  for (const [, column] of sparse) for (const row of column.rows) starts[row + 1]++;
  for (let row = 0; row < rows; row++) starts[row + 1] += starts[row];
  const [positions, values, next] = [new Int32Array(starts[rows]), new Float32Array(starts[rows]), starts.slice()];
  for (const [j, column] of sparse) {
    for (let i = 0; i < column.rows.length; i++) {
      const at = next[column.rows[i]]++;
      positions[at] = j;
      values[at] = column.values[i];
    }
  }
  return { starts, positions, values };
}
