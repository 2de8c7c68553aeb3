// Whether the raw view's signal is the site, a named nuisance, or the pattern of what was measured.
import { pick } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import type { Cohort, ColumnSet, Split } from "../../cohort/cohort.js";
import { applyColumns, fitColumns } from "../../cohort/table/fit.js";
import type { Shortcut } from "../../evaluation/explain-result.js";
import { type Features, featureValues, isDense, joinFeatures } from "../../linalg/features.js";
import { type FoldModels, foldTerms } from "../conditional/fold-terms.js";
import type { FoldTerms } from "../conditional/projection.js";
import { conditionalTest } from "../conditional/statistic.js";
import { type FittedSplit, onBoth, type Sides } from "./fitted-split.js";
import { minus, shareInterval } from "./intervals.js";

/** A shortcut is flagged when it accounts for this much of the signal, and its interval starts above the second. */
const FLAGGED = { estimate: 0.25, low: 0.1 };
const MOST_INDICATORS = 256;

export interface Suspect extends Pick<Shortcut, "kind"> {
  name: string;
}

export function suspectsOf({ sites, aside, development }: Cohort): Suspect[] {
  const several = sites && new Set(pick(sites.codes, development)).size > 1;
  const named = (aside?.nuisances ?? []).filter(({ name }) => name !== sites?.name);
  return [
    ...(several ? [{ kind: "site" as const, name: sites.name }] : []),
    ...named.map(({ name }) => ({ kind: "nuisance" as const, name })),
    { kind: "missingness", name: "missing values" },
  ];
}

function nuisanceOf({ aside }: Cohort, name: string): ColumnSet {
  return aside?.nuisances.find((set) => set.name === name) as ColumnSet;
}

/** The number of missing values in each row, then the indicators of the commonest. */
function patternOf(raw: Features, indicators: number[]): Features {
  const counts = new Float32Array(raw.rows);
  for (const j of indicators) {
    const values = featureValues(raw, j);
    for (let i = 0; i < counts.length; i++) counts[i] += values[i];
  }
  const scaled = counts.map((count) => count / Math.sqrt(indicators.length));
  return { rows: raw.rows, columns: [scaled, ...indicators.slice(0, MOST_INDICATORS).map((j) => raw.columns[j])] };
}

function indicatorsOf({ rawInfo, features }: FittedSplit): number[] {
  const { columns, rows } = features.train.raw;
  const sizes = columns.map((column) => (isDense(column) ? rows : column.rows.length));
  return [...rawInfo.keys()].filter((j) => rawInfo[j].kind === "missing").sort((a, b) => sizes[b] - sizes[a]);
}

/** What a probe is to read for a suspect. */
export function columnsOf({ kind, name }: Suspect, fitted: FittedSplit): ColumnSet {
  const { cohort, split, features } = fitted;
  if (kind === "nuisance") return nuisanceOf(cohort, name);
  if (kind === "site") return { name, columns: cohort.sites ? [cohort.sites] : [] };
  const values = new Float64Array(cohort.rows).fill(Number.NaN);
  const indicators = indicatorsOf(fitted);
  for (const side of indicators.length > 0 ? (["train", "test"] as const) : []) {
    const counts = featureValues(patternOf(features[side].raw, indicators), 0);
    for (const [i, row] of split[side].entries()) values[row] = counts[i];
  }
  return { name, columns: [{ kind: "numeric", name, values }] };
}

/** The conditional test again: without the site, which the verdict has, or with one more thing known. */
export function retest(
  { kind, name }: Suspect,
  fitted: FittedSplit,
  models: FoldModels,
  context: FitContext,
): Promise<FoldTerms> | null {
  const { cohort, split, features } = fitted;
  const given = (extra: Sides<Features>): Promise<FoldTerms> => {
    const { expertCodes } = models;
    const codes = expertCodes ? onBoth((side) => joinFeatures(expertCodes[side], extra[side])) : extra;
    return foldTerms(cohort, split, { ...models, expertCodes: codes }, context);
  };
  if (kind === "site") return foldTerms({ ...cohort, sites: null }, split, models, context);
  if (kind === "nuisance") {
    const { columns } = nuisanceOf(cohort, name);
    const transform = fitColumns(columns, split.train);
    return given(onBoth((side) => applyColumns(transform, columns, split[side])));
  }
  const indicators = indicatorsOf(fitted);
  return indicators.length > 0 ? given(onBoth((side) => patternOf(features[side].raw, indicators))) : null;
}

/** `terms` are the verdict's own for each fold, and `retests` the suspect's. */
export function judgeSuspect(
  suspect: Suspect,
  { patients }: Cohort,
  splits: Split[],
  terms: FoldTerms[],
  retests: FoldTerms[],
): Shortcut {
  const [without, given] = suspect.kind === "site" ? [retests, terms] : [terms, retests];
  const [before, after] = [without, given].map((folds) =>
    Float64Array.from(folds.flatMap(({ products }) => [...products])),
  );
  const owners = Int32Array.from(splits.flatMap(({ test }) => [...pick(patients, test)]));
  const signal = conditionalTest(patients, splits, without).rejects;
  const share = signal ? shareInterval(minus(before, after), before, owners) : null;
  const { p, rejects } = conditionalTest(patients, splits, given);
  const flagged = share !== null && share.estimate >= FLAGGED.estimate && share.low > FLAGGED.low;
  return { ...suspect, share, p, signalRemains: rejects, flagged };
}
