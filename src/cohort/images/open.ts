import type { Hash } from "node:crypto";
import { readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import { UserError } from "../../base/errors.js";
import { allBytes, inspect, openFile, unreadable } from "../read/files.js";
import { damaged, type Scan, withoutFalseColour } from "./scan.js";

export interface ReadOptions {
  /** A larger photograph may be shrunk to this many pixels a side. */
  longest?: number;
  /** Is given every byte that the scan depends on. */
  hash?: Hash;
}

const PHOTO_MAGIC = ["\x89PNG", "\xff\xd8\xff", "II*\0", "MM\0*", "II+\0", "MM\0+"];

/** Old files have no preamble, and begin with an attribute of group 8. */
function isDicom(bytes: Buffer): boolean {
  return bytes.toString("latin1", 128, 132) === "DICM" || bytes.toString("latin1", 0, 2) === "\x08\0";
}

/** The DICOM files of a folder, one at a time. A file that is named like one must be one. */
async function* seriesFiles(folder: string, hash?: Hash): AsyncGenerator<[string, Buffer]> {
  const names = await readdir(folder).catch((error) => Promise.reject(unreadable(folder, error)));
  for (const name of names.filter((name) => !name.startsWith(".")).sort()) {
    const path = join(folder, name);
    if (!(await inspect(path)).isFile()) continue;
    const bytes = await allBytes(await openFile(path));
    if (isDicom(bytes)) {
      hash?.update(bytes);
      yield [path, bytes];
    } else if (/^\.(dcm|ima|\d+)$/i.test(extname(name)) || /^[A-Z_-]*\d+$/i.test(name)) {
      throw new UserError(`${path} is a damaged or incomplete DICOM file.`);
    }
  }
}

async function decode(path: string, { longest, hash }: ReadOptions): Promise<Scan> {
  if ((await inspect(path)).isDirectory())
    return (await import("./formats/dicom.js")).decodeDicom(path, seriesFiles(path, hash));
  const file = await openFile(path);
  const bytes = await allBytes(file);
  hash?.update(bytes);
  // A DICOM preamble may itself be a TIFF header.
  if (isDicom(bytes)) return (await import("./formats/dicom.js")).decodeDicom(path, [[path, bytes]]);
  if (PHOTO_MAGIC.some((magic) => file.magic.startsWith(magic)))
    return (await import("./formats/photo.js")).decodePhoto(path, bytes, longest);
  const scan = (await import("./formats/nifti.js")).decodeNifti(path, bytes);
  if (scan) return scan;
  throw new UserError(
    bytes.length ? `${path} is not PNG, JPEG, TIFF, NIfTI or DICOM. Convert it to one of those.` : `${path} is empty.`,
  );
}

/** Reads a picture, a volume, or the folder of a DICOM series. A file's format is told by its first bytes. */
export async function readScan(path: string, options: ReadOptions = {}): Promise<Scan> {
  return withoutFalseColour(await decode(path, options).catch((error) => Promise.reject(damaged(path, error))));
}
