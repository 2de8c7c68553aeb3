import { pick } from "../../base/arrays.js";
import { UserError } from "../../base/errors.js";
import type { Cohort, Split } from "../../cohort/cohort.js";
import { foldSplits, patientsByClass } from "../../cohort/splits.js";
import { counted, quote } from "../../cohort/wording.js";
import { completeRows, environmentsOf } from "../training.js";

const FOLDS = 3;
/** More sites than this are left out in groups. */
const MOST_SITE_SPLITS = 4;
/** From so many rows of the rarest class, one of the folds ranks the candidates well enough. */
const PLENTY = 1500;
const FEWEST_TO_TRAIN = 3;
const FEWEST_TO_SCORE = 5;

/** Splits of one set of training rows. Their test rows have both sources. */
export interface SelectionPlan {
  /** The sites that have enough of each class for an AUROC; none unless two or more do. */
  sites: Array<{ name: string; rows: Int32Array }>;
  /** Where every candidate is tried: sites left out, or else folds of patients. */
  trials: Split[];
  /** With sites, folds of patients on which each source is tried alone, so that the same models meet every site. */
  probes: Split[];
}

/** By class, the patients among `rows` who have both sources. */
function completePatients(cohort: Cohort, rows: Int32Array): number[] {
  return patientsByClass(cohort, completeRows(cohort, rows));
}

/** Refuses training rows that `planSelection` could not split. */
export function checkSelectable(cohort: Cohort, rows: Int32Array): void {
  const counts = completePatients(cohort, rows);
  const fewest = Math.min(...counts);
  if (fewest >= FEWEST_TO_TRAIN) return;
  throw new UserError(
    `Too few cases to choose a model: one split trains on ${counted(fewest, "patient")} of class ` +
      `${quote(cohort.classes[counts.indexOf(fewest)])} with both sources, and needs ${FEWEST_TO_TRAIN}. ` +
      "Check that the sources cover the same cases, or use more --folds.",
  );
}

export function planSelection(cohort: Cohort, rows: Int32Array, seed: number): SelectionPlan {
  const complete = completeRows(cohort, rows);
  const holding = (test: Int32Array): Split => {
    const tested = new Set(pick(cohort.patients, test));
    return { test, train: rows.filter((row) => !tested.has(cohort.patients[row])) };
  };
  const folds = foldSplits(cohort, complete, FOLDS, seed).map(({ test }) => holding(test));
  const sites = scorableSites(cohort, complete);
  const trials = groupSites(sites).map(holding);
  const canTrain = ({ train }: Split): boolean => Math.min(...completePatients(cohort, train)) >= FEWEST_TO_TRAIN;
  if (sites.length > 1 && trials.every(canTrain)) return { sites, trials, probes: folds };
  const isLarge = Math.min(...patientsByClass(cohort, complete)) >= PLENTY;
  return { sites: [], trials: isLarge ? folds.slice(0, 1) : folds, probes: [] };
}

function scorableSites(cohort: Cohort, rows: Int32Array): SelectionPlan["sites"] {
  const { levels = [], codes = [] } = environmentsOf(cohort) ?? {};
  const members = levels.map((): number[] => []);
  for (const row of rows) members[codes[row]]?.push(row);
  return levels
    .map((name, code) => ({ name, rows: Int32Array.from(members[code]) }))
    .filter((site) => Math.min(...patientsByClass(cohort, site.rows)) >= FEWEST_TO_SCORE);
}

/** Largest first, each to the group that is smallest so far. */
function groupSites(sites: SelectionPlan["sites"]): Int32Array[] {
  const groups = Array.from({ length: Math.min(sites.length, MOST_SITE_SPLITS) }, (): number[] => []);
  for (const { rows } of sites.toSorted((a, b) => b.rows.length - a.rows.length)) {
    const smallest = groups.reduce((least, group) => (group.length < least.length ? group : least));
    for (const row of rows) smallest.push(row);
  }
  return groups.map((group) => Int32Array.from(group).sort());
}
