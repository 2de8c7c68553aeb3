import { z } from "zod";

export const auditSettingsSchema = z.object({
  tau: z
    .number()
    .gt(0)
    .max(1)
    .default(0.4)
    .describe("Directions of the raw view whose canonical correlation with the expert view reaches this are removed."),
  margin: z
    .number()
    .gt(0)
    .max(0.25)
    .default(0.02)
    .describe("The smallest gain that matters, as a share of the label's entropy."),
  folds: z.int().min(2).max(20).default(5).describe("Cross-validation folds."),
  bootstraps: z.int().min(100).max(10_000).default(1000).describe("Patient bootstrap draws for each interval."),
  leaveOneSiteOut: z.boolean().default(false).describe("Also train without each site, and evaluate there."),
  threshold: z.number().optional().describe("The existing score calls a case positive at or above this."),
  seed: z
    .int()
    .min(0)
    .max(2 ** 32 - 1)
    .default(1)
    .describe("Fixes folds, fits and intervals."),
});

export type AuditSettings = z.output<typeof auditSettingsSchema>;
