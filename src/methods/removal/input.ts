import type { Step } from "../../base/context.js";
import { UserError } from "../../base/errors.js";
import { type Matrix, zeros } from "../../linalg/matrix.js";

/** Cases in rows: a row-major matrix, or an array of equally long rows. */
export type MatrixInput = Matrix | ReadonlyArray<ArrayLike<number>>;

/** The ridge takes fourth powers, which overflow not far beyond this. */
const LARGEST_VALUE = 1e60;

/** A caller's view as a checked matrix. `widthIfEmpty` is the width of an array without rows. */
export function readMatrix(input: MatrixInput, view: string, widthIfEmpty = 0): Matrix {
  const checked = (value: unknown, row: number, col: number): number => {
    if (typeof value === "number" && Math.abs(value) <= LARGEST_VALUE) return value;
    const shown = typeof value === "string" ? `the text "${value}"` : String(value);
    const remedy = Number.isFinite(value) ? "Rescale that column." : "Every value must be a finite number.";
    throw new UserError(`${view}[${row}][${col}] is ${shown}. ${remedy}`);
  };
  if (Array.isArray(input)) {
    const matrix = zeros(input.length, input.length === 0 ? widthIfEmpty : (input[0]?.length ?? 0));
    for (let i = 0; i < input.length; i++) {
      const row = input[i];
      if (typeof row !== "object" || typeof row?.length !== "number") {
        throw new UserError(`${view}[${i}] is not an array. Give one array of numbers for each case.`);
      }
      if (row.length !== matrix.cols) {
        throw new UserError(`${view}[${i}] has ${row.length} values, but ${view}[0] has ${matrix.cols}.`);
      }
      for (let j = 0; j < matrix.cols; j++) matrix.data[i * matrix.cols + j] = checked(row[j], i, j);
    }
    return matrix;
  }
  const { rows, cols, data } = (input ?? {}) as Matrix;
  if (![rows, cols].every((size) => Number.isInteger(size) && size >= 0) || data?.length !== rows * cols) {
    throw new UserError(`${view} must be an array of rows, or { rows, cols, data } with rows × cols numbers in data.`);
  }
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) checked(data[i * cols + j], i, j);
  return { rows, cols, data: data instanceof Float64Array ? data : Float64Array.from(data) };
}

/** A caller's options. A misspelt one would otherwise leave the default in force. */
export function readOptions<Options extends object>(
  given: Options | undefined,
  names: Array<keyof Options>,
): Partial<Options> {
  const known = names.join(", ");
  if (given === undefined) return {};
  if (typeof given !== "object" || given === null) {
    throw new UserError(`The options must be an object with any of ${known}, not ${String(given)}.`);
  }
  const unknown = Object.keys(given).find((name) => !names.includes(name as keyof Options));
  if (unknown) throw new UserError(`Unknown option "${unknown}". The options are ${known}.`);
  return given;
}

const APPLIERS: Record<string, string> = {
  sccr: "applySccr",
  removal: "applyRemoval",
  "shared-private": "applySharedPrivate",
};

/** Refuses another method's fit, and a copy whose `array` has been through JSON. */
export function checkFitted<Fitted extends Step>(fitted: Fitted, type: Fitted["type"], array: () => unknown): void {
  if (fitted?.type !== type) {
    const other = APPLIERS[fitted?.type];
    const advice = other ? `Give this one to ${other}.` : "Await the fit, and pass on what it gives.";
    throw new UserError(`${APPLIERS[type]} was not given a fit of its own kind. ${advice}`);
  }
  if (!ArrayBuffer.isView(array())) {
    throw new UserError(
      "This fit has lost its typed arrays, as in JSON. Keep fits with v8.serialize or structuredClone.",
    );
  }
}
