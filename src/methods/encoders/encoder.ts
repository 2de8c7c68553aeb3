import type { Scope, Value } from "../../nn/index.js";
import type { Rule } from "./settings.js";

/** One case of a view: [columns] for a table, or [channels, height, width] for an image. */
export type CaseShape = readonly number[];

/** What every encoder's config holds. A config is JSON, and with the weights it is all that a saved encoder needs. */
export interface BaseConfig {
  kind: string;
  input: CaseShape;
  /** The width of the code. */
  width: number;
}

export interface Encoder<Config extends BaseConfig> {
  /** What it reads, for messages: "tables" or "images". */
  reads: string;
  accepts(input: CaseShape): boolean;
  defaults(input: CaseShape): Config;
  /** A rule for each setting. They are checked in this order, so one may rely on those before it. */
  rules(config: Config): Record<Exclude<keyof Config, "kind" | "input">, Rule>;
  /** [batch, …input] to batch × width. The last layer is linear, and a row's code does not depend on other rows. */
  build(scope: Scope, x: Value, config: Config): Value;
}
