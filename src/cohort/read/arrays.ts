import { NUMBER_TYPES } from "../../base/binary-numbers.js";
import { UserError } from "../../base/errors.js";
import { claimedShapes, decodeSafetensors } from "../../base/safetensors.js";
import type { Matrix } from "../../linalg/matrix.js";
import { counted, quote, quoted, suggestion } from "../wording.js";
import { allBytes, type OpenedFile, openFile } from "./files.js";
import { checkLimit, LIMITS } from "./limits.js";

/** One row of numbers a case. */
export interface NumberGrid {
  name: string;
  rows: number;
  cols: number;
  data: ArrayLike<number>;
  columnMajor?: boolean;
}

export function isArrayFile(path: string): boolean {
  return /\.(npy|safetensors)$/i.test(path);
}

function shapeOf(name: string, dims: number[]): Omit<NumberGrid, "data"> {
  const [rows, ...rest] = dims;
  // Pooled network outputs often keep axes of length 1.
  const [cols = 1, ...extra] = rest.filter((length) => length !== 1);
  if (!rows || !cols || extra.length) {
    throw new UserError(`${name} has the shape (${dims.join(", ")}). A view needs one row of numbers for each case.`);
  }
  checkLimit(name, rows, LIMITS.rows, "rows");
  checkLimit(name, cols, LIMITS.columns, "columns");
  checkLimit(name, rows * cols, LIMITS.cells, "cells");
  return { name, rows, cols };
}

/** NumPy's format, versions 1 to 3: a magic string, the header's length, a Python dict, and the elements. */
async function readNpy(file: OpenedFile): Promise<NumberGrid> {
  const { path, size, start: bytes } = file;
  if (bytes.length < 12 || bytes.toString("latin1", 0, 6) !== "\x93NUMPY") {
    throw new UserError(`${path} is not a .npy file. Write it with numpy.save.`);
  }
  const start = bytes[6] === 1 ? 10 + bytes.readUInt16LE(8) : 12 + bytes.readUInt32LE(8);
  const header = bytes.toString("latin1", 10, Math.min(start, 1 << 16));
  const [, order, family = "", width] = /'descr':\s*'([<>|=])([fiub])(\d)'/.exec(header) ?? [];
  const type = NUMBER_TYPES.get(family === "b" ? "BOOL" : `${family.toUpperCase()}${8 * Number(width)}`);
  const shape = /'shape':\s*\(([\d\s,L]*)\)/.exec(header);
  if (!type || !shape)
    throw new UserError(`${path} does not hold a plain array of numbers. Save it with dtype float32.`);
  const grid = shapeOf(path, (shape[1].match(/\d+/g) ?? []).map(Number));
  if (size - start !== grid.rows * grid.cols * type.bytes) {
    throw new UserError(
      `${path} is incomplete or damaged: its size does not match its shape (${grid.rows}, ${grid.cols}).`,
    );
  }
  const elements = Buffer.from(new Uint8Array((await allBytes(file)).subarray(start)).buffer);
  if (order === ">")
    for (let at = 0; at < elements.length; at += type.bytes) elements.subarray(at, at + type.bytes).reverse();
  return { ...grid, data: type.decode(elements.buffer), columnMajor: /'fortran_order':\s*True/.test(header) };
}

/** A .npy file, or one tensor of a .safetensors file. */
export async function readArray(path: string, tensorName?: string): Promise<NumberGrid> {
  const file = await openFile(path);
  if (/\.npy$/i.test(path)) return readNpy(file);
  // An oversized tensor is refused before it is read.
  const shapes = claimedShapes(file.start);
  for (const [name, dims] of shapes) if (name === (tensorName ?? (shapes.size === 1 && name))) shapeOf(path, dims);
  const tensors = decodeSafetensors(await allBytes(file), path);
  const names = [...tensors.keys()];
  if (!names.length) throw new UserError(`${path} holds no tensor.`);
  if (tensorName === undefined && names.length > 1) {
    throw new UserError(
      `${path} holds ${counted(names.length, "tensor")}: ${quoted(names)}. Name one, as in file:${path}#${names[0]}`,
    );
  }
  const name = tensorName ?? names[0];
  const tensor = tensors.get(name);
  if (!tensor) throw new UserError(`${path} has no tensor ${quote(name)}. ${suggestion(name, names, "tensors")}`);
  return { ...shapeOf(path, tensor.dims), data: tensor.data };
}

export function memoryArray(name: string, matrix: Matrix | number[][]): NumberGrid {
  const isRows = Array.isArray(matrix);
  if (!isRows && matrix.data?.length !== matrix.rows * matrix.cols)
    throw new UserError(`${name} needs rows × cols values in its data.`);
  const grid = shapeOf(name, isRows ? [matrix.length, matrix[0]?.length] : [matrix.rows, matrix.cols]);
  const { rows, cols } = grid;
  if (!isRows && (matrix.data instanceof Float64Array || (matrix.data as unknown) instanceof Float32Array))
    return { ...grid, data: matrix.data };
  const data = new Float64Array(rows * cols);
  for (let row = 0; row < rows; row++) {
    const [cells, start] = isRows ? [matrix[row], 0] : [matrix.data, row * cols];
    if (isRows && cells?.length !== cols) throw new UserError(`${name}: row ${row + 1} is not as long as the first.`);
    for (let col = 0; col < cols; col++) {
      const cell = cells[start + col] ?? Number.NaN;
      if (typeof cell !== "number") throw new UserError(`${name}: row ${row + 1}, column ${col + 1} is not a number.`);
      data[row * cols + col] = cell;
    }
  }
  return { ...grid, data };
}
