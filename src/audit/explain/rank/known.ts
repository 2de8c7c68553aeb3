// What a candidate has to add to: the expert view and the site, for every row of the cohort.
import { mean, pick, range } from "../../../base/arrays.js";
import type { Cohort } from "../../../cohort/cohort.js";
import { trainingRows } from "../../../cohort/splits.js";
import { type Features, featureValues } from "../../../linalg/features.js";
import { givenFeatures } from "../../conditional/given.js";

/** Beyond these, columns are not projected out exactly, and are left to the regressions of `restatement.ts`. */
const MOST_EXPERT_COLUMNS = 16;
const MOST_SITES = 16;
const SAMPLE = 4000;

/** At most `most` of the rows, evenly spaced. */
export function thinned(rows: Int32Array, most: number): Int32Array {
  return rows.length <= most ? rows : range(most).map((i) => rows[Math.floor((i * rows.length) / most)]);
}

export class Known {
  /** The expert view's features, and then the site indicators. */
  readonly features: Features;
  readonly sites: Float32Array[];
  private readonly width: number;
  private readonly dense = new Map<number, Float32Array>();

  constructor(cohort: Cohort) {
    const split = { train: trainingRows(cohort), test: range(cohort.rows) };
    const { expert, sites } = givenFeatures(cohort, split, cohort.development);
    this.features = expert.test;
    this.width = expert.test.columns.length - sites.test.columns.length;
    this.sites = sites.test.columns.slice(1, MOST_SITES + 1).map((_, j) => featureValues(sites.test, j + 1));
  }

  /** Whether a linear model on `leading` and `sites` leaves some columns out. */
  get wide(): boolean {
    return this.width > MOST_EXPERT_COLUMNS || this.features.columns.length - this.width > MOST_SITES + 1;
  }

  /** The expert features; of a wide view, those that the expert model's logits follow most closely on `rows`. */
  leading(logits: Float32Array, rows: Int32Array): Float32Array[] {
    let chosen = [...range(this.width)];
    if (this.width > MOST_EXPERT_COLUMNS) {
      const sample = thinned(rows, SAMPLE);
      const own = pick(logits, sample);
      const centre = mean(own);
      const strengths = chosen.map((j) => {
        const values = featureValues(this.features, j);
        return Math.abs(own.reduce((total, logit, i) => total + (logit - centre) * values[sample[i]], 0));
      });
      chosen = chosen.sort((a, b) => strengths[b] - strengths[a]).slice(0, MOST_EXPERT_COLUMNS);
    }
    return chosen.map((j) => {
      if (!this.dense.has(j)) this.dense.set(j, featureValues(this.features, j));
      return this.dense.get(j) as Float32Array;
    });
  }
}
