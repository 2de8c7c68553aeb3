// Rows that repeat another, as after pasting a file twice. A model tested on one has already seen its label.
import { range, sum, tally } from "../base/arrays.js";
import type { Warning } from "../base/errors.js";
import type { Cohort, Column } from "./cohort.js";
import { sharedInts } from "./columns.js";
import { SUMMARIES } from "./events/summaries.js";
import { counted, quote } from "./wording.js";

/** A row, and the first training row that it equals. */
type Pair = [row: number, first: number];

/** More equal rows than this are a common pattern, not copies of one patient. */
const MOST_COPIES = 20;
/** Among copies, so many pairs should differ in their labels by chance, and at most this share of them do. */
const COPIES = { expected: 6, share: 0.1 };

/** A 64-bit hash of each row's cells in the table and events views. */
function rowPrints({ views, rows }: Cohort): string[] {
  const [low, high] = [new Int32Array(rows), new Int32Array(rows)];
  const cell = new Float64Array(1);
  const words = new Int32Array(cell.buffer);
  const mix = (row: number, value: number): void => {
    cell[0] = Number.isNaN(value) ? Number.MAX_VALUE : value;
    const mixed = Math.imul(low[row] ^ words[1], 0x9e3779b1) ^ words[0];
    low[row] = Math.imul(high[row] ^ (mixed >>> 15) ^ words[0], 0x85ebca6b);
    high[row] = mixed ^ (low[row] >>> 13);
  };
  const mixColumn = (column: Column): void => {
    const cells = column.kind === "numeric" ? column.values : column.codes;
    for (let row = 0; row < rows; row++) mix(row, cells[row]);
  };
  for (const view of Object.values(views)) {
    (view.kind === "table" ? view.columns : view.extra).forEach(mixColumn);
    if (view.kind !== "events") continue;
    const { codes, starts, entryRows, counts, summaries } = view;
    for (let code = 0; code < codes.length; code++) {
      for (let entry = starts[code]; entry < starts[code + 1]; entry++)
        for (const value of [code, counts[entry], summaries[SUMMARIES.length * entry]]) mix(entryRows[entry], value);
    }
  }
  return Array.from(low, (word, row) => `${word},${high[row]}`);
}

/** Coarse columns make equal rows of different patients too, but those do not always share their label. */
function areCopies(pairs: Pair[], { labels, classes }: Cohort): boolean {
  const own = Int32Array.from(pairs, ([row]) => labels[row]);
  const expected = pairs.length - sum(tally(own, classes.length).map((count) => count ** 2)) / pairs.length;
  const differing = pairs.filter(([row, first]) => labels[row] !== labels[first]).length;
  return expected >= COPIES.expected && differing <= COPIES.share * expected;
}

function joined(patients: Int32Array, pairs: Pair[]): Int32Array {
  const parents = range(patients.reduce((most, patient) => Math.max(most, patient)) + 1);
  const rootOf = (patient: number): number => (parents[patient] === patient ? patient : rootOf(parents[patient]));
  for (const [row, first] of pairs) parents[rootOf(patients[row])] = rootOf(patients[first]);
  const result = sharedInts(patients.length);
  result.set(patients.map(rootOf));
  return result;
}

/** Makes one patient of copies among the training rows. Copies in held-out sets are only warned of. */
export function joinTwins(cohort: Cohort): { patients: Int32Array; warnings: Warning[] } {
  const { ids, patients, split, external } = cohort;
  const prints = rowPrints(cohort);
  const training = split?.train ?? cohort.development;
  const groups = new Map<string, number[]>();
  for (const row of training) groups.get(prints[row])?.push(row) ?? groups.set(prints[row], [row]);
  const copiesIn = (rows: Int32Array): Pair[] => {
    const pairs = Array.from(rows).flatMap((row): Pair[] => {
      const group = groups.get(prints[row]);
      return group && group.length <= MOST_COPIES && patients[group[0]] !== patients[row] ? [[row, group[0]]] : [];
    });
    return areCopies(pairs, cohort) ? pairs : [];
  };
  const about = (pairs: Pair[], code: string, say: (repeat: string) => string): Warning[] => {
    const message = say(`${counted(pairs.length, "row")} repeat the label and every column of`);
    return pairs.length > 0 ? [{ code, message, ids: pairs.slice(0, 3).map(([row]) => ids[row]) }] : [];
  };

  const repeated = copiesIn(training);
  const heldOut = [
    ...(split ? [{ place: "the test rows", rows: split.test }] : []),
    ...external.map(({ name, rows }) => ({ place: `the external cohort ${quote(name)}`, rows })),
  ];
  const warnings = [
    ...about(
      repeated,
      "repeated-rows",
      (repeat) =>
        `${repeat} another row. Equal rows count as one patient, so that no model is tested on a copy of its training rows. Remove them if they are copies.`,
    ),
    ...heldOut.flatMap(({ place, rows }) =>
      about(
        copiesIn(rows),
        "copied-rows",
        (repeat) =>
          `In ${place}, ${repeat} a training row. If the models have seen those cases, their scores there are too good.`,
      ),
    ),
  ];
  return { patients: repeated.length > 0 ? joined(patients, repeated) : patients, warnings };
}
