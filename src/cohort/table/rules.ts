import type { Step } from "../../base/context.js";

/** `(clamp(x, low, high) − centre) / scale`, with `fill` for a missing x. A sparse feature's centre is 0. */
export interface ValueFeature {
  kind: "value";
  fill: number;
  low: number;
  high: number;
  centre: number;
  scale: number;
  /** The mean and standard deviation of the training values, without filled cells. New rows are compared with them. */
  seen: [number, number];
  sparse: boolean;
}

/** 1 where the cell is missing. */
export interface MissingFeature {
  kind: "missing";
  sparse: boolean;
}

/** 1 where the cell is `level`, or, if that is null, any level that is not among the column's `common` ones. */
export interface LevelFeature {
  kind: "level";
  level: string | null;
  sparse: boolean;
}

export interface NumericRule {
  kind: "numeric";
  name: string;
  features: Array<ValueFeature | MissingFeature>;
}

export interface CategoricalRule {
  kind: "categorical";
  name: string;
  /** The levels of the training rows, most frequent first. The rare ones are pooled. */
  common: string[];
  rare: string[];
  features: Array<LevelFeature | MissingFeature>;
}

export type ColumnRule = NumericRule | CategoricalRule;

/** A column that gives no feature, or whose values another column already gives. */
export type DroppedColumn =
  { name: string; reason: "constant" | "one-hot" } | { name: string; reason: "duplicate"; of: string };

/** The output is each column's features, in order. */
export interface TableTransform extends Step {
  type: "table-view";
  version: 1;
  columns: ColumnRule[];
  dropped: DroppedColumn[];
}

/** A rule as first fitted, with what the search for redundant features needs to know about each of its features. */
export interface FittedColumn<Rule = ColumnRule> {
  rule: Rule;
  prints: Fingerprint[];
}

export interface Fingerprint {
  /** The size of the standardised feature's projection on a random probe. Affine copies share it. */
  key: number;
  /** For a numeric column of zeros and ones: how many ones it has, and the probe's sum over them. */
  ones?: { count: number; probeSum: number };
}

/** Features with a smaller share of non-zero values are stored sparse. */
export const SPARSE_SHARE = 0.25;

/** The fingerprint of a 0/1 feature that is 1 in `count` of `rows` rows. */
export function indicatorPrint(count: number, probeSum: number, rows: number): Fingerprint {
  return { key: Math.abs(probeSum) / Math.sqrt(count * (1 - count / rows)) };
}
