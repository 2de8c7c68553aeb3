import fc from "fast-check";
import { UserError } from "../../../dist/base/errors.js";

/** `DAMAGE_RUNS=2000` searches longer than the suite does. */
export const seeded = (numRuns: number) => ({ seed: 1, numRuns: Number(process.env.DAMAGE_RUNS ?? numRuns) });

/** Passes on a result or a UserError. A hang meets the test's time limit. */
export async function survives(attempt: () => unknown): Promise<void> {
  try {
    await attempt();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

/** A file with a few bytes changed, half of them where headers are, and sometimes cut short. */
export function damagedBytes(original: Uint8Array): fc.Arbitrary<Buffer> {
  const place = fc.oneof(fc.nat(Math.min(original.length, 400) - 1), fc.nat(original.length - 1));
  const edits = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 4 });
  return fc.tuple(edits, fc.option(fc.nat(original.length), { freq: 2 })).map(([changes, cut]) => {
    const bytes = Buffer.from(original);
    for (const [at, byte] of changes) bytes[at] = byte;
    return bytes.subarray(0, cut ?? bytes.length);
  });
}

/** One path for each kind of place: of a list, only the first item. */
function pathsOf(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== "object" || value === null) return [];
  const keys = Object.keys(value).slice(0, Array.isArray(value) ? 1 : undefined);
  return keys.flatMap((key) => [[...path, key], ...pathsOf(value[key], [...path, key])]);
}

/** Valid JSON in which one value is lost or replaced. */
export function damagedJson(original: object): fc.Arbitrary<string> {
  const others = fc.constantFrom(undefined, null, "", "x", -1, 0, 1e300, true, [], {}, [null], [[]]);
  return fc.tuple(fc.constantFrom(...pathsOf(original)), others).map(([path, other]) => {
    const copy = structuredClone(original);
    path.slice(0, -1).reduce((holder, key) => holder[key], copy)[path.at(-1)] = other;
    return JSON.stringify(copy);
  });
}
