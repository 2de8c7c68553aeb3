import { pick, tally } from "../../base/arrays.js";
import type { Cohort, Split } from "../../cohort/cohort.js";
import { applyView, fitView } from "../../cohort/transform.js";
import { type Features, joinFeatures } from "../../linalg/features.js";

type Sides = Record<keyof Split, Features>;

/** On `rows`, an indicator for each site that `among` has, largest first. */
export function siteIndicators({ sites }: Cohort, among: Int32Array, rows: Int32Array): Features {
  if (!sites) return { rows: rows.length, columns: [] };
  const counts = tally(
    pick(sites.codes, among).filter((code) => code >= 0),
    sites.levels.length,
  );
  const order = [...counts.keys()].filter((code) => counts[code] > 0).sort((a, b) => counts[b] - counts[a]);
  const members = counts.map((): number[] => []);
  for (let i = 0; i < rows.length; i++) members[sites.codes[rows[i]]]?.push(i);
  const columns = order.map((code) => ({
    rows: Int32Array.from(members[code]),
    values: new Float32Array(members[code].length).fill(1),
  }));
  return { rows: rows.length, columns };
}

/** All that the test takes as known: the expert view's features, and then the sites of the rows `sitesOf`. */
export function givenFeatures(cohort: Cohort, split: Split, sitesOf = split.train): { expert: Sides; sites: Sides } {
  const view = cohort.views.expert;
  const transform = fitView(view, split.train);
  const sites = {
    train: siteIndicators(cohort, sitesOf, split.train),
    test: siteIndicators(cohort, sitesOf, split.test),
  };
  const expert = {
    train: joinFeatures(applyView(transform, view, split.train), sites.train),
    test: joinFeatures(applyView(transform, view, split.test), sites.test),
  };
  return { expert, sites };
}
