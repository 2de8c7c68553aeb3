import type { FeatureColumn, SparseColumn } from "../../linalg/features.js";
import type { NumericColumn } from "../cohort.js";
import { farFences } from "./fences.js";
import { type FittedColumn, indicatorPrint, type NumericRule, SPARSE_SHARE, type ValueFeature } from "./rules.js";

/** Variation below this share of a column's size is rounding error. */
const ROUNDING = 1e-13;

/** Moves a fence in to the last value inside it, so that wild values weigh no more than ordinary extremes. */
function lastInside(observed: Float64Array, median: number, fence: number): number {
  const side = Math.sign(fence - median);
  let last = median;
  for (const value of observed) if ((value - last) * side > 0 && (fence - value) * side >= 0) last = value;
  return last;
}

/** `probe` has one centred weight for each of `rows`; `scratch` is as long. */
export function fitNumeric(
  { name, values }: NumericColumn,
  rows: Int32Array,
  probe: Float64Array,
  scratch: Float64Array,
): FittedColumn<NumericRule> {
  const fitted: FittedColumn<NumericRule> = { rule: { kind: "numeric", name, features: [] }, prints: [] };
  const n = rows.length;
  let count = 0;
  let missingProbe = 0;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < n; i++) {
    const value = values[rows[i]];
    if (Number.isNaN(value)) missingProbe += probe[i];
    else {
      scratch[count++] = value;
      if (value < min) min = value;
      if (value > max) max = value;
    }
  }
  if (min < max) {
    const observed = scratch.subarray(0, count);
    const fences = farFences(observed);
    const fill = fences.median;
    const low = min < fences.low ? lastInside(observed, fill, fences.low) : fences.low;
    const high = max > fences.high ? lastInside(observed, fill, fences.high) : fences.high;
    // Moments about the median, so that a large offset costs no precision. Filled cells add nothing to them.
    let sum = 0;
    let squares = 0;
    let projection = 0;
    let differing = 0;
    for (let i = 0; i < n; i++) {
      const value = values[rows[i]];
      if (Number.isNaN(value)) continue;
      const offset = Math.max(low, Math.min(value, high)) - fill;
      sum += offset;
      squares += offset * offset;
      projection += offset * probe[i];
      differing += Number(offset !== 0);
    }
    const scale = Math.sqrt(squares / n - (sum / n) ** 2);
    if (scale > ROUNDING * Math.abs(fill)) {
      const sparse = fill === 0 && differing < SPARSE_SHARE * n;
      const binary = min === 0 && max === 1 && count === n && observed.every((value) => value === 0 || value === 1);
      const seen: ValueFeature["seen"] = [
        fill + sum / count,
        Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2)),
      ];
      fitted.rule.features.push({
        kind: "value",
        fill,
        low,
        high,
        centre: sparse ? 0 : fill + sum / n,
        scale,
        seen,
        sparse,
      });
      fitted.prints.push({
        key: Math.abs(projection) / (scale * Math.sqrt(n)),
        ones: binary ? { count: Math.round(sum + fill * n), probeSum: projection } : undefined,
      });
    }
  }
  if (count > 0 && count < n) {
    fitted.rule.features.push({ kind: "missing", sparse: n - count < SPARSE_SHARE * n });
    fitted.prints.push(indicatorPrint(n - count, missingProbe, n));
  }
  return fitted;
}

function scaled(
  { fill, low, high, centre, scale }: ValueFeature,
  values: Float64Array,
  rows: Int32Array,
): Float32Array {
  const output = new Float32Array(rows.length);
  const factor = 1 / scale;
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    output[i] = ((Number.isNaN(value) ? fill : Math.max(low, Math.min(value, high))) - centre) * factor;
  }
  return output;
}

function missing(values: Float64Array, rows: Int32Array): Float32Array {
  const output = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) output[i] = Number(Number.isNaN(values[rows[i]]));
  return output;
}

function compressed(dense: Float32Array): SparseColumn {
  let count = 0;
  for (let i = 0; i < dense.length; i++) count += Number(dense[i] !== 0);
  const column = { rows: new Int32Array(count), values: new Float32Array(count) };
  for (let i = 0, next = 0; next < count; i++) {
    column.rows[next] = i;
    column.values[next] = dense[i];
    next += Number(dense[i] !== 0);
  }
  return column;
}

export function applyNumeric({ features }: NumericRule, { values }: NumericColumn, rows: Int32Array): FeatureColumn[] {
  return features.map((feature) => {
    const dense = feature.kind === "value" ? scaled(feature, values, rows) : missing(values, rows);
    return feature.sparse ? compressed(dense) : dense;
  });
}
