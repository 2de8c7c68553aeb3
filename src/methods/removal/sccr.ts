import { range } from "../../base/arrays.js";
import { UserError } from "../../base/errors.js";
import { solveLowerTransposed } from "../../linalg/cholesky.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { centre, columnMeans, momentsOf } from "../../linalg/moments.js";
import { multiply } from "../../linalg/product.js";
import { canonicalFromMoments } from "./canonical.js";
import { LARGEST_SIDE, rowCoordinates, spreadDirections } from "./coordinates.js";
import { type MatrixInput, readMatrix } from "./input.js";
import { checkTau, DEFAULT_TAU, type Lift, type SccrOperator, thresholdOperator } from "./operator.js";

/** The options of `fitSccr`. */
export interface SccrOptions {
  /** Directions whose canonical correlation reaches this are removed. Above 0 and at most 1; the default is 0.4. */
  tau?: number;
}

/** The view without its constant columns, which would only distort the ridge, and in dual form if it is wide. */
async function smallerForm(view: Matrix, name: string): Promise<{ matrix: Matrix; width: number; lift: Lift }> {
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
  if (width <= rows) return { matrix: kept, width, lift: spread };
  const centred = centre(kept);
  const gram = await multiply(centred, centred, { transposeB: true });
  const matrix = rowCoordinates({ ...gram, data: gram.data.map((value) => value / rows) });
  const lift: Lift = async (directions) =>
    spread(await multiply(centred, solveLowerTransposed(matrix, directions), { transposeA: true }));
  return { matrix, width, lift };
}

/**
 * Fits SCCR to two views of the same cases, one case a row. The operator removes the directions of `raw` whose
 * canonical correlation with `expert` reaches `tau`; pass it to `applySccr`. Each view has one ridge for all its
 * columns, so standardise columns that are in different units first.
 */
export async function fitSccr(raw: MatrixInput, expert: MatrixInput, options: SccrOptions = {}): Promise<SccrOperator> {
  const { tau = DEFAULT_TAU } = options;
  checkTau(tau);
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
  const canonical = canonicalFromMoments(moments, rawForm.matrix.cols, {
    raw: rawForm.width,
    expert: expertForm.width,
  });
  const spectrum = canonical.spectrum.subarray(0, rows - 1);
  return thresholdOperator({ ...canonical, spectrum }, columnMeans(rawView), tau, rawForm.lift);
}
