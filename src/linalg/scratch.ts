import { readFileSync } from "node:fs";
import { UserError } from "../base/errors.js";

interface ArrayType<Values> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Values;
  BYTES_PER_ELEMENT: number;
}

/** Allocates a zeroed array that the kernels can reach through its `byteOffset`. */
export type Allocate = <Values>(type: ArrayType<Values>, length: number) => Values;

const PAGE = 65536;
const MAXIMUM_PAGES = 65536;

let instance: { memory: WebAssembly.Memory; exports: WebAssembly.Exports } | undefined;
let top = PAGE;

/** One of the modules that `kernels/` is compiled to. */
export function compileKernels(name: "kernels" | "adam"): WebAssembly.Module {
  return new WebAssembly.Module(readFileSync(new URL(`../../dist/${name}.wasm`, import.meta.url)));
}

function instantiate(): NonNullable<typeof instance> {
  // Shared memory, though no other thread sees it, because it grows without detaching the arrays made so far.
  const memory = new WebAssembly.Memory({ initial: 1, maximum: MAXIMUM_PAGES, shared: true });
  return { memory, exports: new WebAssembly.Instance(compileKernels("kernels"), { env: { memory } }).exports };
}

/**
 * Runs synchronous work with the kernels of `kernels/`, typed by the caller. Arrays from `allocate` end with the
 * call, so copy out whatever is kept. Calls may nest.
 */
export function withScratch<Kernels, Value>(work: (allocate: Allocate, kernels: Kernels) => Value): Value {
  instance ??= instantiate();
  const { memory, exports } = instance;
  const allocate: Allocate = (type, length) => {
    const start = top;
    top += Math.ceil((length * type.BYTES_PER_ELEMENT) / 64) * 64;
    const pages = Math.ceil(top / PAGE);
    if (pages > MAXIMUM_PAGES) throw new UserError("One fit needs more than 4 GB. Use fewer rows or columns.");
    const held = memory.buffer.byteLength / PAGE;
    if (pages > held) memory.grow(pages - held);
    (exports.clear as (start: number, bytes: number) => void)(start, top - start);
    return new type(memory.buffer, start, length);
  };
  const mark = top;
  try {
    return work(allocate, exports as Kernels);
  } finally {
    top = mark;
  }
}
