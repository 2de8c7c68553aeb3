import { ACTIVATIONS } from "../../nn/index.js";

/** What one setting of an encoder may be. */
export interface Rule {
  /** Completes "… must be". */
  wanted: string;
  holds(value: unknown): boolean;
}

export const COUNT: Rule = {
  wanted: "a whole number of 1 or more",
  holds: (value) => Number.isInteger(value) && (value as number) >= 1,
};

export const COUNTS: Rule = {
  wanted: "a list of whole numbers of 1 or more",
  holds: (value) => Array.isArray(value) && value.every(COUNT.holds),
};

export const RATE: Rule = {
  wanted: "at least 0 and below 1",
  holds: (value) => typeof value === "number" && value >= 0 && value < 1,
};

export function oneOf(...choices: string[]): Rule {
  return { wanted: `one of ${choices.join(", ")}`, holds: (value) => choices.includes(value as string) };
}

export const ACTIVATION: Rule = oneOf(...Object.keys(ACTIVATIONS));

/** A count that divides each of `sizes`, the value of the setting called `name`. */
export function divisorOf(name: string, sizes: number[]): Rule {
  return {
    wanted: `a whole number that divides ${name}`,
    holds: (value) => COUNT.holds(value) && sizes.every((size) => size % (value as number) === 0),
  };
}
