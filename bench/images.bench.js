// Time and memory for a cohort of 10,000 simulated photographs, in a process of its own.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import { SliceCache } from "../dist/cohort/images/cache.js";
import { loadCohort } from "../dist/cohort/load.js";
import { markdownTable } from "./table.js";

const SCRIPT = fileURLToPath(import.meta.url);
const [CASES, WIDTH, HEIGHT, SIZE] = [10_000, 160, 120, 224];

async function writeCohort(folder) {
  const pixels = new Uint8Array(3 * WIDTH * HEIGHT).map((_, at) => 128 + 100 * Math.sin((at % 3) + at / 97));
  const photograph = await sharp(pixels, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } })
    .jpeg()
    .toBuffer();
  const lines = ["label,image"];
  for (let row = 0; row < CASES; row++) {
    // A trailer makes each file's contents its own, so that no cache can stand one in for another.
    writeFileSync(join(folder, `${row}.jpg`), Buffer.concat([photograph, Buffer.from(`${row}`)]));
    lines.push(`${row % 2},${row}.jpg`);
  }
  writeFileSync(join(folder, "cohort.csv"), lines.join("\n"));
}

async function measure(folder) {
  const rows = [];
  const stage = async (title, work) => {
    const before = process.cpuUsage();
    const value = await work();
    const { user, system } = process.cpuUsage(before);
    rows.push([title, Math.round((user + system) / 1e6), Math.round(process.resourceUsage().maxRSS / 1e3)]);
    return value;
  };
  const spec = { cohort: join(folder, "cohort.csv"), label: "label", views: { raw: "image:image" } };
  const { views } = await stage("Checking every file", () => loadCohort(spec));
  const cache = new SliceCache();
  await stage(`Reading each at ${SIZE} px, keeping the latest ${cache.limit / 2 ** 20} MiB`, async () => {
    for (let row = 0; row < CASES; row++) await cache.bytes(views.raw, row, SIZE);
  });
  return rows;
}

export default async function run() {
  const folder = mkdtempSync(join(tmpdir(), "twoview-images-"));
  try {
    await writeCohort(folder);
    const rows = JSON.parse(execFileSync(process.execPath, [SCRIPT, folder]));
    return markdownTable([`10,000 JPEGs of ${WIDTH} × ${HEIGHT}`, "CPU time (s)", "Peak resident memory (MB)"], rows);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === SCRIPT) console.log(JSON.stringify(await measure(process.argv[2])));
