import { zeros } from "../../../linalg/matrix.js";
import { lifted, type Rival } from "./rival.js";

/** Removes only the mean. */
export const centring: Rival = (views) => {
  const none = zeros(views.cross.rows, 0);
  return lifted(views, { weights: none, loadings: none });
};
