import { NUMBER_TYPES, type NumberData } from "./binary-numbers.js";
import { UserError } from "./errors.js";

/** Row-major values and their shape. */
export interface Tensor {
  dims: number[];
  data: NumberData;
}

function typeName(data: NumberData): string {
  if (data instanceof Float64Array) return "F64";
  if (data instanceof Float32Array) return "F32";
  return data instanceof Int32Array ? "I32" : "U8";
}

/** The bytes of a safetensors file. */
export function encodeSafetensors(tensors: Map<string, Tensor>): Uint8Array {
  // Widest elements first, so that every tensor is aligned for readers that map the file.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let size = 0;
  const entries = ordered.map(([name, { dims, data }]) => {
    size += data.byteLength;
    return [name, { dtype: typeName(data), shape: dims, data_offsets: [size - data.byteLength, size] }];
  });
  const header = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  let offset = 8 + Math.ceil(header.length / 8) * 8;
  const bytes = new Uint8Array(offset + size);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(offset - 8), true);
  bytes.fill(0x20, 8, offset).set(header, 8);
  for (const [, { data }] of ordered) {
    bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), offset);
    offset += data.byteLength;
  }
  return bytes;
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((count) => Number.isSafeInteger(count) && count >= 0);
}

/** The shapes that the header in a file's first bytes gives. None if it is longer, or damaged. */
export function claimedShapes(start: Buffer): Map<string, number[]> {
  try {
    const header = JSON.parse(start.toString("utf8", 8, 8 + Number(start.readBigUInt64LE())));
    const entries = Object.entries<{ shape: unknown }>(header);
    return new Map(entries.flatMap(([name, { shape }]) => (isCounts(shape) ? [[name, shape]] : [])));
  } catch {
    return new Map();
  }
}

/** The tensors of a safetensors file, copied out. 16-bit floats become float32, and 64-bit integers float64. */
export function decodeSafetensors(bytes: Uint8Array, file = "The file"): Map<string, Tensor> {
  const damaged = (cause: string): UserError => new UserError(`${file} is not a complete safetensors file: ${cause}.`);
  if (bytes.length < 8) throw damaged("it has no header");
  const start = 8 + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (start > bytes.length) throw damaged("its header is longer than the file");
  let entries: Array<[string, { dtype?: unknown; shape?: unknown; data_offsets?: unknown } | null]>;
  try {
    entries = Object.entries(JSON.parse(new TextDecoder().decode(bytes.subarray(8, start))));
  } catch {
    throw damaged("its header is not JSON");
  }
  const tensors = new Map<string, Tensor>();
  let unclaimed = bytes.length - start;
  for (const [name, entry] of entries) {
    if (name === "__metadata__") continue;
    const { dtype, shape, data_offsets: span } = entry ?? {};
    if (typeof dtype !== "string" || !isCounts(shape) || !isCounts(span)) throw damaged(`"${name}" is not described`);
    const type = NUMBER_TYPES.get(dtype);
    if (!type) throw new UserError(`${file} holds "${name}" as ${dtype}, which is not supported. Save it as float32.`);
    const size = shape.reduce((product, length) => product * length, type.bytes);
    unclaimed -= size;
    if (span[1] - span[0] !== size || start + span[1] > bytes.length || unclaimed < 0) {
      throw damaged(`the shape of "${name}" does not match its data`);
    }
    const copy = new Uint8Array(bytes.subarray(start + span[0], start + span[1]));
    tensors.set(name, { dims: shape, data: type.decode(copy.buffer) });
  }
  return tensors;
}
