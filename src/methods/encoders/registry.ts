import { UserError } from "../../base/errors.js";
import * as nn from "../../nn/index.js";
import { cnn } from "./cnn.js";
import type { CaseShape, Encoder } from "./encoder.js";
import { mlp } from "./mlp.js";
import { transformer } from "./transformer.js";

export const ENCODERS = { mlp, transformer, cnn } as const;

export type EncoderKind = keyof typeof ENCODERS;
export type EncoderConfig = ReturnType<(typeof ENCODERS)[EncoderKind]["defaults"]>;

type Overrides<Config> = Config extends unknown ? Partial<Omit<Config, "input">> : never;

/** An encoder's kind and any of its settings. What is left out takes its default. */
export type EncoderChoice = Overrides<EncoderConfig>;

/** The whole config for a view: a CNN for images and an MLP for tables, unless `choice` says otherwise. */
export function chooseEncoder(input: CaseShape, choice: EncoderChoice = {}): EncoderConfig {
  const kind = choice.kind ?? (cnn.accepts(input) ? "cnn" : "mlp");
  if (!Object.hasOwn(ENCODERS, kind)) {
    throw new UserError(`There is no encoder named "${kind}". Choose from ${Object.keys(ENCODERS).join(", ")}.`);
  }
  if (input.includes(0)) throw new UserError("The view has no columns for an encoder to read.");
  const encoder = ENCODERS[kind] as Encoder<EncoderConfig>;
  if (!encoder.accepts(input)) {
    throw new UserError(`The ${kind} encoder reads only ${encoder.reads}. Choose another for this view.`);
  }
  const defaults = encoder.defaults([...input]);
  const given = Object.entries(choice).filter(([, value]) => value !== undefined);
  const unknown = given.find(([name]) => name === "input" || !Object.hasOwn(defaults, name));
  if (unknown) throw new UserError(`The ${kind} encoder has no setting "${unknown[0]}".`);
  const config = { ...defaults, ...Object.fromEntries(given) };
  for (const [name, { wanted, holds }] of Object.entries(encoder.rules(config))) {
    const value = config[name as keyof EncoderConfig];
    if (!holds(value))
      throw new UserError(`The ${kind} encoder's ${name} must be ${wanted}, not ${JSON.stringify(value)}.`);
  }
  return config;
}

/** The code, batch × width, of `x`: a value of shape [batch, …config.input], or the name of such an input. */
export function encode(scope: nn.Scope, x: nn.Value | string, config: EncoderConfig): nn.Value {
  const cases = typeof x === "string" ? scope.input(x, [nn.BATCH, ...config.input]) : x;
  return (ENCODERS[config.kind] as Encoder<EncoderConfig>).build(scope, cases, config);
}
