import type { Warning } from "../../base/errors.js";
import type { Column, NumericColumn } from "../cohort.js";
import { counted, listed, quote } from "../wording.js";
import type { TableTransform, ValueFeature } from "./rules.js";
import { findSentinels } from "./sentinels.js";

/** The first value that is clipped, other than `sentinels`. */
function firstWild(
  { values }: NumericColumn,
  rows: Int32Array,
  { low, high }: ValueFeature,
  sentinels: number[],
): number | undefined {
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    if ((value < low || value > high) && !sentinels.includes(value)) return value;
  }
  return undefined;
}

/** The first two of `levels` that differ only in case, width or a last full stop, in words. */
export function caseTwins(levels: string[]): string | undefined {
  const seen = new Map<string, string>();
  for (const level of levels) {
    const plain = level.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const twin = seen.get(plain);
    if (twin !== undefined) return `${quote(twin)} and ${quote(level)}`;
    seen.set(plain, level);
  }
  return undefined;
}

/** What is suspicious or redundant in the training `rows` that `transform` was fitted on. */
export function oddityWarnings(
  transform: TableTransform,
  columns: Column[],
  rows: Int32Array,
  role: string,
): Warning[] {
  const [sentinels, wilds, crowded, twins]: string[][] = [[], [], [], []];
  const codes = new Set<number>();
  transform.columns.forEach((rule, index) => {
    const column = columns[index];
    const name = quote(rule.name);
    const [feature] = rule.features;
    if (rule.kind === "categorical") {
      const { rare, common } = rule;
      if (rare.length > Math.max(10, rows.length / 10))
        crowded.push(`${name} (${counted(rare.length + common.length, "value")}, such as ${quote(rare[0])})`);
      const pair = caseTwins([...common, ...rare]);
      if (pair) twins.push(`${pair} in ${name}`);
    } else if (column.kind === "numeric" && feature?.kind === "value") {
      const found = findSentinels(column.values, rows);
      if (found.length > 0) sentinels.push(`${found.join(" and ")} in ${name}`);
      for (const code of found) codes.add(code);
      const wild = firstWild(column, rows, feature, found);
      if (wild !== undefined) wilds.push(`${Number(wild.toPrecision(6))} in ${name}`);
    }
  });
  const constant = transform.dropped.filter(({ reason }) => reason === "constant").map(({ name }) => quote(name));
  const duplicate = transform.dropped.flatMap((column) => {
    if (column.reason === "constant") return [];
    return `${quote(column.name)} (${column.reason === "duplicate" ? `repeats ${quote(column.of)}` : "completes a one-hot set"})`;
  });
  const view = `the ${role} view`;
  const findings: Array<[string, string[], string, string]> = [
    [
      "missing-code",
      sentinels,
      `Columns of ${view} have a value that looks like a code`,
      ` If it means missing, add --missing=${[...codes].join(",")}. That applies to every column, so empty the cells instead if another has it as a real value.`,
    ],
    [
      "wild-value",
      wilds,
      `Values far from the rest of their column are clipped in ${view}`,
      " If one means missing, list it in --missing.",
    ],
    ["constant-column", constant, `Constant or empty columns are left out of ${view}`, ""],
    ["duplicate-column", duplicate, `Redundant columns are left out of ${view}`, ""],
    [
      "many-categories",
      crowded,
      `Columns of ${view} are read as categories, but most of their values are too rare to use`,
      " Give dates and amounts as plain numbers.",
    ],
    ["similar-categories", twins, `Categories of ${view} that are written almost alike are kept apart`, ""],
  ];
  return findings.flatMap(([code, items, lead, advice]) =>
    items.length ? [{ code, message: `${lead}: ${listed(items)}.${advice}` }] : [],
  );
}
