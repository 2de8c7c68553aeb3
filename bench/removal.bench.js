// The fit of SCCR beside NumPy and cca-zoo, and of exact LEACE beside concept-erasure. All are float64, on one thread.
import { Random } from "../dist/base/random.js";
import { fitLeace, fitSccr } from "../dist/index.js";
import { tabulate } from "../dist/linalg/matrix.js";
import { alternate, startPeer, timeCalls } from "./peer.js";
import { markdownTable } from "./table.js";

/** Rows, raw columns, expert columns. */
const SHAPES = [
  [4096, 32, 32],
  [50_000, 128, 8],
  [5000, 512, 64],
  [200, 1024, 8],
];
const SHARED_FACTORS = 4;
const ROUNDS = 5;

function viewsOf([rows, ...widths]) {
  const random = new Random(1);
  const factors = tabulate(rows, SHARED_FACTORS, () => random.normal()).data;
  return widths.map((cols) =>
    tabulate(rows, cols, (i, j) => factors[i * SHARED_FACTORS + (j % SHARED_FACTORS)] + random.normal()),
  );
}

export default async function run() {
  // The library's fits take no number of threads.
  const peer = startPeer("removal.py", 1);
  const [sccr, leace] = [[], []];
  for (const shape of SHAPES) {
    const views = viewsOf(shape);
    const calls = shape[0] * shape[1] < 200_000 ? 5 : 1;
    const ours = (fit) => () => timeCalls(() => fit(...views), calls);
    const theirs = (name) => () => peer.time(JSON.stringify([name, ...shape, SHARED_FACTORS]), calls);
    const rowOf = ([own, ...others]) => [
      `${shape[0].toLocaleString("en-US")} × (${shape[1]}, ${shape[2]})`,
      own.toFixed(1),
      ...others.flatMap((time) => [time.toFixed(1), (own / time).toFixed(2)]),
    ];
    sccr.push(rowOf(await alternate([ours(fitSccr), theirs("numpy"), theirs("cca-zoo")], ROUNDS)));
    leace.push(rowOf(await alternate([ours(fitLeace), theirs("concept-erasure")], ROUNDS)));
  }
  peer.stop();
  return [
    markdownTable(["Rows × (raw, expert)", "`fitSccr` (ms)", "NumPy (ms)", "Ratio", "cca-zoo (ms)", "Ratio"], sccr),
    markdownTable(["Rows × (raw, expert)", "`fitLeace` (ms)", "concept-erasure (ms)", "Ratio"], leace),
  ].join("\n\n");
}
