import { z } from "zod";

const MOST_WORKERS = 256;

/** The keys of a study that say how and where it runs. */
export const runningShape = {
  out: z.string().min(1).optional(),
  workers: z.int().min(1).max(MOST_WORKERS).optional(),
};

/** Those of them that do not affect the result. */
export const notRecorded = { out: true, workers: true } as const;
