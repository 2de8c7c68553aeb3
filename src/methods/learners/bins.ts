import { type FeatureColumn, type Features, isDense } from "../../linalg/features.js";
import { columnOf } from "../../linalg/matrix.js";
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

/** The models of a split share their columns, so each is sorted and binned once. */
const known = new WeakMap<FeatureColumn, { edges: Float32Array; bins: Uint8Array }>();

/** Finds quantile bins, in which labels play no part, and makes the binned features the tree kernels' input. */
export function fitBins(features: Features, size: number, allocate: Allocate, kernels: LearnerKernels): Binning {
  const counts = features.columns.map((column) => (isDense(column) ? features.rows + 1 : column.rows.length));
  const denseCount = features.columns.filter(isDense).length;
  const byCount = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const columns = Int32Array.from(byCount.slice(0, denseCount + MOST_SPARSE_COLUMNS)).sort();
  const binning = { size, columns, edges: new Float32Array(columns.length * size) };
  loadBins(binning, features, allocate, kernels, true);
  return binning;
}

/** Makes the binned features the tree kernels' input. One constant column follows, to pad column samples. */
export function loadBins(
  binning: Binning,
  features: Features,
  allocate: Allocate,
  kernels: LearnerKernels,
  findsEdges = false,
): void {
  const { size, columns } = binning;
  const length = padded(features.rows);
  const all = allocate(Uint8Array, length * (columns.length + 1));
  const [loadedEdges, ends] = [allocate(Float32Array, size), allocate(Float32Array, 2)];
  const read = columnReader(features, allocate, kernels);
  for (const [index, column] of columns.entries()) {
    const edges = binning.edges.subarray(index * size, (index + 1) * size);
    const bins = all.subarray(index * length, (index + 1) * length);
    const before = features.minus ? undefined : known.get(features.columns[column]);
    if (before?.edges.length === size && (findsEdges || before.edges.every((edge, i) => edge === edges[i]))) {
      edges.set(before.edges);
      bins.set(before.bins);
      continue;
    }
    const values = read(column);
    if (findsEdges) {
      kernels.extremes(ends.byteOffset, values.byteOffset, values.length);
      placeEdges(sortedSample(values, size, ends), edges.fill(ABOVE_ALL).subarray(0, size - 1));
    }
    loadedEdges.set(edges);
    kernels.binValues(bins.byteOffset, values.byteOffset, length, loadedEdges.byteOffset, size);
    if (findsEdges && !features.minus)
      known.set(features.columns[column], { edges: edges.slice(), bins: bins.slice() });
  }
  kernels.useBins(all.byteOffset, length, size);
}

/** Reads columns into one scratch array, with the low-rank term applied. */
function columnReader(
  features: Features,
  allocate: Allocate,
  kernels: LearnerKernels,
): (index: number) => Float32Array {
  const { rows, columns, minus } = features;
  const [length, rank] = [padded(rows), minus?.scores.cols ?? 0];
  const [values, weights, scores] = [length, padded(rank), padded(rank) * length].map((n) => allocate(Float32Array, n));
  for (let k = 0; minus && k < rank; k++) scores.set(columnOf(minus.scores, k), k * length);
  return (index) => {
    const column = columns[index];
    if (isDense(column)) values.set(column);
    else {
      kernels.clear(values.byteOffset, values.byteLength);
      for (let i = 0; i < column.rows.length; i++) values[column.rows[i]] = column.values[i];
    }
    for (let k = 0; minus && k < rank; k++) weights[k] = -minus.loadings.data[index * rank + k];
    kernels.addColumns(values.byteOffset, scores.byteOffset, weights.byteOffset, weights.length, length);
    return values.subarray(0, rows);
  };
}

/** Its ends are the column's extremes, which gives a rare value its own bin even where the sample missed it. */
function sortedSample(values: Float32Array, size: number, [least, most]: Float32Array): Float32Array {
  const sample = new Float32Array(Math.min(values.length, size * SAMPLE_PER_BIN));
  for (let i = 0; i < sample.length; i++) sample[i] = values[Math.floor((i * values.length) / sample.length)];
  return sample.sort().fill(least, 0, 1).fill(most, -1);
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
