import { multiply } from "../../../linalg/product.js";
import { crossOn, positiveEigen, principalAxes, whitening } from "./axes.js";
import { lifted, type Rival } from "./rival.js";

/**
 * Least-squares concept erasure (Belrose et al., 2023): r − W⁺UUᵀW r, where W whitens the raw view and U spans W S_re.
 * Whitening the expert view too leaves that span as it is, and makes its rank independent of the columns' units.
 */
export const leace: Rival = async (views) => {
  const white = whitening(principalAxes(views.raw));
  const correlations = await crossOn(views, white, whitening(principalAxes(views.expert)));
  const { vectors } = positiveEigen(await multiply(correlations, correlations, { transposeB: true }), 1);
  const weights = await multiply(white, vectors);
  return lifted(views, { weights, loadings: await multiply(views.raw.covariance, weights) });
};
