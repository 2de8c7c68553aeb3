import { describe, expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { applySccr, fitSccr } from "../../src/index.js";
import { cholesky } from "../../src/linalg/cholesky.js";
import { symmetricEigen } from "../../src/linalg/eigen.js";
import { tabulate } from "../../src/linalg/matrix.js";
import { covarianceOf, momentsOf } from "../../src/linalg/moments.js";
import { oasWeight, summariseCovariance } from "../../src/methods/removal/ridge.js";
import { distance, entry, gaussian, times, toRows } from "../support/matrices.js";
import { runPython } from "./python.js";

const random = new Random(1);
const shapes = [
  [500, 12, 4, 1],
  [500, 4, 12, 1],
  [300, 130, 70, 1],
  [400, 6, 3, 0],
  [80, 1, 1, 1],
  [20, 20, 20, 1],
  [25, 150, 3, 1],
  [15, 40, 60, 1],
];
const problems = shapes.map(([rows, rawColumns, expertColumns, strength]) => {
  const shared = gaussian(random, rows, 2);
  const view = (cols: number) => {
    const signal = times(shared, gaussian(random, 2, cols));
    return tabulate(rows, cols, (i, j) => j + strength * entry(signal, i, j) + random.normal());
  };
  return { name: `${rows} × (${rawColumns}, ${expertColumns})`, raw: view(rawColumns), expert: view(expertColumns) };
});
const references = runPython(
  "linalg.py",
  problems.map(({ raw, expert }) => ({ raw: toRows(raw), expert: toRows(expert), tau: 0.4 })),
);

describe.each(problems.map((problem, i) => ({ ...problem, reference: references[i] })))(
  "$name",
  ({ raw, expert, reference }) => {
    const covariance = { rows: raw.cols, cols: raw.cols, data: Float64Array.from(reference.covariance) };

    test("the OAS weight is scikit-learn's", async () => {
      expect(oasWeight(summariseCovariance(covarianceOf(await momentsOf(raw)), raw.rows))).toBeCloseTo(
        reference.weight,
        11,
      );
    });

    test("the Cholesky factor and the eigenpairs are NumPy's", () => {
      expect(distance(cholesky(covariance), reference.factor)).toBeLessThan(1e-11);
      const { values, vectors } = symmetricEigen(covariance);
      expect(distance(values, reference.values)).toBeLessThan(1e-11);
      // Vectors are defined up to sign, and only where eigenvalues differ: past the rank, all equal the ridge.
      const distinct = (all: ArrayLike<number>) =>
        Array.from(all, Math.abs).filter((_, at) => at % raw.cols < raw.rows - 1);
      expect(distance(distinct(vectors.data), distinct(reference.vectors))).toBeLessThan(1e-8);
    });

    test("the spectrum and the residual are those of NumPy's SVD on the full covariances", async () => {
      const operator = await fitSccr(raw, expert);
      expect(distance(operator.spectrum, reference.spectrum)).toBeLessThan(1e-9);
      expect(distance(applySccr(operator, raw), reference.residual)).toBeLessThan(1e-8);
    });
  },
);
