export type NumberData = Float32Array | Float64Array | Int32Array | Uint8Array;

interface NumberType {
  bytes: number;
  /** Takes little-endian values. Types that twoview does not compute in are widened. */
  decode(buffer: ArrayBuffer): NumberData;
}

function halfPrecision(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** Maps 16-bit patterns with a loop, because `Float32Array.from` with a callback first boxes every value. */
function widen<Data extends Float32Array | Uint32Array>(
  buffer: ArrayBuffer,
  into: Data,
  map: (bits: number) => number,
): Data {
  const patterns = new Uint16Array(buffer);
  for (let i = 0; i < patterns.length; i++) into[i] = map(patterns[i]);
  return into;
}

/** The element types of array files, by their safetensors names. */
export const NUMBER_TYPES: ReadonlyMap<string, NumberType> = new Map<string, NumberType>([
  ["F64", { bytes: 8, decode: (buffer) => new Float64Array(buffer) }],
  ["F32", { bytes: 4, decode: (buffer) => new Float32Array(buffer) }],
  ["F16", { bytes: 2, decode: (buffer) => widen(buffer, new Float32Array(buffer.byteLength / 2), halfPrecision) }],
  [
    "BF16",
    {
      bytes: 2,
      decode: (buffer) =>
        new Float32Array(widen(buffer, new Uint32Array(buffer.byteLength / 2), (bits) => bits << 16).buffer),
    },
  ],
  ["I64", { bytes: 8, decode: (buffer) => Float64Array.from(new BigInt64Array(buffer), Number) }],
  ["U64", { bytes: 8, decode: (buffer) => Float64Array.from(new BigUint64Array(buffer), Number) }],
  ["I32", { bytes: 4, decode: (buffer) => new Int32Array(buffer) }],
  ["U32", { bytes: 4, decode: (buffer) => new Float64Array(new Uint32Array(buffer)) }],
  ["I16", { bytes: 2, decode: (buffer) => new Int32Array(new Int16Array(buffer)) }],
  ["U16", { bytes: 2, decode: (buffer) => new Int32Array(new Uint16Array(buffer)) }],
  ["I8", { bytes: 1, decode: (buffer) => new Int32Array(new Int8Array(buffer)) }],
  ["U8", { bytes: 1, decode: (buffer) => new Uint8Array(buffer) }],
  ["BOOL", { bytes: 1, decode: (buffer) => new Uint8Array(buffer) }],
]);
