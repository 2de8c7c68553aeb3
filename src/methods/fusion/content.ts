// What the two gated methods share: each source split into content and mechanism, and its response to them.
import { UserError } from "../../base/errors.js";
import * as nn from "../../nn/index.js";
import { encode } from "../encoders/registry.js";
import { type Design, SIDES, type Side } from "./method.js";
import { classify, perceptron } from "./parts.js";

/** X, U and R of one source. */
export interface Code {
  content: nn.Value;
  mechanism: nn.Value;
  response: nn.Value;
}

/** Both contents lie in one space, as wide as the wider encoder. A mechanism is half as wide. */
export function codeWidths({ encoders }: Design<unknown>): { content: number; mechanism: number } {
  const content = Math.max(...SIDES.map((side) => encoders[side]?.width ?? 0));
  return { content, mechanism: Math.ceil(content / 2) };
}

/** With `normalise`, every content has the same length: its entries have a mean square of 1. */
export function decompose(scope: nn.Scope, design: Design<unknown>, normalise: boolean): Code[] {
  const widths = codeWidths(design);
  const width = widths.content + widths.mechanism;
  return SIDES.map((side) => {
    const config = design.encoders[side];
    if (!config) throw new UserError(`A method with a gate needs an encoder for the ${side} source, not "none".`);
    const both = encode(scope.child(side), side, { ...config, width });
    const raw = nn.slice(both, 0, widths.content);
    const content = normalise ? nn.mul(unitRows(raw), Math.sqrt(widths.content)) : raw;
    const mechanism = nn.slice(both, widths.content, width);
    return { content, mechanism, response: respond(scope, side, content, mechanism, design) };
  });
}

/** R = head(X, U): a source's own logits. */
export function respond(
  scope: nn.Scope,
  side: Side,
  content: nn.Value,
  mechanism: nn.Value,
  design: Design<unknown>,
): nn.Value {
  return classify(scope, `${side}Head`, nn.concat([content, mechanism]), design);
}

/** The outputs that the diagnostics read. */
export function codeOutputs([first, second]: Code[]): Record<string, nn.Value> {
  return {
    firstContent: first.content,
    secondContent: second.content,
    firstMechanism: first.mechanism,
    secondMechanism: second.mechanism,
  };
}

export const SMALL_NETWORK = [32];

/** ξ = [U₁, U₂, |X₁ − X₂|]. */
export function gateEvidence(first: Omit<Code, "response">, second: Omit<Code, "response">): nn.Value {
  return nn.concat([first.mechanism, second.mechanism, nn.abs(nn.sub(first.content, second.content))]);
}

/** g(ξ): a logit, batch × 1. */
export function doubt(scope: nn.Scope, evidence: nn.Value): nn.Value {
  return perceptron(scope.child("uncertainty"), evidence, SMALL_NETWORK, 1);
}

function unitRows(x: nn.Value): nn.Value {
  return nn.div(x, nn.sqrt(nn.add(nn.sum(nn.square(x), 1, true), 1e-8)));
}

/** InfoNCE on cosine similarity: each row must pick its partner from the batch. The mean of both directions. */
export function infoNce(left: nn.Value, right: nn.Value, temperature: number): nn.Value {
  const [a, b] = [nn.mul(unitRows(left), 1 / temperature), unitRows(right)];
  // A cosine is at most 1, so this shift rules out overflow, and one exponential serves both directions.
  const shift = 1 / temperature;
  const odds = nn.exp(nn.sub(nn.matmul(a, b, { transposeRight: true }), shift));
  const normalisers = nn.add(nn.log(nn.sum(odds, 1)), nn.log(nn.sum(odds, 0)));
  return nn.add(nn.mean(nn.sub(nn.mul(normalisers, 0.5), nn.sum(nn.mul(a, b), 1))), shift);
}
