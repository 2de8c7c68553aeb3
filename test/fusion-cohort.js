import { simulatedCohort } from "./simulated-cohort.js";

/** The simulated table with a train and test split, in which some cases lack the second source, the first, or both. */
export function fusionCohort(rows, seed) {
  const cohort = simulatedCohort(rows, seed);
  const blank = (names, lacks) => {
    for (const name of names) cohort[name] = cohort[name].map((cell, row) => (lacks(row) ? null : cell));
  };
  blank(["raw_hidden", "raw_age", "raw_noise", "raw_ward"], (row) => row % 16 === 4 || row === 3);
  blank(["age", "score"], (row) => row % 32 === 8 || row === 3);
  return { ...cohort, part: cohort.case.map((_, row) => (row % 5 < 3 ? "train" : "test")) };
}

/** A cheap fusion of that table: a given split needs only one set of fits. */
export const QUICK_FUSE = {
  id: "case",
  label: "died",
  first: "age,score",
  second: "raw_*",
  split: "part",
  epochs: 6,
  learningRate: 0.02,
  bootstraps: 100,
  workers: 1,
};
