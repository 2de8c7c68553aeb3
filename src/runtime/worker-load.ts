import { createRequire } from "node:module";
import { loadRuntime } from "./load.js";

// The runtime's Node binding keeps a reference in one C++ global for the whole process, and each thread that loads it
// deletes the reference of the thread that did so last. If that thread is running, this is a data race; if it has
// ended, it writes to freed memory. So a worker loads while its parent stands still, and the parent at once loads again
// while the worker stands still. The global then always belongs to the parent, which outlives its workers.

const [PARENT_WAITS, WORKER_LOADED, PARENT_LOADED] = [1, 2, 3];
/** Only a worker that died while it loaded takes this long. */
const PATIENCE_MS = 60_000;

/** One for each worker, shared with it. */
export function newHandshake(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

function advance(handshake: Int32Array, phase: number): void {
  Atomics.store(handshake, 0, phase);
  Atomics.notify(handshake, 0);
}

/** A worker's only safe way to load the runtime. `callParent` must make the parent call `admitWorker`. */
export function loadInWorker(handshake: Int32Array, callParent: () => void): void {
  callParent();
  Atomics.wait(handshake, 0, 0);
  try {
    loadRuntime();
  } finally {
    advance(handshake, WORKER_LOADED);
    Atomics.wait(handshake, 0, WORKER_LOADED);
  }
}

/** The parent's half of `loadInWorker`. It blocks for some milliseconds, which also makes workers take turns. */
export function admitWorker(handshake: Int32Array): void {
  loadRuntime();
  const binding = Object.keys(createRequire(import.meta.url).cache).find((path) =>
    path.endsWith("onnxruntime_binding.node"),
  );
  advance(handshake, PARENT_WAITS);
  Atomics.wait(handshake, 0, PARENT_WAITS, PATIENCE_MS);
  try {
    process.dlopen({ exports: {} }, binding as string);
  } finally {
    advance(handshake, PARENT_LOADED);
  }
}
