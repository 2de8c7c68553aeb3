import type { Hash } from "node:crypto";
import { UserError } from "../../base/errors.js";
import { allBytes, openFile } from "../read/files.js";
import { type Scan, withoutFalseColour } from "./scan.js";

export interface ReadOptions {
  /** A larger photograph may be shrunk to this many pixels a side. */
  longest?: number;
  /** Is given every byte that the scan depends on. */
  hash?: Hash;
}

const PHOTO_MAGIC = ["\x89PNG", "\xff\xd8\xff", "II*\0", "MM\0*", "II+\0", "MM\0+"];

async function decode(path: string, { longest, hash }: ReadOptions): Promise<Scan> {
  const file = await openFile(path);
  if (!PHOTO_MAGIC.some((magic) => file.magic.startsWith(magic)))
    throw new UserError(`${path} is not PNG, JPEG or TIFF.`);
  const bytes = await allBytes(file);
  hash?.update(bytes);
  return (await import("./formats/photo.js")).decodePhoto(path, bytes, longest);
}

/** Reads a picture or a volume. Its format is told by its first bytes. */
export async function readScan(path: string, options: ReadOptions = {}): Promise<Scan> {
  try {
    return withoutFalseColour(await decode(path, options));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${path} is damaged or incomplete (${String((error as Error).message).split("\n")[0]}).`);
  }
}
