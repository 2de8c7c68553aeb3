// What the methods that use environments share. A batch may lack an environment, which then counts for nothing.
import * as nn from "../../nn/index.js";
import type { Coach, Design } from "./method.js";
import { classify, jointCode, labelsOf, perRow } from "./parts.js";

export class Environments {
  /** Batch × environments, of 0 and 1. */
  readonly members: nn.Value;
  /** The rows of each environment in the batch, [environments]. */
  readonly counts: nn.Value;
  readonly present: nn.Value;

  constructor(codes: nn.Value, count: number) {
    this.members = nn.oneHot(codes, count);
    this.counts = nn.sum(this.members, 0);
    this.present = nn.greater(this.counts, 0);
  }

  /** [batch] to each environment's mean, [environments]. */
  within(values: nn.Value): nn.Value {
    return nn.div(nn.sum(nn.mul(this.members, perRow(values)), 0), nn.maximum(this.counts, 1));
  }

  /** [environments] to the mean of those that are present. */
  across(values: nn.Value): nn.Value {
    return nn.div(nn.sum(nn.mul(values, this.present)), nn.sum(this.present));
  }
}

export interface Risks {
  code: nn.Value;
  logits: nn.Value;
  environments: Environments;
  /** R_e: each environment's mean cross-entropy. */
  risks: nn.Value;
}

/** The network of `concat`, with a loss made from the environments' risks. */
export function withRisks<Extra>(
  scope: nn.Scope,
  design: Design<unknown>,
  objective: (risks: Risks) => Extra,
): { logits: nn.Value } | ({ logits: nn.Value } & Extra) {
  const code = jointCode(scope, design);
  const logits = classify(scope, "head", code, design);
  if (!scope.training) return { logits };
  const environments = new Environments(scope.input("environment", [nn.BATCH]), design.environments);
  const risks = environments.within(nn.rowCrossEntropy(logits, labelsOf(scope)));
  return { logits, ...objective({ code, logits, environments, risks }) };
}

/** A penalty's weight, and the share of the steps for which it is at most 1 instead. */
export type Annealing = { penaltyWeight: number; penaltyWarmUp: number };

/** Risk plus weighted penalty, divided by a weight above 1 so that the gradient keeps its size when the weight jumps. */
export function annealed(scope: nn.Scope, risk: nn.Value, penalty: nn.Value): Record<string, nn.Value> {
  const weight = scope.input("penaltyWeight", []);
  return { loss: nn.add(risk, nn.mul(weight, penalty)), lossScale: nn.div(1, nn.maximum(weight, 1)) };
}

export function annealingCoach({ settings: { penaltyWeight, penaltyWarmUp } }: Design<Annealing>): Coach {
  return {
    inputs: (_, { step, steps }) => ({
      penaltyWeight: step < Math.round(penaltyWarmUp * steps) ? Math.min(1, penaltyWeight) : penaltyWeight,
    }),
    // The penalty must have had time to act, or the checkpoint is plain risk minimisation under another name.
    warmUp: (1 + penaltyWarmUp) / 2,
  };
}
