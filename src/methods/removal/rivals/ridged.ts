import type { Matrix } from "../../../linalg/matrix.js";
import { type Canonical, canonicalAnalysis } from "../canonical.js";
import { ridgedFactor } from "../ridge.js";
import type { ViewPair } from "./rival.js";

/** A correlation below this is taken for the round-off of zero. */
export const LEAST_CORRELATION = 1e-6;

interface Ridged extends Canonical {
  expertFactor: Matrix;
  /** How many correlations are not zero. */
  rank: number;
}

const known = new WeakMap<ViewPair, Ridged>();

/** SCCR's canonical analysis. Methods that are fitted to the same moments share the work. */
export function ridgedAnalysis(views: ViewPair): Ridged {
  const found = known.get(views);
  if (found) return found;
  const [rawFactor, expertFactor] = [views.raw, views.expert].map(({ covariance, width }) =>
    ridgedFactor(covariance, views.count, width),
  );
  const canonical = canonicalAnalysis(rawFactor, expertFactor, views.cross);
  const rank = canonical.spectrum.filter((correlation) => correlation >= LEAST_CORRELATION).length;
  const ridged = { ...canonical, expertFactor, rank };
  known.set(views, ridged);
  return ridged;
}
