// Resident memory during training, each model in a process of its own. Garbage collection is never forced.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { markdownTable } from "./table.js";
import { MODELS, withStep } from "./training-models.js";

const SCRIPT = fileURLToPath(import.meta.url);
const [STEPS, STRETCH] = [1000, 200];

/** The peak within each stretch of steps, in MB. */
async function peaks(step) {
  const found = new Array(STEPS / STRETCH).fill(0);
  for (let i = 0; i < STEPS; i++) {
    await step();
    const stretch = Math.floor(i / STRETCH);
    found[stretch] = Math.max(found[stretch], Math.round(process.memoryUsage.rss() / 1e6));
  }
  return found;
}

export default function run({ threads }) {
  const measure = (index) => JSON.parse(execFileSync(process.execPath, [SCRIPT, `${index}`, `${threads}`]));
  const rows = MODELS.map(({ title }, index) => [title, ...measure(index)]);
  const stretches = rows[0].slice(1).map((_, i) => `${i * STRETCH + 1}–${(i + 1) * STRETCH}`);
  return markdownTable(["Peak resident memory (MB) in steps", ...stretches], rows);
}

if (process.argv[1] === SCRIPT) {
  const [index, threads] = process.argv.slice(2).map(Number);
  console.log(JSON.stringify(await withStep(MODELS[index], threads, peaks)));
}
