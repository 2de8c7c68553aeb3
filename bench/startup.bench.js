// How soon twoview answers: with help, and with a refusal of input past a limit. The refusals need Linux's prlimit.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { quantile } from "../dist/base/arrays.js";
import { cappedAudit, OVERSIZED } from "../test/support/oversized.js";
import { markdownTable } from "./table.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const ROUNDS = 21;

function seconds([command, ...args], expectedStatus, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync(command, args, { cwd });
  if (status !== expectedStatus) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
  return (performance.now() - start) / 1000;
}

function helpTable() {
  const commands = { 'node -e ""': ["-e", ""], "twoview --help": [MAIN, "--help"] };
  const rounds = Array.from({ length: ROUNDS }, () =>
    Object.values(commands).map((args) => seconds([process.execPath, ...args], 0)),
  );
  const medianOf = (index) => quantile(Float64Array.from(rounds, (round) => round[index]).sort(), 0.5);
  const rows = Object.keys(commands).map((name, index) => [`\`${name}\``, medianOf(index).toFixed(3)]);
  return markdownTable([`Median of ${ROUNDS}`, "Seconds"], rows);
}

export default async function run() {
  const rows = [];
  for (const input of OVERSIZED) {
    const folder = mkdtempSync(join(tmpdir(), "twoview-bench-"));
    try {
      rows.push([input.name, input.limit, seconds(await cappedAudit(input, folder), 2, folder).toFixed(1)]);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  return `${helpTable()}\n\n${markdownTable(["Input", "Limit", "Seconds to refuse it, in 1 GB"], rows)}`;
}
