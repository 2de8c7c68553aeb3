import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Random } from "../../../src/base/random.js";
import { addToDiagonal, diagonalMatrix, scaleColumns } from "../../../src/linalg/blocks.js";
import { cholesky, solveCholesky, solveLower, solveLowerTransposed } from "../../../src/linalg/cholesky.js";
import { symmetricEigen, symmetricEigenvalues } from "../../../src/linalg/eigen.js";
import { leadingEigen, topSingularValue } from "../../../src/linalg/leading.js";
import { columnOf, type Matrix, tabulate, zeros } from "../../../src/linalg/matrix.js";
import { multiply, multiplySmall, transpose } from "../../../src/linalg/product.js";
import { context, distance, entry, flipped, gaussian, identity, times } from "../../support/matrices.js";

const seeds = fc.nat().map((seed) => new Random(seed));
const size = (max: number, min = 0) => fc.integer({ min, max });
const runs = { seed: 1, numRuns: 60 };
const gram = (a: Matrix) => times(flipped(a), a);

describe("products", () => {
  test("small ones match the definition at any shape, empty ones included", () => {
    const property = fc.property(
      seeds,
      size(11),
      size(11),
      size(11),
      fc.boolean(),
      fc.boolean(),
      (random, m, k, n, transposeA, transposeB) => {
        const [a, b] = [gaussian(random, m, k), gaussian(random, k, n)];
        const product = multiplySmall(transposeA ? flipped(a) : a, transposeB ? flipped(b) : b, {
          transposeA,
          transposeB,
        });
        expect([product.rows, product.cols]).toEqual([m, n]);
        expect(distance(product, times(a, b))).toBeLessThan(1e-13);
      },
    );
    fc.assert(property, { ...runs, numRuns: 200 });
  });

  test.each([
    [false, false],
    [true, false],
    [false, true],
    [true, true],
  ])("large ones do too (transposed: %s, %s)", async (transposeA, transposeB) => {
    const random = new Random(2);
    const [a, b] = [gaussian(random, 333, 301), gaussian(random, 301, 19)];
    const factors = [transposeA ? transpose(a) : a, transposeB ? transpose(b) : b, { transposeA, transposeB }] as const;
    expect(distance(await multiply(...factors), times(a, b))).toBeLessThan(1e-11);
    expect(distance(multiplySmall(...factors), times(a, b))).toBeLessThan(1e-11);
  });

  test("factors may lie in shared memory or inside a larger buffer", async () => {
    const a = gaussian(new Random(3), 80, 80);
    for (const buffer of [new SharedArrayBuffer(60_000), new ArrayBuffer(60_000)]) {
      const data = new Float64Array(buffer, 64, a.data.length);
      data.set(a.data);
      expect(distance(await multiply({ ...a, data }, a), times(a, a))).toBeLessThan(1e-12);
    }
  });

  test("shapes that do not fit are refused", () => {
    expect(() => multiplySmall(zeros(2, 3), zeros(2, 3))).toThrow("2 × 3 by 2 × 3");
  });
});

describe("Cholesky", () => {
  test("the factor is lower triangular, rebuilds the matrix and solves it", () => {
    const property = fc.property(seeds, size(45), size(11), (random, n, count) => {
      const a = addToDiagonal(gram(gaussian(random, n + 2, n)), 0.1);
      const b = gaussian(random, n, count);
      const lower = cholesky(a);
      expect(
        distance(
          lower,
          tabulate(n, n, (i, j) => (j > i ? 0 : entry(lower, i, j))),
        ),
      ).toBe(0);
      expect(distance(times(lower, flipped(lower)), a)).toBeLessThan(1e-12);
      expect(distance(times(lower, solveLower(lower, b)), b)).toBeLessThan(1e-11);
      expect(distance(times(flipped(lower), solveLowerTransposed(lower, b)), b)).toBeLessThan(1e-11);
      expect(distance(times(a, solveCholesky(lower, b)), b)).toBeLessThan(1e-10);
    });
    fc.assert(property, runs);
  });

  test.each([0, -1, Number.NaN, Number.POSITIVE_INFINITY])("a pivot of %s is refused", (pivot) => {
    for (let at = 0; at < 7; at++) {
      const diagonal = Array.from({ length: 7 }, (_, i) => (i === at ? pivot : 1));
      expect(() => cholesky(diagonalMatrix(diagonal))).toThrow("not positive definite");
    }
  });
});

describe("the symmetric eigenproblem", () => {
  function expectDecomposed(a: Matrix) {
    const { values, vectors } = symmetricEigen(a);
    const tolerance = 1e-12 * distance(a, zeros(a.rows, a.cols));
    expect(distance(times(a, vectors), scaleColumns(vectors, values))).toBeLessThanOrEqual(tolerance);
    expect(distance(gram(vectors), identity(a.rows))).toBeLessThan(1e-13);
    expect(distance(values, values.toSorted().reverse())).toBe(0);
    expect(distance(symmetricEigenvalues(a), values)).toBeLessThanOrEqual(tolerance);
    for (let k = 0; k < a.cols; k++) {
      const vector = columnOf(vectors, k);
      expect(Math.max(...vector)).toBeGreaterThan(-Math.min(...vector) - 1e-8);
    }
  }

  test("random matrices of any rank, sign and scale", () => {
    const property = fc.property(seeds, size(40), size(45), size(200, -200), (random, n, rank, power) => {
      const x = gaussian(random, rank, n);
      const signed = tabulate(rank, n, (i, j) => (i % 3 ? 1 : -1) * entry(x, i, j) * 10 ** power);
      expectDecomposed(times(flipped(x), signed));
    });
    fc.assert(property, runs);
  });

  test.each([
    ["identity", identity(9)],
    ["zero", zeros(5, 5)],
    ["all ones", tabulate(30, 30, () => 1)],
    [
      "Wilkinson's close pairs",
      tabulate(21, 21, (i, j) => (i === j ? Math.abs(i - 10) : Number(Math.abs(i - j) === 1))),
    ],
    ["Hilbert", tabulate(40, 40, (i, j) => 1 / (i + j + 1))],
    ["graded", tabulate(30, 30, (i, j) => 10 ** (-6 * (i + j)))],
    ["anti-diagonal", tabulate(12, 12, (i, j) => Number(i + j === 11))],
  ])("%s", (_, a) => expectDecomposed(a));

  test("the second difference has its known eigenvalues", () => {
    const a = tabulate(50, 50, (i, j) => (i === j ? 2 : -Number(Math.abs(i - j) === 1)));
    const known = Array.from({ length: 50 }, (_, k) => 2 + 2 * Math.cos(((k + 1) * Math.PI) / 51));
    expect(distance(symmetricEigen(a).values, known)).toBeLessThan(1e-13);
  });

  test("NaN is refused", () => {
    expect(() => symmetricEigen(diagonalMatrix([1, Number.NaN]))).toThrow("NaN");
  });
});

describe("leading values", () => {
  test.each([
    [5, 3, 3],
    [3, 70, 3],
    [200, 150, 150],
    [100, 90, 2],
    [60, 60, 0],
  ])("top singular value of %i × %i with rank %i", (rows, cols, rank) => {
    const random = new Random(4);
    const a = multiplySmall(gaussian(random, rows, rank), gaussian(random, rank, cols));
    expect(topSingularValue(a)).toBeCloseTo(Math.sqrt(symmetricEigenvalues(gram(a))[0]), 6);
  });

  test.each([150, 3])("subspace iteration finds the leading pairs of a matrix of rank %i", async (rank) => {
    const x = gaussian(new Random(5), rank, 120);
    const a = gram(tabulate(rank, 120, (i, j) => entry(x, i, j) * 0.8 ** i));
    const { values, vectors } = await leadingEigen((block) => multiply(a, block), 120, 6, context);
    const exact = symmetricEigenvalues(a).slice(0, 6);
    expect(distance(values, exact)).toBeLessThan(1e-6 * exact[0]);
    expect(distance(times(flipped(vectors), times(a, vectors)), diagonalMatrix(values))).toBeLessThan(1e-9);
  });
});
