import type { Warning } from "../../base/errors.js";

/** Receives the cells of one column. Empty cells may be skipped, and stay missing. */
export interface CellSink {
  /** The cell is `source.slice(start, end)`. Numbers are parsed in place, without making that string. */
  text(source: string, start: number, end: number, row: number): void;
  number(value: number, row: number): void;
}

/** An opened table of any format. Its cells are read on request, so unused columns cost little. */
export interface Table {
  /** For messages. */
  name: string;
  /** The file that it was read from. */
  path?: string;
  header: string[];
  /** No fewer than its rows. */
  capacity: number;
  /** Of delimited text. It tells which decimal mark to expect. */
  delimiter?: string;
  warnings: Warning[];
  /** Sends each column that has a sink to it, and returns the number of rows. */
  scan(sinks: Array<CellSink | undefined>): Promise<number>;
  /** Where a scanned row is, as the user would look for it: "line 12". */
  place(row: number): string;
}

export interface OpenOptions {
  /** Names that the header is expected to have. They tell it from a title, and one sheet from another. */
  hints: string[];
  rowLimit: number;
}

/** Names and categories are compared without outer blanks, and with accents composed. */
export function tidy(text: string): string {
  return text.trim().normalize("NFC");
}

/** Sends a typed cell, as workbooks, Parquet and memory hold them. Returns false if it is not a single value. */
export function sendCell(sink: CellSink, cell: unknown, row: number): boolean {
  if (typeof cell === "number") sink.number(cell, row);
  else if (cell instanceof Date) {
    if (!Number.isNaN(cell.getTime())) sendCell(sink, cell.toISOString().replace("T00:00:00.000Z", ""), row);
  } else if (cell !== null && cell !== undefined) {
    if (typeof cell === "object") return false;
    const text = String(cell);
    sink.text(text, 0, text.length, row);
  }
  return true;
}

/** The header among a table's first records. Titles and notes above it fill few cells. −1 if all are blank. */
export function findHeader(records: string[][], hints: string[]): number {
  const filled = records.map((record) => record.filter((cell) => cell !== "").length);
  const most = Math.max(1, ...filled);
  const wide = (index: number): boolean => filled[index] > most / 2;
  const hinted = records.findIndex((record, index) => wide(index) && hints.some((hint) => record.includes(hint)));
  return hinted >= 0 ? hinted : records.findIndex((_, index) => wide(index));
}

/** How many records are searched for the header. */
export const HEADER_SEARCH = 40;
