import type { FitContext } from "../../base/context.js";
import { deriveSeed, Random } from "../../base/random.js";
import { crossCovariance } from "../../linalg/feature-moments.js";
import { type Features, featureValues, isDense } from "../../linalg/features.js";
import type { Matrix } from "../../linalg/matrix.js";

/** Patients of equal or similar size, as lists of rows. */
export type Stratum = number[][];

const SMALLEST_STRATUM = 20;
/** Permuted columns are made in batches of about this many numbers. */
const BATCH = 1 << 21;
/** Permutations stop at about this many operations, though never before there are 19. */
const BUDGET = 3e7;

/** Patients swap only with others of their size, or of neighbouring sizes where theirs is rare. */
export function stratifyPatients(patients: Int32Array): Stratum[] {
  const rowsOf = new Map<number, number[]>();
  patients.forEach((patient, row) => {
    const rows = rowsOf.get(patient);
    if (rows) rows.push(row);
    else rowsOf.set(patient, [row]);
  });
  const largestFirst = [...rowsOf.values()].sort((a, b) => b.length - a.length);
  const strata: Stratum[] = [[]];
  largestFirst.forEach((rows, i) => {
    const full = strata[strata.length - 1].length >= SMALLEST_STRATUM;
    if (full && rows.length < largestFirst[i - 1].length && largestFirst.length - i >= SMALLEST_STRATUM)
      strata.push([]);
    strata[strata.length - 1].push(rows);
  });
  return strata;
}

/** Permuting within strata keeps whatever goes with a patient's number of rows. That is not chance, so take it out. */
function centreWithinStrata(column: Float32Array, strata: Stratum[]): Float32Array {
  const centred = new Float32Array(column.length);
  for (const stratum of strata) {
    let total = 0;
    let count = 0;
    for (const rows of stratum) {
      for (const row of rows) total += column[row];
      count += rows.length;
    }
    for (const rows of stratum) for (const row of rows) centred[row] = column[row] - total / count;
  }
  return centred;
}

/** Fills `source` with the row that each row takes its values from. A smaller donor's rows are used again. */
function drawDonors(strata: Stratum[], random: Random, source: Int32Array): void {
  for (const stratum of strata) {
    const donors = random.shuffle(stratum.slice());
    for (let i = 0; i < stratum.length; i++) {
      const rows = stratum[i];
      const donor = donors[i];
      for (let k = 0; k < rows.length; k++) source[rows[k]] = donor[k < donor.length ? k : k % donor.length];
    }
  }
}

/** One less than a multiple of 20, so that the 95th percentile is one of the draws. Large problems vary least. */
function permutationCount(fixed: Features, movedColumns: number): number {
  const perColumn = fixed.columns.reduce(
    (work, column) => work + (isDense(column) ? fixed.rows / 30 : column.rows.length),
    4 * fixed.rows + fixed.columns.length ** 2 / 6,
  );
  return 20 * Math.max(1, Math.min(5, Math.floor(BUDGET / (20 * perColumn * movedColumns)))) - 1;
}

/**
 * The cross-covariances of `fixed` with `moved` when whole patients of `moved` are permuted. Each matrix yielded
 * holds one or more of them side by side.
 */
export async function* permutedCrossCovariances(
  fixed: Features,
  moved: Features,
  strata: Stratum[],
  context: FitContext,
): AsyncGenerator<Matrix> {
  const { rows } = moved;
  const centred = moved.columns.map((_, j) => centreWithinStrata(featureValues(moved, j), strata));
  const count = permutationCount(fixed, centred.length);
  const batch = Math.min(count, Math.ceil(BATCH / (rows * centred.length)));
  const buffer = new Float32Array(batch * centred.length * rows);
  const random = new Random(deriveSeed(context.seed, "chance level"));
  const source = new Int32Array(rows);
  for (let first = 0; first < count; first += batch) {
    const columns: Float32Array[] = [];
    for (let draw = first; draw < Math.min(count, first + batch); draw++) {
      context.check();
      drawDonors(strata, random, source);
      for (const column of centred) {
        const permuted = buffer.subarray(columns.length * rows, (columns.length + 1) * rows);
        for (let i = 0; i < rows; i++) permuted[i] = column[source[i]];
        columns.push(permuted);
      }
    }
    yield await crossCovariance(fixed, { rows, columns }, context);
  }
}

/** The value that a new permutation exceeds with probability 5%. Reused rows can push a draw past 1. */
export function chanceLevelOf(topCorrelations: number[]): number {
  const sorted = Float64Array.from(topCorrelations).sort();
  return Math.min(1, sorted[Math.round(0.95 * (sorted.length + 1)) - 1]);
}
