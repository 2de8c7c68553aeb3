import { range } from "../../base/arrays.js";
import { UserError } from "../../base/errors.js";
import { solveLowerTransposed } from "../../linalg/cholesky.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { centre, columnMeans, type Moments, momentsOf } from "../../linalg/moments.js";
import { multiply } from "../../linalg/product.js";
import { LARGEST_SIDE, rowCoordinates, spreadDirections } from "./coordinates.js";
import { type MatrixInput, readMatrix } from "./input.js";
import type { Lift } from "./operator.js";

/** A caller's view in the coordinates that it is analysed in. */
interface Form {
  matrix: Matrix;
  /** The number of columns that vary. */
  width: number;
  lift: Lift;
  /** Of each of the view's own columns. */
  mean: Float64Array;
}

/** The view without its constant columns, which would only distort the ridge, and in dual form if it is wide. */
async function smallerForm(view: Matrix, name: string): Promise<Form> {
  const { rows, cols, data } = view;
  const varying = range(cols).filter((j) => {
    for (let i = 1; i < rows; i++) if (data[i * cols + j] !== data[j]) return true;
    return false;
  });
  const width = varying.length;
  if (Math.min(rows, width) > LARGEST_SIDE) {
    throw new UserError(
      `${name} is ${rows} × ${width}, but its rows or its columns must number at most ${LARGEST_SIDE}. Pass its leading principal components instead.`,
    );
  }
  const kept = width === cols ? view : tabulate(rows, width, (i, j) => data[i * cols + varying[j]]);
  const spread = (directions: Matrix): Matrix => spreadDirections(directions, varying, cols);
  const mean = columnMeans(view);
  if (width <= rows) return { matrix: kept, width, lift: spread, mean };
  const centred = centre(kept);
  const gram = await multiply(centred, centred, { transposeB: true });
  const matrix = rowCoordinates({ ...gram, data: gram.data.map((value) => value / rows) });
  const lift: Lift = async (directions) =>
    spread(await multiply(centred, solveLowerTransposed(matrix, directions), { transposeA: true }));
  return { matrix, width, lift, mean };
}

/** A caller's two views of the same cases, checked, with the moments of both forms side by side. */
export async function readPair(
  raw: MatrixInput,
  expert: MatrixInput,
): Promise<{ rawForm: Form; expertForm: Form; moments: Moments }> {
  const rawView = readMatrix(raw, "raw");
  const expertView = readMatrix(expert, "expert");
  const { rows } = rawView;
  if (expertView.rows !== rows) {
    throw new UserError(`raw has ${rows} rows and expert has ${expertView.rows}. Both need one row for each case.`);
  }
  if (rows < 2) throw new UserError(`A correlation needs at least 2 rows, and the views have ${rows}.`);
  const rawForm = await smallerForm(rawView, "raw");
  const expertForm = await smallerForm(expertView, "expert");
  const moments = await momentsOf(rawForm.matrix, expertForm.matrix);
  return { rawForm, expertForm, moments };
}
