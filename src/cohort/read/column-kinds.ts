import { UserError } from "../../base/errors.js";
import { counted, quote } from "../wording.js";
import type { Cell } from "./numbers.js";
import type { NumberSink } from "./sinks.js";
import type { Table } from "./table.js";

/** A column with more distinct numbers than this is a measurement, whatever else is in it. */
const FEW = 10;
/** A number with a sign of comparison, a currency, a unit or thousands separators. */
const DECORATED =
  /^(?:[<>≤≥~]=?|[$€£¥]|[A-Z]{3}\s)?\s*[-+−(]?[$€£¥]?(?:\d{1,3}(?:[.,'’\s]\d{2,3})+|0|[1-9]\d*)(?:[.,]\d+)?\s*[)-]?[%$€£¥°/\p{L}]*$/u;

export function cellError(table: Table, column: string, { row, text }: Cell, problem: string): UserError {
  return new UserError(`${table.name}, ${table.place(row)}, column ${quote(column)}: ${quote(text)} ${problem}`);
}

function hasManyValues(values: Float64Array): boolean {
  const seen = new Set<number>();
  for (const value of values) if (!Number.isNaN(value) && seen.add(value).size > FEW) return true;
  return false;
}

/**
 * What a scanned column is. Words among numbers are refused, since reading such a column as categories would quietly
 * ruin it. "mixed" is the one exception: mostly words, with a few distinct numbers, such as "none", "1" and "2".
 */
export function settleKind(
  table: Table,
  name: string,
  sink: NumberSink,
  mustBeNumeric: boolean,
): "numeric" | "categorical" | "mixed" {
  const { firstWord, words, numbers, infinite } = sink;
  if (infinite && (numbers || mustBeNumeric)) {
    throw cellError(
      table,
      name,
      infinite,
      "is not a finite number of usable size. Correct it, or list it in --missing.",
    );
  }
  if (!firstWord || !words) return "numeric";
  const repair = "Correct it, or list it in --missing if it means missing.";
  if (mustBeNumeric) throw cellError(table, name, firstWord, `is not a number. ${repair}`);
  const asCategories = "If the column holds codes or categories, name it in --categorical.";
  const wordCount = words.codes.reduce((count, code) => count + Number(code >= 0), 0);
  if (numbers >= wordCount || hasManyValues(sink.values)) {
    const others = `is not a number, unlike ${counted(numbers, "other cell")}.`;
    throw cellError(table, name, firstWord, `${others} ${repair} ${asCategories}`);
  }
  const { levels } = words.dictionary;
  const decorated = levels.filter((level) => level.length < 40 && DECORATED.test(level)).length;
  if (decorated > Math.max(FEW, 0.8 * levels.length)) {
    const advice = "Save the column without units, signs or thousands separators.";
    throw cellError(table, name, firstWord, `is not a plain number. ${advice} ${asCategories}`);
  }
  return numbers ? "mixed" : "categorical";
}

/** Refuses numbers such as "1,234" unless the rest of the table shows what the mark means. */
export function checkDecimalMarks(
  table: Table,
  columns: Array<{ name: string; sink: Pick<NumberSink, "reader"> }>,
): void {
  const firmDot = columns.some(({ sink }) => sink.reader.dot?.firm);
  const firmComma = columns.some(({ sink }) => sink.reader.comma?.firm);
  const commaIsDecimal = !firmDot && (firmComma || table.delimiter === ";");
  const dotIsDecimal = table.delimiter === "," ? firmDot || !firmComma : !firmComma && !commaIsDecimal;
  const advice = "Save the table with one decimal mark and no thousands separators.";
  for (const { name, sink } of columns) {
    const { dot, comma } = sink.reader;
    if (dot && comma) {
      throw cellError(
        table,
        name,
        comma,
        `has a comma, and ${quote(dot.text)} (${table.place(dot.row)}) has a point. ${advice}`,
      );
    }
    const use = dot ?? comma;
    if (use && !use.firm && !(dot ? dotIsDecimal : commaIsDecimal)) {
      throw cellError(table, name, use, `could have a decimal mark or a thousands separator. ${advice}`);
    }
  }
}
