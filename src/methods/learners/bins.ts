import { type FeatureColumn, type Features, featureValues, isDense } from "../../linalg/features.js";
import type { Allocate } from "../../linalg/scratch.js";
import { type LearnerKernels, padded } from "./kernels.js";

/** How trees see features: each chosen column cut into at most `size` bins. */
export interface Binning {
  /** A power of two, at most 256. */
  size: number;
  columns: Int32Array;
  /** `size` ascending upper edges for each column, padded with the largest float32. */
  edges: Float32Array;
}

const ABOVE_ALL = 3.4e38;
const SAMPLE_PER_BIN = 32;
/** Rarer sparse columns than these are left to the linear learners: a tree has too few rows to split on them. */
const MOST_SPARSE_COLUMNS = 256;

/** The models of a split share their columns, so each is sorted once. */
const knownEdges = new WeakMap<FeatureColumn, Float32Array>();

/** Quantile bins. Labels play no part. */
export function fitBinning(features: Features, size: number): Binning {
  const counts = features.columns.map((column) => (isDense(column) ? features.rows + 1 : column.rows.length));
  const denseCount = features.columns.filter(isDense).length;
  const byCount = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const columns = Int32Array.from(byCount.slice(0, denseCount + MOST_SPARSE_COLUMNS)).sort();
  const edges = new Float32Array(columns.length * size);
  for (const [index, column] of columns.entries()) {
    let known = features.minus ? undefined : knownEdges.get(features.columns[column]);
    if (known?.length !== size) known = edgesOf(featureValues(features, column), size);
    if (!features.minus) knownEdges.set(features.columns[column], known);
    edges.set(known, index * size);
  }
  return { size, columns, edges };
}

function edgesOf(values: Float32Array, size: number): Float32Array {
  const sample = new Float32Array(Math.min(values.length, size * SAMPLE_PER_BIN));
  for (let i = 0; i < sample.length; i++) sample[i] = values[Math.floor((i * values.length) / sample.length)];
  sample.sort();
  // The extremes give a rare value its own bin even where the sample missed it.
  for (let i = 0, last = sample.length - 1; i < values.length; i++) {
    if (values[i] < sample[0]) sample[0] = values[i];
    else if (values[i] > sample[last]) sample[last] = values[i];
  }
  const edges = new Float32Array(size).fill(ABOVE_ALL);
  placeEdges(sample, edges.subarray(0, size - 1));
  return edges;
}

/** Cuts between distinct values, sharing the rows still unbinned equally among the bins still free. */
function placeEdges(sorted: Float32Array, edges: Float32Array): void {
  let distinct = 1;
  for (let i = 1; i < sorted.length; i++) if (sorted[i] > sorted[i - 1]) distinct++;
  const everyValue = distinct <= edges.length + 1;
  for (let i = 1, start = 0, placed = 0; i < sorted.length && placed < edges.length; i++) {
    if (sorted[i] === sorted[i - 1]) continue;
    const share = (sorted.length - start) / (edges.length + 1 - placed);
    const beforeLongRun = sorted[i + Math.ceil(share)] === sorted[i];
    if (!everyValue && i - start < share && !beforeLongRun) continue;
    edges[placed++] = (sorted[i - 1] + sorted[i]) / 2;
    start = i;
  }
}

/** Bins the features and makes them the tree kernels' input. One constant column follows, to pad column samples. */
export function loadBins(binning: Binning, features: Features, allocate: Allocate, kernels: LearnerKernels): void {
  const { size, columns } = binning;
  const length = padded(features.rows);
  const bins = allocate(Uint8Array, length * (columns.length + 1));
  const values = allocate(Float32Array, length);
  const edges = allocate(Float32Array, size);
  for (const [index, column] of columns.entries()) {
    values.set(featureValues(features, column));
    edges.set(binning.edges.subarray(index * size, (index + 1) * size));
    kernels.binValues(bins.byteOffset + index * length, values.byteOffset, length, edges.byteOffset, size);
  }
  kernels.useBins(bins.byteOffset, length, size);
}
