import { z } from "zod";

export { mapViewPaths } from "./view-source.js";

const name = z.string().min(1);
const patterns = z.union([name, z.array(z.union([name, z.number().transform(String)])).min(1)]);

const eventsSchema = z.strictObject({
  events: name,
  id: name.optional(),
  code: name.optional(),
  time: name.nullish(),
  value: name.nullish(),
  until: z.union([name, z.number()]).optional(),
  codes: patterns.optional(),
  exclude: patterns.optional(),
  missing: z.array(z.union([z.string(), z.number()])).optional(),
  panel: z.int().min(1).optional(),
});

/** A view as a study file gives it. */
export const viewSourceSchema = z.union([name, z.array(name).min(1), eventsSchema]);

/** One entry of a study file's `external` list. */
export const externalSchema = z.union([
  name,
  z.number().transform(String),
  z.strictObject({ file: name, name: name.optional(), views: z.record(z.string(), viewSourceSchema).optional() }),
]);
