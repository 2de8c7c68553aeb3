import type { Column } from "./cohort.js";

/** A single column with a higher AUROC than this is more likely a copy of the outcome than a predictor of it. */
const LEAK = 0.98;
/** Rows of the class, and of the others, that are compared. */
const SAMPLE = 300;

function spaced(rows: Int32Array): Int32Array {
  const size = Math.min(SAMPLE, rows.length);
  return Int32Array.from({ length: size }, (_, i) => rows[Math.floor((i * rows.length) / size)]);
}

function order(a: number, b: number): number {
  return a > b ? 1 : a === b ? 0.5 : 0;
}

/** The AUROC of `score`. A few pairs are tried first, and 0.5 is returned if they already rule a leak out. */
function separation(score: (row: number, inside: boolean) => number, inside: Int32Array, outside: Int32Array): number {
  const tried = Math.max(inside.length, outside.length);
  let wins = 0;
  for (let i = 0; i < tried; i++) {
    wins += order(score(inside[i % inside.length], true), score(outside[i % outside.length], false));
    if (i === 39 && Math.abs(wins / 40 - 0.5) < 0.25) return 0.5;
  }
  if (Math.abs(wins / tried - 0.5) < 0.35) return 0.5;
  const others = Float64Array.from(outside, (row) => score(row, false));
  wins = 0;
  for (const row of inside) {
    const own = score(row, true);
    for (const other of others) wins += order(own, other);
  }
  return wins / (inside.length * outside.length);
}

function columnSeparation(column: Column, inside: Int32Array, outside: Int32Array): number {
  if (column.kind === "numeric") {
    const { values } = column;
    // Being missing can give the outcome away too, as with a date of death. A negative value may be a code for it.
    const scores = [
      (row: number) => (Number.isNaN(values[row]) ? Number.NEGATIVE_INFINITY : values[row]),
      (row: number) => (Number.isNaN(values[row]) ? Number.POSITIVE_INFINITY : values[row]),
      (row: number) => (values[row] >= 0 ? values[row] : Number.POSITIVE_INFINITY),
    ];
    const areas = scores.map((score) => separation(score, inside, outside));
    return 0.5 + Math.max(...areas.map((area) => Math.abs(area - 0.5)));
  }
  const { codes, levels } = column;
  const [within, without] = [inside, outside].map((rows) => {
    const counts = new Int32Array(levels.length + 1);
    for (const row of rows) counts[codes[row] + 1]++;
    return counts;
  });
  // A row is scored by the other rows of its level, so a column of unique values scores nothing.
  const share = (row: number, own: boolean): number => {
    const [a, b] = [within[codes[row] + 1] - Number(own), without[codes[row] + 1] - Number(!own)];
    return (a + 0.5) / (a + b + 1);
  };
  return separation(share, inside, outside);
}

/** The columns that alone tell some class from the others almost perfectly among `rows`. */
export function findLeaks(columns: Column[], labels: Int32Array, classes: number, rows: Int32Array): Column[] {
  const contrasts = Array.from({ length: classes === 2 ? 1 : classes }, (_, label) => ({
    inside: spaced(rows.filter((row) => labels[row] === label)),
    outside: spaced(rows.filter((row) => labels[row] !== label)),
  }));
  return columns.filter((column) =>
    contrasts.some(({ inside, outside }) => columnSeparation(column, inside, outside) > LEAK),
  );
}
