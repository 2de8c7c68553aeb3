// Rows that repeat another, as after pasting a file twice or oversampling. A model tested on one has seen its label.
import { range, sum, tally } from "../../base/arrays.js";
import type { Warning } from "../../base/errors.js";
import type { Cohort } from "../cohort.js";
import { sharedInts } from "../columns.js";
import { trainingRows } from "../splits.js";
import { counted, quote } from "../wording.js";
import { type EqualRows, findEqualRows } from "./equal-rows.js";

/** A row, and the first row that it equals. */
type Pair = [row: number, first: number];

/** Among copies, so many pairs should differ in their labels by chance, and at most this share of them do. */
const AGREEMENT = { expected: 6, share: 0.1 };
/** Patterns commoner than this, in multiples of ln(rows), recur by chance and may simply decide the label. */
const LEAST_RARITY = 1.5;

/** Coarse columns make equal rows of different patients too, but those do not always share their label. */
function agreeTooWell(pairs: Pair[], { labels, classes }: Cohort): boolean {
  const own = Int32Array.from(pairs, ([row]) => labels[row]);
  const expected = pairs.length - sum(tally(own, classes.length).map((count) => count ** 2)) / pairs.length;
  const differing = pairs.filter(([row, first]) => labels[row] !== labels[first]).length;
  return expected >= AGREEMENT.expected && differing <= AGREEMENT.share * expected;
}

function joined(patients: Int32Array, pairs: Pair[]): Int32Array {
  const parents = range(patients.reduce((most, patient) => Math.max(most, patient)) + 1);
  const rootOf = (patient: number): number => {
    let at = patient;
    for (; parents[at] !== at; at = parents[at]) parents[at] = parents[parents[at]];
    return at;
  };
  for (const [row, first] of pairs) parents[rootOf(patients[row])] = rootOf(patients[first]);
  const result = sharedInts(patients.length);
  result.set(patients.map(rootOf));
  return result;
}

/** Makes one patient of sure copies within the training rows, and within each held-out set. Labels decide only warnings. */
export function joinTwins(cohort: Cohort): { patients: Int32Array; warnings: Warning[] } {
  const { ids, patients, split, external } = cohort;
  const training = trainingRows(cohort);
  const groups = findEqualRows(cohort, training);
  const sure = groups.filter(({ areCopies }) => areCopies);
  const possible = groups.filter(
    ({ areCopies, rarity }) => !areCopies && rarity > LEAST_RARITY * Math.log(training.length),
  );
  const sets = [
    { place: "the training rows", rows: training },
    ...(split ? [{ place: "the test rows", rows: split.test }] : []),
    ...external.map(({ name, rows }) => ({ place: `the external cohort ${quote(name)}`, rows })),
  ];
  const setOf = new Int32Array(cohort.rows);
  for (const [set, { rows }] of sets.entries()) for (const row of rows) setOf[row] = set;

  /** The rows of one set that equal another patient's row of the set `original`. */
  const pairsOf = (among: EqualRows[], set: number, original: number): Pair[] =>
    among.flatMap(({ rows }) => {
      const first = rows.find((row) => setOf[row] === original);
      if (first === undefined) return [];
      return rows
        .filter((row) => setOf[row] === set && patients[row] !== patients[first])
        .map((row): Pair => [row, first]);
    });
  const likelyIn = (set: number): Pair[] => {
    const pairs = pairsOf(possible, set, 0);
    return agreeTooWell(pairs, cohort) ? pairs : [];
  };
  const about = (pairs: Pair[], code: string, say: (rows: string) => string): Warning[] => {
    const message = say(counted(pairs.length, "row repeats", "rows repeat"));
    return pairs.length > 0 ? [{ code, message, ids: pairs.slice(0, 3).map(([row]) => ids[row]) }] : [];
  };

  const copies = sets.flatMap((_, set) => pairsOf(sure, set, set));
  const warnings = [
    ...about(
      copies,
      "repeated-rows",
      (repeat) =>
        `${repeat} another in every column of the views. Equal rows count as one patient, so that no model is tested on a copy of its training rows. Remove them if they are copies.`,
    ),
    ...about(
      likelyIn(0),
      "copied-rows",
      (repeat) =>
        `${repeat} another in every column of the views, and in the label far more often than chance allows. If they are copies, this result is much too good: remove them.`,
    ),
    ...sets.flatMap(({ place }, set) =>
      about(
        set > 0 ? [...pairsOf(sure, set, 0), ...likelyIn(set)] : [],
        "copied-rows",
        (repeat) =>
          `In ${place}, ${repeat} a training row. If the models have seen those cases, their scores there are too good.`,
      ),
    ),
  ];
  return { patients: copies.length > 0 ? joined(patients, copies) : patients, warnings };
}
