import { pick, tally } from "../../base/arrays.js";
import type { Cohort, Split } from "../../cohort/cohort.js";
import { applyView, fitView } from "../../cohort/transform.js";
import { type Features, joinFeatures } from "../../linalg/features.js";

type Sides = Record<keyof Split, Features>;

/** An indicator for each site with training rows, largest first. */
function siteFeatures({ sites }: Cohort, { train, test }: Split): Sides {
  const counts = sites
    ? tally(
        pick(sites.codes, train).filter((code) => code >= 0),
        sites.levels.length,
      )
    : [];
  const order = [...counts.keys()].filter((code) => counts[code] > 0).sort((a, b) => counts[b] - counts[a]);
  const indicators = (rows: Int32Array): Features => {
    const members = counts.map((): number[] => []);
    for (let i = 0; sites && i < rows.length; i++) members[sites.codes[rows[i]]]?.push(i);
    const columns = order.map((code) => ({
      rows: Int32Array.from(members[code]),
      values: new Float32Array(members[code].length).fill(1),
    }));
    return { rows: rows.length, columns };
  };
  return { train: indicators(train), test: indicators(test) };
}

/** All that the test takes as known: the expert view's features, and then the site indicators. */
export function givenFeatures(cohort: Cohort, split: Split): { expert: Sides; sites: Sides } {
  const view = cohort.views.expert;
  const transform = fitView(view, split.train);
  const sites = siteFeatures(cohort, split);
  const expert = {
    train: joinFeatures(applyView(transform, view, split.train), sites.train),
    test: joinFeatures(applyView(transform, view, split.test), sites.test),
  };
  return { expert, sites };
}
