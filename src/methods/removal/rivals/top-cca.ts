import { ridgedAnalysis } from "./ridged.js";
import { checkCount, lifted, type Rival } from "./rival.js";

/** The options of `fitTopCca`. */
export interface TopCcaOptions {
  /** How many of the leading canonical directions to remove. Those without any correlation stay. */
  rank: number;
}

/** SCCR with a count in place of τ. */
export const topCca: Rival<TopCcaOptions> = async (views, { rank }) => {
  checkCount("rank", rank, 0);
  const analysis = ridgedAnalysis(views);
  return lifted(views, analysis.directions(Math.min(rank, analysis.rank)));
};
