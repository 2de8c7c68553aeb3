import { brotliDecompressSync, gunzipSync } from "node:zlib";
import {
  asyncBufferFromFile,
  type ColumnData,
  type Compressors,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { UserError } from "../../base/errors.js";
import { quote } from "../wording.js";
import { type OpenedFile, parsing } from "./files.js";
import { checkLimit, LIMITS } from "./limits.js";
import { type CellSink, type OpenOptions, sendCell, type Table, tidy } from "./table.js";

/** Columns are decoded a few at a time, about this many cells at once. */
const BATCH_CELLS = 2_000_000;

/** Decompressors that stop at the size limit, whatever the file's footer claims. */
function boundedCompressors(path: string): Compressors {
  const codecs: Compressors = {
    ...compressors,
    GZIP: (input, length) => new Uint8Array(gunzipSync(input, { maxOutputLength: length || 1 })),
    BROTLI: (input, length) => new Uint8Array(brotliDecompressSync(input, { maxOutputLength: length || 1 })),
  };
  let size = 0;
  return Object.fromEntries(
    Object.entries(codecs).map(([name, decompress]) => [
      name,
      (input: Uint8Array, length: number) => {
        size += length;
        checkLimit(path, size, LIMITS.bytes, "unpacked bytes");
        return decompress(input, length);
      },
    ]),
  );
}

export async function openParquet({ path }: OpenedFile, { rowLimit }: OpenOptions): Promise<Table> {
  const file = await asyncBufferFromFile(path);
  const { metadata, names, rows } = await parsing(path, "Parquet", async () => {
    const metadata = await parquetMetadataAsync(file);
    const rows = metadata.row_groups.reduce((total, group) => total + Math.abs(Number(group.num_rows)), 0);
    const chunks = metadata.row_groups.flatMap(({ columns }) => columns);
    const size = chunks.reduce((total, chunk) => total + Number(chunk.meta_data?.total_uncompressed_size ?? 0), 0);
    if (rows !== Number(metadata.num_rows)) throw new Error("its row counts disagree");
    checkLimit(path, rows, rowLimit, "rows");
    checkLimit(path, size, LIMITS.bytes, "unpacked bytes");
    return { metadata, rows, names: parquetSchema(metadata).children.map(({ element }) => String(element.name)) };
  });
  checkLimit(path, names.length, LIMITS.columns, "columns");

  async function scan(sinks: Array<CellSink | undefined>): Promise<number> {
    const sinkOf = new Map(names.flatMap((name, index) => (sinks[index] ? [[name, sinks[index]] as const] : [])));
    const wanted = [...sinkOf.keys()];
    const step = Math.ceil(BATCH_CELLS / (rows || 1));
    const bounded = boundedCompressors(path);
    for (let first = 0; first < wanted.length; first += step) {
      const chunks: ColumnData[] = [];
      const columns = wanted.slice(first, first + step);
      await parsing(path, "Parquet", () =>
        parquetRead({ file, metadata, columns, compressors: bounded, onChunk: (chunk) => chunks.push(chunk) }),
      );
      for (const { columnName, columnData, rowStart } of chunks) {
        const sink = sinkOf.get(columnName);
        for (let i = 0; sink && i < columnData.length && rowStart + i < rows; i++) {
          if (sendCell(sink, columnData[i], rowStart + i)) continue;
          throw new UserError(
            `${path}: the column ${quote(columnName)} holds lists or records. Give each number its own column, or save embeddings as .npy.`,
          );
        }
      }
    }
    return rows;
  }

  return { name: path, header: names.map(tidy), capacity: rows, warnings: [], scan, place: (row) => `row ${row + 1}` };
}
