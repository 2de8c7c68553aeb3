// Runs the benchmarks named on the command line, or all of them, and prints their tables as Markdown.
// A benchmark is a file NAME.bench.js here whose default export takes { threads } and returns Markdown.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";

const SUFFIX = ".bench.js";
const known = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

const { values, positionals } = parseArgs({
  options: { threads: { type: "string", default: "1" } },
  allowPositionals: true,
});
const threads = Number(values.threads);
if (positionals.some((name) => !known.includes(name)) || !(Number.isInteger(threads) && threads >= 1)) {
  console.error(`Usage: npm run bench -- [--threads N] [${known.join("] [")}]`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}, threads: ${threads}\n`);
for (const name of positionals.length > 0 ? positionals : known) {
  const { default: run } = await import(`./${name}${SUFFIX}`);
  console.log(`## ${name}\n\n${await run({ threads })}\n`);
}
