import { expect, test } from "vitest";
import { Random } from "../../../src/base/random.js";
import * as nn from "../../../src/nn/index.js";

const ROWS = 40;
const draw = (seed, rows = ROWS) => {
  const random = new Random(seed);
  return Array.from({ length: rows }, () => [random.normal(), random.normal()].map(Math.fround));
};

async function measure(criterion, x, y) {
  const network = (scope) => ({ loss: criterion(scope.input("x", [nn.BATCH, 2]), scope.input("y", [nn.BATCH, 2])) });
  const { outputs, gradients } = await nn.probe(network, {}, x.length, { x: x.flat(), y: y.flat() });
  return { value: outputs.loss[0], gradients };
}

const distances = (x) => x.map((a) => x.map((b) => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2));
const average = (values) => values.reduce((total, value) => total + value) / values.length;

/** The definition, with the bandwidth taken from `anchor`. */
function reference(x, y, anchor = x) {
  const kernel = (code, from) => {
    const positive = distances(from)
      .flat()
      .filter((d) => d > 0)
      .sort((a, b) => a - b);
    return distances(code).map((row) => row.map((d) => Math.exp(-d / (2 * positive[(positive.length - 1) >> 1]))));
  };
  const [k, l] = [kernel(x, anchor), kernel(y, y)];
  const means = k.map(average);
  const terms = k.flatMap((row, i) => row.map((value, j) => (value - means[i] - means[j] + average(means)) * l[i][j]));
  return (average(terms) * ROWS ** 2) / (ROWS - 1) ** 2;
}

test("HSIC and its gradient follow the definition, with the bandwidth held constant", async () => {
  const x = draw(1);
  const y = draw(2).map(([a, b], i) => [x[i][0] ** 2 + 0.2 * a, b]);
  const { value, gradients } = await measure(nn.hsic, x, y);
  expect(value).toBeCloseTo(reference(x, y), 6);
  for (const row of [0, 7, 23]) {
    const moved = (step) => x.with(row, [x[row][0] + step, x[row][1]]);
    expect(gradients.x[2 * row]).toBeCloseTo((reference(moved(1e-5), y, x) - reference(moved(-1e-5), y, x)) / 2e-5, 6);
  }
});

test("the normalised measure is 1 for a rescaled copy, and sees dependence without correlation", async () => {
  const x = draw(3, 300);
  const of = async (y) => (await measure(nn.normalisedHsic, x, y)).value;
  expect(await of(x.map(([a, b]) => [50 * a + 900, 50 * b]))).toBeCloseTo(1, 4);
  expect(await of(draw(4, 300))).toBeLessThan(0.03);
  expect(await of(x.map(([a, b]) => [a * a, b * b]))).toBeGreaterThan(0.15);
});

test("mostly identical rows take their bandwidth from the others", async () => {
  const x = draw(5).map((row, i) => (i < 0.8 * ROWS ? [0.3, -7.1] : row));
  const { value, gradients } = await measure(nn.hsic, x, draw(6));
  expect(value).toBeCloseTo(reference(x, draw(6)), 6);
  expect(gradients.x.every(Number.isFinite)).toBe(true);
});

test.each([nn.hsic, nn.normalisedHsic])("%o is zero for a constant code", async (criterion) => {
  const { value, gradients } = await measure(criterion, Array(ROWS).fill([0.1, 3.7]), draw(7));
  expect(value).toBeCloseTo(0, 7);
  expect([...gradients.x, ...gradients.y].every(Number.isFinite)).toBe(true);
});
