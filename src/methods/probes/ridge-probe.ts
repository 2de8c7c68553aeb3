import { blockOf } from "../../linalg/blocks.js";
import { symmetricEigen } from "../../linalg/eigen.js";
import { type Matrix, pickRows, tabulate } from "../../linalg/matrix.js";
import { centre, covarianceOf, type Moments, mergeMoments, momentsOf } from "../../linalg/moments.js";
import { multiply, multiplySmall } from "../../linalg/product.js";

/** The rows that a probe learns from, and those that choose its penalty or stop its training. */
export interface ProbeSplit {
  fitting: Int32Array;
  validation: Int32Array;
}

/** For columns of about unit variance. The first predicts the mean. */
const PENALTIES = [Infinity, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8];

/** From the moments of [design, targets]: the predictions for some rows, given a penalty for each target. */
function ridgePath(moments: Moments, width: number): (design: Matrix, penalties: number[]) => Promise<Matrix> {
  const covariance = covarianceOf(moments);
  const targets = covariance.cols - width;
  const { values, vectors } = symmetricEigen(blockOf(covariance, width, width));
  const rotated = multiplySmall(vectors, blockOf(covariance, width, targets, 0, width), { transposeA: true }).data;
  return async (design, penalties) => {
    const shrunk = tabulate(
      width,
      penalties.length,
      (k, j) => rotated[k * targets + (j % targets)] / (Math.max(0, values[k]) + penalties[j]),
    );
    const { rows, cols, data } = await multiply(centre(design, moments.mean), await multiply(vectors, shrunk));
    return tabulate(rows, cols, (i, j) => data[i * cols + j] + moments.mean[width + (j % targets)]);
  };
}

/** Ridge predictions for every row. Each target has its own penalty, and the final fit includes the validation rows. */
export async function ridgeProbe(
  design: Matrix,
  targets: Matrix,
  { fitting, validation }: ProbeSplit,
): Promise<Matrix> {
  const [heldDesign, heldTargets] = [pickRows(design, validation), pickRows(targets, validation)];
  const fitted = await momentsOf(pickRows(design, fitting), pickRows(targets, fitting));
  const grid = PENALTIES.flatMap((penalty) => new Array<number>(targets.cols).fill(penalty));
  const tried = await ridgePath(fitted, design.cols)(heldDesign, grid);
  const errors = new Float64Array(grid.length);
  for (let i = 0; i < validation.length; i++) {
    for (let j = 0; j < grid.length; j++) {
      errors[j] += (tried.data[i * grid.length + j] - heldTargets.data[i * targets.cols + (j % targets.cols)]) ** 2;
    }
  }
  const chosen = Array.from({ length: targets.cols }, (_, target) => {
    const own = PENALTIES.map((_, k) => errors[k * targets.cols + target]);
    return PENALTIES[own.indexOf(Math.min(...own))];
  });
  return ridgePath(mergeMoments(fitted, await momentsOf(heldDesign, heldTargets)), design.cols)(design, chosen);
}
