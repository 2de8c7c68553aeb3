import { basename } from "node:path";
import { Unzip, UnzipInflate, zipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { UserError } from "../../base/errors.js";
import { quote, quoted } from "../wording.js";
import { allBytes, type OpenedFile, parsing } from "./files.js";
import { checkLimit, LIMITS } from "./limits.js";
import { findHeader, HEADER_SEARCH, type OpenOptions, sendCell, type Table, tidy } from "./table.js";

const ADVICE = "Save it as CSV or Parquet.";
/** Deflate expands about a thousandfold at most, so one step unpacks no more than 16 MB. */
const STEP = 1 << 14;

/** The XML parts of the archive. Their declared sizes may be false, so bytes are counted as they are unpacked. */
function unpack(path: string, bytes: Buffer): Map<string, Buffer> {
  const parts = new Map<string, Uint8Array[]>();
  let size = 0;
  const unzip = new Unzip((entry) => {
    if (!/\.(xml|rels)$/i.test(entry.name)) return;
    const chunks: Uint8Array[] = [];
    parts.set(entry.name, chunks);
    entry.ondata = (error, chunk) => {
      if (error) throw error;
      size += chunk.length;
      checkLimit(path, size, LIMITS.workbookBytes, "unpacked bytes for a workbook", ADVICE);
      chunks.push(chunk);
    };
    entry.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += STEP) unzip.push(bytes.subarray(at, at + STEP), at + STEP >= bytes.length);
  if (!parts.has("xl/workbook.xml"))
    throw new UserError(`${path} is a zip archive but not an XLSX workbook. Unpack it, or save it as XLSX or CSV.`);
  return new Map([...parts].map(([name, chunks]) => [name, Buffer.concat(chunks)]));
}

/** The reader fills the whole rectangle up to a sheet's farthest cell, however few cells are in use. */
function extent(xml: string): number {
  let [rows, columns] = [0, 1];
  for (const [, letters, row] of xml.matchAll(/\sr\s*=\s*["']([A-Z]*)(\d+)["'](?![^<>]{0,80}\/>)/g)) {
    let column = 0;
    for (let i = 0; i < letters.length; i++) column = 26 * column + letters.charCodeAt(i) - 64;
    columns = Math.max(columns, column);
    rows = Math.max(rows, Number(row));
  }
  return rows * columns;
}

/** The first sheet whose header has a hinted name, or else the first with any cells. */
export async function openWorkbook(file: OpenedFile, { hints }: OpenOptions): Promise<Table> {
  const { path } = file;
  checkLimit(path, file.size, LIMITS.workbookBytes, "bytes for a workbook", ADVICE);
  const workbook = await parsing(path, "an XLSX workbook", async () => {
    const parts = unpack(path, await allBytes(file));
    let cells = 0;
    for (const [name, xml] of parts) if (name.includes("worksheets/")) cells += extent(xml.toString("latin1"));
    checkLimit(path, cells, LIMITS.workbookCells, "cells for a workbook", ADVICE);
    return readWorkbook(Buffer.from(zipSync(Object.fromEntries(parts), { level: 0 }).buffer));
  });
  const sheets = workbook.flatMap(({ sheet, data }) => {
    const used = [...data.keys()].filter((row) => data[row].some((cell) => cell !== null && cell !== ""));
    const first = used.slice(0, HEADER_SEARCH).map((row) => Array.from(data[row], (cell) => tidy(String(cell ?? ""))));
    const index = findHeader(first, hints);
    return index < 0 ? [] : [{ sheet, data, header: first[index], rows: used.slice(index + 1) }];
  });
  if (!sheets.length) throw new UserError(`${path} is empty.`);
  const { sheet, data, header, rows } =
    sheets.find(({ header }) => hints.some((hint) => header.includes(hint))) ?? sheets[0];
  const others = sheets.map((other) => other.sheet).filter((name) => name !== sheet);
  return {
    name: path,
    header,
    capacity: rows.length,
    warnings: others.length
      ? [
          {
            code: "other-sheets",
            message: `${basename(path)}: the sheet ${quote(sheet)} was read, and not ${quoted(others)}.`,
          },
        ]
      : [],
    place: (row) => `row ${rows[row] + 1}`,
    async scan(sinks) {
      sinks.forEach((sink, column) => {
        for (let row = 0; sink && row < rows.length; row++) sendCell(sink, data[rows[row]][column], row);
      });
      return rows.length;
    },
  };
}
