// Rows that repeat another, as after pasting a file twice. A model tested on one has already seen its label.
import { range } from "../base/arrays.js";
import type { Warning } from "../base/errors.js";
import type { Cohort, Column } from "./cohort.js";
import { sharedInts } from "./columns.js";
import { codeColumns } from "./events/codes.js";
import { counted, quote } from "./wording.js";

/** How common a value is comes from at most this many rows. */
const SAMPLE = 2000;
/** More equal rows than this are a placeholder, not copies of one patient. */
const MOST_COPIES = 20;
/** Were the columns independent, one cohort in e⁷ would have a pair this rare by chance. */
const SPARE_NATS = 7;

function columnsOf({ views }: Cohort): Column[] {
  return Object.values(views).flatMap((view) => {
    if (view.kind === "table") return view.columns;
    // A code's count and its mean value: the other summaries would make one coincidence look like four.
    return view.kind === "events" ? codeColumns(view).flatMap(({ columns }) => columns.slice(0, 2)) : [];
  });
}

function cellsOf(column: Column): Float64Array | Float32Array | Int32Array {
  return column.kind === "numeric" ? column.values : column.codes;
}

/** Groups of rows with the same cells, by a 64-bit hash. */
function equalRows(columns: Column[], rows: number): number[][] {
  const [low, high] = [new Int32Array(rows), new Int32Array(rows)];
  const cell = new Float64Array(1);
  const words = new Int32Array(cell.buffer);
  for (const column of columns) {
    const cells = cellsOf(column);
    for (let row = 0; row < rows; row++) {
      cell[0] = Number.isNaN(cells[row]) ? Number.MAX_VALUE : cells[row];
      const mixed = Math.imul(low[row] ^ words[1], 0x9e3779b1) ^ words[0];
      low[row] = Math.imul(high[row] ^ (mixed >>> 15) ^ words[0], 0x85ebca6b);
      high[row] = mixed ^ (low[row] >>> 13);
    }
  }
  const groups = new Map<string, number[]>();
  for (let row = 0; row < rows; row++) {
    const key = `${low[row]},${high[row]}`;
    groups.get(key)?.push(row) ?? groups.set(key, [row]);
  }
  return [...groups.values()].filter(({ length }) => length > 1 && length <= MOST_COPIES);
}

/** Keeps the groups whose values are too rare to be a coincidence. Missing cells come in blocks, and do not count. */
function beyondChance(groups: number[][], columns: Column[], rows: number): number[][] {
  const size = Math.min(SAMPLE, rows);
  const nats = new Float64Array(groups.length);
  for (const column of groups.length > 0 ? columns : []) {
    const cells = cellsOf(column);
    const counts = new Map<number, number>();
    for (let i = 0; i < size; i++) {
      const value = cells[Math.floor((i * rows) / size)];
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    for (const [index, [row]] of groups.entries()) {
      const isMissing = column.kind === "numeric" ? Number.isNaN(cells[row]) : cells[row] < 0;
      if (!isMissing) nats[index] += Math.log(size / (counts.get(cells[row]) ?? 1));
    }
  }
  return groups.filter((_, index) => nats[index] > 2 * Math.log(rows) + SPARE_NATS);
}

/** Makes one patient of equal rows within the training rows or a held-out set, and warns of those across them. No label is read. */
export function joinTwins(cohort: Cohort): { patients: Int32Array; warnings: Warning[] } {
  const { rows, ids, split, external } = cohort;
  const columns = columnsOf(cohort);
  const groups = beyondChance(equalRows(columns, rows), columns, rows);
  if (groups.length === 0) return { patients: cohort.patients, warnings: [] };

  const sets = [
    { name: "the training rows", rows: split?.train ?? cohort.development },
    ...(split ? [{ name: "the test rows", rows: split.test }] : []),
    ...external.map(({ name, rows }) => ({ name: `the external cohort ${quote(name)}`, rows })),
  ];
  const setOf = new Int32Array(rows);
  for (const [index, set] of sets.entries()) for (const row of set.rows) setOf[row] = index;
  const parents = range(cohort.patients.reduce((most, patient) => Math.max(most, patient)) + 1);
  const patientOf = (row: number): number => {
    let patient = cohort.patients[row];
    while (parents[patient] !== patient) patient = parents[patient];
    return patient;
  };
  const joined: number[] = [];
  const seenInTraining = sets.map((): number[] => []);
  for (const group of groups) {
    for (const row of group) {
      const first = group.find((other) => setOf[other] === setOf[row]) as number;
      if (setOf[row] > 0 && group.some((other) => setOf[other] === 0)) seenInTraining[setOf[row]].push(row);
      if (patientOf(row) === patientOf(first)) continue;
      parents[patientOf(row)] = patientOf(first);
      joined.push(row);
    }
  }

  const about = (twins: number[], code: string, message: string): Warning[] =>
    twins.length > 0 ? [{ code, message, ids: twins.slice(0, 3).map((row) => ids[row]) }] : [];
  const warnings = [
    ...about(
      joined,
      "repeated-rows",
      `${counted(joined.length, "row repeats", "rows repeat")} another in every column of the views. Equal rows count as one patient, ` +
        "so that no model is tested on a copy of its training rows. Remove them if they are copies.",
    ),
    ...seenInTraining.flatMap((twins, index) =>
      about(
        twins,
        "copied-rows",
        `In ${sets[index].name}, ${counted(twins.length, "row repeats", "rows repeat")} a training row in every column of the views. ` +
          "The models have seen those cases, so their scores there are too good. Remove the copies.",
      ),
    ),
  ];
  const patients = sharedInts(rows);
  for (let row = 0; row < rows; row++) patients[row] = patientOf(row);
  return { patients, warnings };
}
