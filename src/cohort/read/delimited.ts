import { UserError } from "../../base/errors.js";
import { counted } from "../wording.js";
import { byteChunks, type OpenedFile } from "./files.js";
import { checkLimit, LIMITS } from "./limits.js";
import { Records } from "./records.js";
import { type CellSink, findHeader, HEADER_SEARCH, type OpenOptions, type Table, tidy } from "./table.js";

/** Where two fit equally well, the earlier is less likely to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","];

function notText(path: string): UserError {
  if (/\.(zip|tar|tar\.gz|tgz)$/i.test(path))
    return new UserError(`${path} is an archive. Unpack it, and name what it holds.`);
  return new UserError(
    `${path} is not UTF-8 text. Save it as "CSV UTF-8" (in Excel: File, Save As), or as an XLSX or Parquet file.`,
  );
}

/** Pieces of text, each with whether it is the last. */
async function* textChunks(file: OpenedFile): AsyncGenerator<[string, boolean]> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw notText(file.path);
    }
  };
  for await (const bytes of byteChunks(file)) yield [decode(bytes), false];
  yield [decode(), true];
}

/** Counts lines without keeping anything, so that an oversized file is refused before memory is spent on it. */
async function countLines(file: OpenedFile, rowLimit: number): Promise<number> {
  let lines = 1;
  let size = 0;
  let unbroken = 0;
  for await (const bytes of byteChunks(file)) {
    if (bytes.includes(0)) throw notText(file.path);
    const before = lines;
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
    for (let at = bytes.indexOf(13); at >= 0; at = bytes.indexOf(13, at + 1)) lines += Number(bytes[at + 1] !== 10);
    size += bytes.length;
    unbroken = lines > before ? 0 : unbroken + bytes.length;
    checkLimit(file.path, size, LIMITS.bytes, "unpacked bytes");
    checkLimit(file.path, unbroken, LIMITS.lineBytes, "bytes in one line");
    checkLimit(file.path, lines - HEADER_SEARCH, rowLimit, "rows");
  }
  return lines;
}

interface Layout {
  delimiter: string;
  header: string[];
  /** The line on which the header starts. */
  line: number;
  /** How well the delimiter explains the first records. */
  fit: number;
}

function tryDelimiter(path: string, start: string, whole: boolean, delimiter: string, hints: string[]): Layout {
  const records = new Records(delimiter);
  records.push(start, whole);
  const first: string[][] = [];
  const lines: number[] = [];
  while (first.length < HEADER_SEARCH && records.next()) {
    checkLimit(path, records.count, LIMITS.columns, "columns");
    if (records.isBlank()) continue;
    first.push(Array.from({ length: records.count }, (_, index) => tidy(records.field(index))));
    lines.push(records.line);
  }
  const index = findHeader(first, hints);
  const header = first[index] ?? [];
  const alike = header.length > 1 ? first.slice(index).filter(({ length }) => length === header.length).length : 0;
  const hinted = hints.some((hint) => header.includes(hint)) ? 2 * HEADER_SEARCH : 0;
  return { delimiter, header, line: lines[index], fit: alike + hinted };
}

async function findLayout(file: OpenedFile, hints: string[]): Promise<Layout> {
  let start = "";
  let whole = false;
  for await (const [text, last] of textChunks(file)) {
    start += text;
    whole = last;
    if (start.length > LIMITS.lineBytes || (start.length > 1 << 20 && start.split(/[\r\n]+/, 8).length === 8)) break;
  }
  const layouts = DELIMITERS.map((delimiter) => tryDelimiter(file.path, start, whole, delimiter, hints));
  const layout = layouts.reduce((best, other) => (other.fit > best.fit ? other : best));
  if (layout.header.length) return layout;
  throw new UserError(
    start.trim() ? `${file.path} has no header row, or a quote in it is never closed.` : `${file.path} is empty.`,
  );
}

/** CSV, TSV and the like, plain or gzip. */
export async function openDelimited(file: OpenedFile, { hints, rowLimit }: OpenOptions): Promise<Table> {
  const { path } = file;
  const capacity = await countLines(file, rowLimit);
  const { delimiter, header, line: headerLine } = await findLayout(file, hints);
  const width = header.findLastIndex((name) => name !== "") + 1;
  const lines = new Int32Array(capacity);

  function sendRecords(records: Records, sinks: Array<CellSink | undefined>, first: number): number {
    let row = first;
    while (records.next()) {
      if (records.line <= headerLine || records.isBlank()) continue;
      if (records.count < width || (records.count > header.length && !records.isBlank(header.length))) {
        throw new UserError(
          `${path}, line ${records.line}: the row has ${counted(records.count, "field")} and the header has ${header.length}. ` +
            (records.count < width
              ? "Remove notes below the table, and check that the file is complete."
              : "Give every column a name, and put quotes around values that contain the delimiter."),
        );
      }
      lines[row] = records.line;
      for (let index = 0; index < width; index++) {
        const sink = sinks[index];
        if (sink) records.send(index, sink, row);
      }
      row++;
    }
    return row;
  }

  async function scan(sinks: Array<CellSink | undefined>): Promise<number> {
    const records = new Records(delimiter);
    let rows = 0;
    for await (const [text, last] of textChunks(file)) {
      records.push(text, last);
      rows = sendRecords(records, sinks, rows);
      if (records.pending > (last ? 0 : LIMITS.lineBytes)) {
        throw new UserError(`${path}, line ${records.line}: a quote opens here and is never closed.`);
      }
    }
    return rows;
  }

  return {
    name: path,
    header: header.slice(0, width),
    capacity,
    delimiter,
    warnings: [],
    scan,
    place: (row) => `line ${lines[row]}`,
  };
}
