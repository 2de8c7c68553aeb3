import { diagonalMatrix } from "../../../linalg/blocks.js";
import { solveLower, solveLowerTransposed } from "../../../linalg/cholesky.js";
import { zeros } from "../../../linalg/matrix.js";
import { transpose } from "../../../linalg/product.js";
import { ridgedFactor } from "../ridge.js";
import { lifted, type Rival } from "./rival.js";

/** r − S_re Σ_e⁻¹ e, with SCCR's ridge in Σ_e. The scores are the whitened expert view. */
export const ols: Rival = (views) => {
  const { count, expert, cross } = views;
  const factor = ridgedFactor(expert.covariance, count, expert.width);
  return lifted(views, {
    weights: zeros(cross.rows, cross.cols),
    expertWeights: solveLowerTransposed(factor, diagonalMatrix(new Float64Array(cross.cols).fill(1))),
    loadings: transpose(solveLower(factor, transpose(cross))),
  });
};
