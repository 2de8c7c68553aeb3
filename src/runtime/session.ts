import { createRequire } from "node:module";
import type * as Ort from "onnxruntime-common";
import { UserError } from "../base/errors.js";
import type { Tensor } from "./onnx.js";

export interface Session {
  /** Inputs must not lie on a SharedArrayBuffer. Blocks the thread while it computes. */
  run(inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
  release(): Promise<void>;
}

let runtime: typeof Ort | undefined;

/** The main thread must call this before it starts workers, or a second pool cannot load the native module. */
export function loadRuntime(): typeof Ort {
  process.env.ORT_DISABLE_TELEMETRY = "1";
  try {
    runtime ??= createRequire(import.meta.url)("onnxruntime-node") as typeof Ort;
  } catch (cause) {
    const remedy =
      process.platform === "win32"
        ? "On Windows it needs the Microsoft Visual C++ 2019 Redistributable; install that and try again."
        : "It ships for Linux (glibc), macOS and Windows on x64 and arm64.";
    throw new UserError(`ONNX Runtime did not load: ${(cause as Error).message.split("\n")[0]}\n${remedy}`, { cause });
  }
  return runtime;
}

/** One thread by default: parallel work comes from workers, and results then do not depend on the machine's size. */
export async function openSession(model: Uint8Array, threads = 1): Promise<Session> {
  const ort = loadRuntime();
  const session = await ort.InferenceSession.create(model, {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
    // Newer runtimes honour this. The binding of 1.17 ignores it, and its idle threads spin briefly.
    extra: { session: { intra_op: { allow_spinning: "0" } } },
  });
  return {
    async run(inputs) {
      const feeds: Record<string, Ort.Tensor> = {};
      for (const [name, { data, dims }] of Object.entries(inputs)) feeds[name] = new ort.Tensor(data, dims);
      return (await session.run(feeds)) as unknown as Record<string, Tensor>;
    },
    release: () => session.release(),
  };
}
