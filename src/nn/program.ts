import type { Matrix } from "../linalg/matrix.js";
import { encodeModel, type Tensor } from "../runtime/onnx.js";
import { borrowSession, type Loan, type ModelFile, modelFile } from "../runtime/session-cache.js";
import { ancestors, type Value } from "./graph.js";
import { type HostResult, hostForward } from "./operations/host.js";
import { type Source, source } from "./operations/sources.js";
import { checkLength } from "./parameters.js";
import { dimensions, entries } from "./shape.js";
import { planStages, type Stage } from "./stages.js";

/** Computes a program's targets for one batch. `supply` gives the numbers of each source, and `given` those of the rest. */
export type Run = (
  rows: number,
  supply: (source: Source) => Float32Array | undefined,
  given?: Iterable<[Value, Float32Array]>,
) => Promise<Float32Array[]>;

/** A program that holds the runtime's sessions. */
export interface OpenProgram {
  run: Run;
  close(): Promise<void>;
}

/** Some values of a graph, compiled. */
export class Program {
  /** The inputs, parameters and noise that the targets depend on. */
  readonly sources: Array<Value<Source>>;
  private readonly values: Value[];
  private readonly stages: Array<Stage & { file: ModelFile | null }>;

  /** What is `given` was computed elsewhere, and comes with each run. */
  constructor(
    private readonly targets: Value[],
    given: ReadonlySet<Value> = new Set(),
  ) {
    this.values = ancestors(targets, (value) => given.has(value));
    this.sources = this.values.filter(source.made);
    this.stages = planStages(targets, given).map((stage) => ({
      ...stage,
      file: stage.outputs.length > 0 ? modelFile(encodeModel(stage.graph)) : null,
    }));
  }

  /** The entries of the largest value in a batch of so many rows. */
  largest(rows: number): number {
    return this.values.reduce((most, { shape }) => Math.max(most, entries(shape, rows)), 0);
  }

  /** Holds the runtime's sessions for as long as `work` takes. */
  async use<Result>(work: (run: Run) => Promise<Result>, threads = 1): Promise<Result> {
    const { run, close } = await this.open(threads);
    try {
      return await work(run);
    } finally {
      await close();
    }
  }

  async open(threads = 1): Promise<OpenProgram> {
    const loans: Array<Loan | null> = [];
    let mostRows = 0;
    const close = async (): Promise<void> => {
      const bytes = 4 * this.values.reduce((total, { shape }) => total + entries(shape, mostRows), 0);
      for (const loan of loans) await loan?.giveBack(bytes / loans.length);
    };
    try {
      for (const { file } of this.stages) loans.push(file && (await borrowSession(file, threads)));
    } catch (error) {
      await close();
      throw error;
    }
    const run: Run = (rows, supply, given) => {
      mostRows = Math.max(mostRows, rows);
      return this.run(loans, rows, supply, given);
    };
    return { run, close };
  }

  private async run(loans: Array<Loan | null>, ...[rows, supply, given]: Parameters<Run>): Promise<Float32Array[]> {
    const known = new Map<Value, Float32Array>(given);
    const read = (value: Value): Float32Array => known.get(value) as Float32Array;
    const matrixOf = (value: Value): Matrix => ({ rows, cols: value.shape[1], data: new Float64Array(read(value)) });
    for (const value of this.sources) {
      known.set(value, checkLength(value.settings.name, supply(value.settings), entries(value.shape, rows)));
    }
    const forwards = new Map<Value, HostResult>();
    for (const [index, { inputs, outputs, hostCall }] of this.stages.entries()) {
      const loan = loans[index];
      if (loan) {
        const feeds: Record<string, Tensor> = {};
        for (const [i, value] of inputs.entries()) {
          feeds[`i${i}`] = { dims: dimensions(value.shape, rows), data: unshared(read(value)) };
        }
        const results = await loan.session.run(feeds);
        for (const [i, value] of outputs.entries()) known.set(value, results[`o${i}`].data as Float32Array);
      }
      if (!hostCall) continue;
      const { widths } = hostCall.settings as { widths: number[] };
      if (hostForward.made(hostCall)) {
        const result = await hostCall.settings.compute(hostCall.inputs.map(matrixOf));
        forwards.set(hostCall, result);
        known.set(hostCall, joinColumns(result.outputs, rows, widths));
      } else {
        const [forward, ...upstream] = hostCall.inputs;
        const parts = await (forwards.get(forward) as HostResult).backward(upstream.map(matrixOf));
        known.set(hostCall, joinColumns(parts, rows, widths));
      }
    }
    return this.targets.map(read);
  }
}

/** The runtime refuses memory that is shared between workers. */
function unshared(values: Float32Array): Float32Array {
  return values.buffer instanceof SharedArrayBuffer ? new Float32Array(values) : values;
}

function joinColumns(parts: Matrix[], rows: number, widths: number[]): Float32Array {
  const [given, due] = [parts.map((part) => `${part.rows} × ${part.cols}`), widths.map((cols) => `${rows} × ${cols}`)];
  if (`${given}` !== `${due}`) throw new Error(`A host operation returned ${given.join(", ")}, not ${due.join(", ")}.`);
  const joined = new Float32Array(rows * widths.reduce((total, width) => total + width, 0));
  let next = 0;
  for (let i = 0; i < rows; i++) {
    for (const { cols, data } of parts) for (let j = 0; j < cols; j++) joined[next++] = data[i * cols + j];
  }
  return joined;
}
