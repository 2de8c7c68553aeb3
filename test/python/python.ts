import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/**
 * Runs a script of this folder with `input` as JSON on its standard input, and parses what it prints as JSON.
 * The interpreter is $PYTHON, or python3, with the packages of requirements.txt.
 */
export function runPython(script: string, input: unknown) {
  const output = execFileSync(process.env.PYTHON ?? "python3", [fileURLToPath(new URL(script, import.meta.url))], {
    input: JSON.stringify(input, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value)),
    encoding: "utf8",
    maxBuffer: 1 << 28,
    env: { ...process.env, OMP_NUM_THREADS: "1" },
  });
  return JSON.parse(output);
}
