import { expect, test } from "vitest";
import { dot } from "../../../src/base/arrays.js";
import { Random } from "../../../src/base/random.js";
import { cholesky, solveLower } from "../../../src/linalg/cholesky.js";
import { tabulate } from "../../../src/linalg/matrix.js";
import { centre } from "../../../src/linalg/moments.js";
import { multiplySmall, transpose } from "../../../src/linalg/product.js";
import { minibatchRemoval } from "../../../src/methods/dual/layer.js";
import { leaceLayer } from "../../../src/methods/dual/leace-layer.js";
import { olsLayer } from "../../../src/methods/dual/ols-layer.js";
import { sccrLayer } from "../../../src/methods/dual/sccr-layer.js";
import { applySccr } from "../../../src/methods/removal/operator.js";
import { oasWeight, summariseCovariance } from "../../../src/methods/removal/ridge.js";
import { fitOls, fitRegularisedLeace } from "../../../src/methods/removal/rivals/fit.js";
import { applyRemoval } from "../../../src/methods/removal/rivals/operator.js";
import { fitSccr } from "../../../src/methods/removal/sccr.js";
import { distance } from "../../support/matrices.js";

const noise = (rows, cols, seed) => {
  const random = new Random(seed);
  return tabulate(rows, cols, () => random.normal());
};

/** Codes whose sample correlations are exactly those given, before each column is scaled. */
function codes({ correlations, widths: [p, q], rows = 60, scale = () => 1 }) {
  const drawn = centre(noise(rows, p + q, 1));
  const { data } = solveLower(cholesky(multiplySmall(drawn, drawn, { transposeA: true })), transpose(drawn));
  const unit = (i, j) => Math.sqrt(rows) * data[j * rows + i];
  const share = (j) => correlations[j] ?? 0;
  return [
    tabulate(rows, p, (i, j) => 3 + scale(j) * unit(i, j)),
    tabulate(rows, q, (i, j) => scale(j) * (share(j) * unit(i, j) + Math.sqrt(1 - share(j) ** 2) * unit(i, p + j))),
  ];
}

const uneven = (j) => (j === 0 ? 3 : 1 / (1 + 0.1 * j));
const CASES = {
  "tied and zero correlations": codes({ correlations: [0.9, 0.9, 0.1, 0, 0], widths: [5, 5] }),
  "a ridge between its bounds": codes({ correlations: [0.95, 0.7, 0.2], widths: [6, 6], scale: uneven }),
  "a wider raw code": codes({ correlations: [0.9, 0.2], widths: [7, 2], scale: uneven }),
  "a wider expert code": codes({ correlations: [0.9, 0.2], widths: [3, 6] }),
  "one expert column": codes({ correlations: [0.8], widths: [4, 1] }),
  "nothing removed": codes({ correlations: [0.2], widths: [3, 3], scale: uneven }),
  "everything removed": codes({ correlations: [0.9, 0.8], widths: [2, 3] }),
  "8 rows of width 32": [noise(8, 32, 2), noise(8, 32, 3)],
  "mixed columns": [multiplySmall(noise(20, 5, 4), noise(5, 5, 5)), multiplySmall(noise(20, 4, 6), noise(4, 4, 7))],
};

const LAYERS = {
  SCCR: minibatchRemoval(sccrLayer, 0.4, false),
  "guarded SCCR": minibatchRemoval(sccrLayer, 0.4, true),
  OLS: minibatchRemoval(olsLayer, 0.4, false),
  LEACE: minibatchRemoval(leaceLayer, 0.4, false),
};
/** LEACE's threshold is next to zero, where a weak correlation meets the floor on the gap. These have none. */
const CLEAR_OF_ZERO = ["a wider raw code", "one expert column", "everything removed"];

test.each(
  Object.keys(LAYERS)
    .flatMap((method) => Object.keys(CASES).map((name) => [method, name]))
    .filter(([method, name]) => method !== "LEACE" || CLEAR_OF_ZERO.includes(name)),
)("the gradient of %s matches finite differences with %s", async (method, name) => {
  const [inputs, layer] = [CASES[name], LAYERS[method]];
  const { outputs, backward } = await layer(inputs);
  const upstream = outputs.map(({ rows, cols }, k) => noise(rows, cols, 10 + k));
  // The third output, the removed part, is held constant.
  const loss = async (moved) =>
    (await layer(moved)).outputs.slice(0, 2).reduce((total, { data }, k) => total + dot(data, upstream[k].data), 0);
  for (const [view, gradient] of (await backward(upstream)).entries()) {
    for (let seed = 20; seed < 24; seed++) {
      const direction = noise(gradient.rows, gradient.cols, seed).data;
      const at = (step) =>
        loss(inputs.with(view, { ...gradient, data: inputs[view].data.map((x, i) => x + step * direction[i]) }));
      expect(dot(gradient.data, direction)).toBeCloseTo(((await at(1e-6)) - (await at(-1e-6))) / 2e-6, 5);
    }
  }
});

test("the cases cover a ridge whose weight has a gradient", () => {
  const centred = centre(CASES["a ridge between its bounds"][0]);
  const weight = oasWeight(summariseCovariance(multiplySmall(centred, centred, { transposeA: true }), 60));
  expect(weight / (1 - weight)).toBeLessThan(6 / 60);
});

test.each(Object.keys(CASES))("each layer's residual is that of its frozen operator with %s", async (name) => {
  const [raw, expert] = CASES[name];
  const expected = {
    SCCR: applySccr(await fitSccr(raw, expert, { tau: 0.4 }), raw),
    OLS: applyRemoval(await fitOls(raw, expert), raw, expert),
    LEACE: applyRemoval(await fitRegularisedLeace(raw, expert), raw),
  };
  for (const [method, residual] of Object.entries(expected)) {
    expect(distance((await LAYERS[method]([raw, expert])).outputs[0], residual), method).toBeLessThan(1e-9);
  }
});

test("constant codes, and a tie that the threshold splits, have finite gradients", async () => {
  const tied = codes({ correlations: [0.5, 0.5], widths: [2, 2] });
  const onTheTie = (await fitSccr(...tied)).spectrum[0];
  for (const inputs of [tied, [tabulate(60, 2, () => 1), tied[1]], [tied[0], tabulate(60, 2, () => 0)]]) {
    const { backward } = await minibatchRemoval(sccrLayer, onTheTie, false)(inputs);
    for (const { data } of await backward([noise(60, 2, 8)])) expect(Math.max(...data.map(Math.abs))).toBeLessThan(1e4);
  }
});
