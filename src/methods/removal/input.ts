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
