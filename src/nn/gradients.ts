import { ancestors, type Value } from "./graph.js";
import { add, broadcast } from "./operations/arithmetic.js";
import { zeros } from "./operations/layout.js";
import { entries, isBatched, sameShape, showShape } from "./shape.js";

/** Reverse-mode differentiation: the gradient of a scalar for each of `variables`, as more of the same graph. */
export function gradients(loss: Value, variables: readonly Value[]): Value[] {
  if (isBatched(loss.shape) || entries(loss.shape) !== 1) {
    throw new Error(`A loss must be one number, but its shape is ${showShape(loss.shape)}.`);
  }
  const order = ancestors([loss]);
  const varying = new Set(variables);
  for (const node of order) {
    if (node.operation.gradient && node.inputs.some((input) => varying.has(input))) varying.add(node);
  }

  const totals = new Map<Value, Value>([[loss, broadcast(1, loss.shape)]]);
  for (const node of order.reverse()) {
    const upstream = totals.get(node);
    if (!upstream || !varying.has(node)) continue;
    for (const [i, part] of node.operation.gradient?.(upstream, node).entries() ?? []) {
      const input = node.inputs[i];
      if (!part || !varying.has(input)) continue;
      if (!sameShape(part.shape, input.shape)) throw new Error(`${node.operation.name} gave a misshapen gradient.`);
      const total = totals.get(input);
      totals.set(input, total ? add(total, part) : part);
    }
  }
  return variables.map((variable) => totals.get(variable) ?? zeros(variable.shape));
}
