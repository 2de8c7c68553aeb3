// Numbers that probably stand for "missing", though --missing does not list them.

const LARGE = [2, 3, 4, 5, 6].flatMap((length) => {
  const [sevens, eights, nines] = ["7", "8", "9"].map((digit) => Number(digit.repeat(length)));
  // Surveys count down from the nines for "refused" and "don't know".
  return [sevens, eights, nines - 2, nines - 1, nines, nines + 0.9];
});
export const USUAL_CODES = new Set([-1, -9, ...LARGE.flatMap((code) => [code, -code])]);

/** The usual codes among `rows` that are the column's only negative values, or lie further from the rest than its range. */
export function findSentinels(values: ArrayLike<number>, rows: Int32Array): number[] {
  const counts = new Map<number, number>();
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    if ((value >= 77 || value <= -1) && USUAL_CODES.has(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
    else {
      if (value < least) least = value;
      if (value > most) most = value;
    }
  }
  if (least > most) return [];
  const span = most - least;
  const isSuspect = ([code, count]: [number, number]): boolean => {
    // A column of −1, 0 and 1 is a signed code.
    if (code < 0 && least >= 0) return code !== -1 || most > 1;
    return count > 1 && span > 0 && Math.abs(code) > 9 && (code > most + span || code < least - span);
  };
  return [...counts].filter(isSuspect).map(([code]) => code);
}
