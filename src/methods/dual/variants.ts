import type { RemovalLayer } from "./layer.js";
import { leaceLayer } from "./leace-layer.js";
import { olsLayer } from "./ols-layer.js";
import { sccrLayer } from "./sccr-layer.js";

/** The two views of a case. */
export type Branch = "raw" | "expert";

export interface Variant {
  branches: readonly Branch[];
  /** Without one, the codes are only centred. */
  layer?: RemovalLayer;
}

const TABLE = {
  sccr: { branches: ["raw", "expert"], layer: sccrLayer },
  ols: { branches: ["raw", "expert"], layer: olsLayer },
  leace: { branches: ["raw", "expert"], layer: leaceLayer },
  none: { branches: ["raw", "expert"] },
  "raw-only": { branches: ["raw"] },
  "expert-only": { branches: ["expert"] },
} as const;

export type DualVariant = keyof typeof TABLE;

/** The models that share one recipe. A new removal layer is one file and one line in this table. */
export const VARIANTS: Record<DualVariant, Variant> = TABLE;
