import { mean, pick, range } from "../base/arrays.js";
import type { Cohort, Split } from "../cohort/cohort.js";
import { type Matrix, pickRows, zeros } from "../linalg/matrix.js";
import type { HeldOut } from "./outcome.js";

export type Probabilities = HeldOut["probabilities"];

/** The rows at the given positions, for every model. */
export function pickProbabilities(probabilities: Probabilities, positions: ArrayLike<number>): Probabilities {
  return Object.fromEntries(Object.entries(probabilities).map(([name, matrix]) => [name, pickRows(matrix, positions)]));
}

/** Joins each fold's predictions for its test rows, in the cohort's order. */
export function poolFolds(splits: Split[], predictions: Probabilities[]): HeldOut {
  const rows = Int32Array.from(splits.flatMap(({ test }) => [...test]));
  const folds = Int32Array.from(splits.flatMap(({ test }, fold) => [...test].fill(fold)));
  const stack = (name: string): Matrix => {
    const stacked = zeros(rows.length, predictions[0][name].cols);
    let at = 0;
    for (const { [name]: part } of predictions) {
      stacked.data.set(part.data, at);
      at += part.data.length;
    }
    return stacked;
  };
  const order = range(rows.length).sort((a, b) => rows[a] - rows[b]);
  const stacked = Object.fromEntries(Object.keys(predictions[0]).map((name) => [name, stack(name)]));
  return {
    evaluation: "internal",
    kind: "internal",
    rows: pick(rows, order),
    folds: pick(folds, order),
    probabilities: pickProbabilities(stacked, order),
  };
}

/** Every external row, set after set: the test rows of the final fit. */
export function externalRows({ external }: Cohort): Int32Array {
  return Int32Array.from(external.flatMap(({ rows }) => [...rows])).sort();
}

/** Cuts the final fit's predictions for `externalRows` into one part for each external set. */
export function splitExternal(cohort: Cohort, probabilities: Probabilities): HeldOut[] {
  const positions = new Map([...externalRows(cohort)].map((row, position) => [row, position]));
  return cohort.external.map(({ name, rows }) => ({
    evaluation: name,
    kind: "external",
    rows,
    probabilities: pickProbabilities(
      probabilities,
      rows.map((row) => positions.get(row) as number),
    ),
  }));
}

/** The internal predictions of each site that has any; nothing where there is only one. */
export function splitBySite({ sites }: Cohort, internal: HeldOut): HeldOut[] {
  const members = (sites?.levels ?? []).map((): number[] => []);
  for (const [position, row] of internal.rows.entries()) members[sites?.codes[row] ?? -1]?.push(position);
  const parts = (sites?.levels ?? [])
    .map((evaluation, code) => ({
      evaluation,
      kind: internal.kind,
      rows: pick(internal.rows, members[code]),
      probabilities: pickProbabilities(internal.probabilities, members[code]),
    }))
    .filter(({ rows }) => rows.length > 0);
  return parts.length > 1 ? parts : [];
}

/** The share of the rows outside the first class: with two classes, the prevalence. */
export function prevalence({ labels }: Cohort, rows: Int32Array): number {
  return mean(pick(labels, rows).map((label) => Number(label > 0)));
}
