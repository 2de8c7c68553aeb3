import { blockOf } from "../../linalg/blocks.js";
import { solveCholesky } from "../../linalg/cholesky.js";
import { tabulate } from "../../linalg/matrix.js";
import { multiplySmall } from "../../linalg/product.js";
import { ridgedFactor } from "../removal/ridge.js";
import type { RemovalLayer } from "./layer.js";
import { throughRidge } from "./ridge-gradient.js";

/** OLS. With B = Σ_e⁻¹ S_er, a centred row [r, e] becomes r − e B. */
export const olsLayer: RemovalLayer = {
  readsExpert: true,

  solve({ covariance, count, rawWidth: p }) {
    const q = covariance.cols - p;
    const expertCovariance = blockOf(covariance, q, q, p, p);
    const factor = ridgedFactor(expertCovariance, count);
    const regression = solveCholesky(factor, blockOf(covariance, q, p, p, 0));
    return {
      residual: tabulate(p + q, p, (i, j) => (i < p ? Number(i === j) : -regression.data[(i - p) * p + j])),
      spectrum: new Float64Array(),
      removed: q,
      backward(ofResidual) {
        const againstCross = solveCholesky(factor, blockOf(ofResidual, q, p, p, 0));
        const ofRidged = multiplySmall(againstCross, regression, { transposeB: true });
        const ofExpert = throughRidge(expertCovariance, count, ofRidged).data;
        return tabulate(p + q, p + q, (i, j) => {
          const [low, high] = [Math.min(i, j), Math.max(i, j) - p];
          if (high < 0) return 0;
          if (low < p) return -againstCross.data[high * p + low] / 2;
          return (ofExpert[high * q + low - p] + ofExpert[(low - p) * q + high]) / 2;
        });
      },
    };
  },
};
