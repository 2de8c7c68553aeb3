/** A byte offset into scratch memory. */
type At = number;
type LossKernel = (slopes: At, scores: At, targets: At, weights: At, length: number) => number;

/** The learners' part of `kernels/`, where each function is described. */
export interface LearnerKernels {
  clear(start: At, bytes: number): void;
  addColumns(out: At, columns: At, weights: At, count: number, length: number): void;
  dotColumns(out: At, columns: At, vector: At, count: number, length: number): void;
  addSparseColumns(out: At, starts: At, pairs: At, weights: At, count: number): void;
  dotSparseColumns(out: At, starts: At, pairs: At, vector: At, count: number): void;
  logisticLoss: LossKernel;
  squaredLoss: LossKernel;
  binValues(out: At, values: At, length: number, edges: At, size: number): void;
  extremes(out: At, values: At, length: number): void;
  gaussian(out: At, columns: At, centre: At, rates: At, count: number, length: number): void;
  useBins(bins: At, length: number, count: number): void;
  useBuffers(work: At, histograms: At, gains: At): void;
  useSettings(logistic: boolean, depth: number, rate: number, ridge: number, leastCurvature: number): void;
  growTree(tree: At, slopes: At, weights: At, columns: At, count: number, share: number, seed: number): void;
  addTree(scores: At, tree: At, depth: number): void;
}

/** The kernels work on four values at a time. */
export function padded(length: number): number {
  return Math.ceil(length / 4) * 4;
}
