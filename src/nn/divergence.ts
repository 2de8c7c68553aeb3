import { UserError } from "../base/errors.js";

/** Training met a number that is not finite. A search over settings may catch this and go on. */
export class DivergenceError extends UserError {}

const LARGE_INPUT = 1e4;

/** Names the likeliest cause, from the batch on which it happened. */
export function explainDivergence(what: string, step: number, inputs: Map<string, Float32Array>): DivergenceError {
  return new DivergenceError(`Training stopped at step ${step + 1}: ${what} is not finite. ${cause(step, inputs)}`);
}

function cause(step: number, inputs: Map<string, Float32Array>): string {
  const largest = [...inputs].map(([name, values]) => ({
    name,
    size: values.reduce((most, value) => Math.max(most, Math.abs(value)), 0),
  }));
  const broken = largest.find(({ size }) => !Number.isFinite(size));
  if (broken) return `The input "${broken.name}" holds a missing or infinite value; fill it in or leave its row out.`;
  const huge = largest.find(({ size }) => size > LARGE_INPUT);
  if (huge) return `The input "${huge.name}" holds values as large as ${huge.size.toPrecision(2)}; standardise it.`;
  if (step === 0) return "No weight had changed yet, so the loss probably divides by zero or takes a logarithm of it.";
  return "The learning rate or a penalty's weight is probably too high; lower it, or clip the gradient.";
}
