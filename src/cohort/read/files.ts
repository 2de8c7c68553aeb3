import { createReadStream, type Stats } from "node:fs";
import { open, readFile, stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { UserError } from "../../base/errors.js";
import { checkLimit, LIMITS } from "./limits.js";

const CHUNK = 1 << 20;

/** A failure to read, in the user's terms. */
export function unreadable(path: string, error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (!code) return error;
  if (code === "ENOENT" || code === "ENOTDIR") return new UserError(`There is no file ${path}.`);
  if (code.startsWith("Z_")) return new UserError(`${path} is a damaged or incomplete gzip file (${message}).`);
  return new UserError(`${path} cannot be read (${code}). Check its permissions, and close it in other programs.`);
}

export async function inspect(path: string): Promise<Stats> {
  return stat(path).catch((error) => Promise.reject(unreadable(path, error)));
}

export interface OpenedFile {
  path: string;
  size: number;
  /** The first bytes, one character each. They tell the format whatever the file is called. */
  magic: string;
  /** The first megabyte, in which a header can be checked before the rest is read. */
  start: Buffer;
  /** All of a small file, which is then read only once. */
  whole?: Buffer;
}

export async function openFile(path: string): Promise<OpenedFile> {
  const stats = await inspect(path);
  if (!stats.isFile())
    throw new UserError(`${path} is ${stats.isDirectory() ? "a folder" : "a pipe or a device"}, not a file.`);
  checkLimit(path, stats.size, LIMITS.bytes, "bytes");
  try {
    const handle = await open(path);
    try {
      const { buffer } = await handle.read(Buffer.alloc(Math.min(stats.size, CHUNK)), { position: 0 });
      return {
        path,
        size: stats.size,
        magic: buffer.toString("latin1", 0, 9),
        start: buffer,
        whole: stats.size <= CHUNK ? buffer : undefined,
      };
    } finally {
      await handle.close();
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

export async function allBytes({ path, whole }: OpenedFile): Promise<Buffer> {
  return whole ?? readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
}

/** The file in pieces, unpacked if it is gzip. */
export async function* byteChunks({ path, magic, whole }: OpenedFile): AsyncGenerator<Buffer> {
  const packed = magic.startsWith("\x1f\x8b");
  if (whole && !packed) return yield whole;
  const stream = createReadStream(path, { highWaterMark: CHUNK });
  try {
    // A failure of the pipeline reaches the reader through its last stream.
    yield* packed ? pipeline(stream, createGunzip({ chunkSize: CHUNK }), () => {}) : stream;
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Runs a library's parser, which meets a damaged file with errors of its own. */
export async function parsing<Result>(
  path: string,
  format: string,
  parse: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await parse();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `${path} cannot be read as ${format}: ${String((error as Error)?.message).slice(0, 200)}. Save it again, or as CSV.`,
    );
  }
}
