import { Random } from "../../../src/base/random.js";
import * as nn from "../../../src/nn/index.js";
import { entries } from "../../../src/nn/shape.js";

/** A loss to which every entry of a value contributes with a weight of its own. */
export function weighedLoss(scope, value) {
  return nn.sum(nn.mul(value, scope.input("weighing", value.shape)));
}

/** Distinct numbers at least .04 apart and .1 from zero, so that no small step crosses a kink or a tie. */
export function spacedNumbers(count, random) {
  const values = Float32Array.from({ length: count }, (_, i) => (0.1 + 0.04 * i) * (random.uniform() < 0.5 ? -1 : 1));
  return random.shuffle(values);
}

export function normalNumbers(count, random) {
  return Float32Array.from({ length: count }, () => random.normal());
}

/**
 * The largest gap between the gradient and central differences, relative to the largest derivative, over every entry
 * of the named inputs and weights.
 */
export async function gradientError(network, given, rows, names, step = 2 ** -7) {
  const scope = new nn.Scope(true);
  network(scope);
  const weighing = scope.sources().find(({ settings }) => settings.name === "weighing");
  const values = { ...given, weighing: normalNumbers(weighing ? entries(weighing.shape, rows) : 0, new Random(5)) };
  const { gradients } = await nn.probe(network, values, rows, values);
  const evaluate = nn.predictor(network, ["loss"]);
  const lossAt = async (name, i, change) => {
    const moved = { ...values, [name]: values[name].with(i, values[name][i] + change) };
    return (await evaluate(moved, { rows: new Int32Array(rows), fill: () => moved })).loss.data[0];
  };
  let [gap, scale] = [0, 1e-3];
  for (const name of names) {
    for (let i = 0; i < values[name].length; i++) {
      const secant = async (size) => ((await lossAt(name, i, size)) - (await lossAt(name, i, -size))) / (2 * size);
      // Richardson's extrapolation allows a step large enough for float32.
      const slope = (4 * (await secant(step)) - (await secant(2 * step))) / 3;
      gap = Math.max(gap, Math.abs(slope - gradients[name][i]));
      scale = Math.max(scale, Math.abs(slope));
    }
  }
  return gap / scale;
}
