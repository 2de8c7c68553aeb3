import { ridgedAnalysis } from "./ridged.js";
import { lifted, type Rival } from "./rival.js";

/** LEACE with SCCR's ridge in the whitening, which makes it SCCR with a threshold just above zero. */
export const regularisedLeace: Rival = (views) => {
  const { directions, rank } = ridgedAnalysis(views);
  return lifted(views, directions(rank));
};
