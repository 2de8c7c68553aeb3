import type { Interval } from "../stats/interval.js";

/** How well a probe reads a column on held-out rows. `null` where the column does not vary there. */
export interface ProbeScore {
  r2: number | null;
  /** Only for a column with two values, or a count that is mostly zero. */
  auroc: number | null;
}

export interface Probed {
  linear: ProbeScore;
  quadratic: ProbeScore;
}

/** The log loss that the residual saves over the expert model, in nats, as the omitted columns are put back. */
export interface Restoration {
  omitted: Interval;
  restored: Interval;
  shuffled: Interval;
  /** `shuffled` − `restored`, paired: the part of the gain that the columns account for. */
  contrast: Interval;
}

/** `--omit`. Several columns are probed one by one, and restored together. */
export interface Omission {
  columns: Array<{
    column: string;
    /** The view that it was in. It was dropped only from the expert view. */
    from: "expert" | "raw" | "neither";
    /** On the internal held-out rows. `restored` is the residual after retraining with the true columns. */
    recovery?: { raw: Probed; residual: Probed; restored?: Probed };
  }>;
  /** "internal", then each external set that has the columns. */
  evaluations: Array<{
    name: string;
    fixed: Restoration;
    /** `null` where the expert network reads pixels, which a column cannot join. */
    retrained: Restoration | null;
  }>;
}
