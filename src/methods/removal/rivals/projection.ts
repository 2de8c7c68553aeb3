import { UserError } from "../../../base/errors.js";
import { principalAxes } from "./axes.js";
import type { Rival } from "./rival.js";

/** Removes from the raw view every direction in which the expert view varies, whatever their correlation. */
export const projection: Rival = async ({ expert, shared }) => {
  if (!shared)
    throw new UserError(
      "Feature projection needs two views in the same coordinates, such as an expert view whose columns are all raw columns too.",
    );
  const basis = await shared(principalAxes(expert).vectors);
  return { weights: basis, loadings: basis, ranks: { removed: basis.cols }, converged: true };
};
