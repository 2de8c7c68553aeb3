import { blockOf, diagonalMatrix } from "../../linalg/blocks.js";
import { solveCholesky, solveLower } from "../../linalg/cholesky.js";
import { type Eigen, symmetricEigen } from "../../linalg/eigen.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { multiplySmall as times, transpose } from "../../linalg/product.js";
import { ridgedFactor } from "../removal/ridge.js";
import type { RemovalLayer } from "./layer.js";
import { throughRidge } from "./ridge-gradient.js";

/** The least gap between a removed and a kept squared correlation that the gradient divides by. */
const LEAST_GAP = 1e-3;
const LEFT = { transposeA: true };
const RIGHT = { transposeB: true };

/** a + factor · b. */
function plus(a: Matrix, factor: number, b: Matrix): Matrix {
  const data = a.data.slice();
  for (let i = 0; i < data.length; i++) data[i] += factor * b.data[i];
  return { ...a, data };
}

/** outerᵀ · inner · outer. */
function sandwich(outer: Matrix, inner: Matrix): Matrix {
  return times(outer, times(inner, outer), LEFT);
}

/**
 * From the gradient of I − P to that of the matrix whose `removed` leading eigenvectors P projects on. Only pairs of a
 * removed and a kept direction contribute, so ties and zeros on either side of the threshold are harmless.
 */
function throughProjector({ values, vectors }: Eigen, removed: number, ofKept: Matrix): Matrix {
  const size = vectors.rows;
  const { data } = sandwich(vectors, ofKept);
  const coupled = tabulate(size, size, (i, j) =>
    i < removed === j < removed
      ? 0
      : -(data[i * size + j] + data[j * size + i]) / (2 * Math.max(Math.abs(values[i] - values[j]), LEAST_GAP)),
  );
  return times(vectors, times(coupled, vectors, RIGHT));
}

/** From the gradient of a Cholesky factor L to that of L Lᵀ (Murray, 2016). */
function throughCholesky(factor: Matrix, inverse: Matrix, ofFactor: Matrix): Matrix {
  const { rows: size, data } = times(factor, ofFactor, LEFT);
  const mirrored = tabulate(size, size, (i, j) => data[Math.max(i, j) * size + Math.min(i, j)] / 2);
  return sandwich(inverse, mirrored);
}

/**
 * SCCR. With Σ_r = L Lᵀ, J = L⁻¹ and B = S_re Σ_e⁻¹ S_er, P projects on the eigenvectors of M Mᵀ = J B Jᵀ whose
 * eigenvalues reach τ². A centred row r becomes r Jᵀ (I − P) Lᵀ.
 */
export const sccrLayer: RemovalLayer = {
  readsExpert: false,

  solve({ covariance, count, rawWidth }, tau) {
    const expertWidth = covariance.cols - rawWidth;
    const rawCovariance = blockOf(covariance, rawWidth, rawWidth);
    const expertCovariance = blockOf(covariance, expertWidth, expertWidth, rawWidth, rawWidth);
    const cross = blockOf(covariance, expertWidth, rawWidth, rawWidth, 0);
    const identity = diagonalMatrix(new Float64Array(rawWidth).fill(1));

    const factor = ridgedFactor(rawCovariance, count);
    const inverse = solveLower(factor, identity);
    const regression = solveCholesky(ridgedFactor(expertCovariance, count), cross);
    const halfWhitened = times(inverse, times(cross, regression, LEFT));
    const eigen = symmetricEigen(times(halfWhitened, inverse, RIGHT));
    const spectrum = eigen.values.slice(0, expertWidth).map((value) => Math.sqrt(Math.max(0, value)));
    const removed = spectrum.filter((correlation) => correlation >= tau).length;

    const shared = blockOf(eigen.vectors, rawWidth, removed);
    const kept = plus(identity, -1, times(shared, shared, RIGHT));
    const whitened = times(inverse, kept, LEFT);

    return {
      residual: removed > 0 ? times(whitened, factor, RIGHT) : identity,
      whitened: { residual: whitened, removed: plus(transpose(inverse), -1, whitened) },
      spectrum,
      removed,
      backward(ofResidual, ofGuarded) {
        const direct = times(ofResidual, factor);
        const ofWhitened = ofGuarded ? plus(direct, 1, ofGuarded) : direct;
        const ofGram = throughProjector(eigen, removed, times(inverse, ofWhitened));
        const ofInverse = plus(times(kept, ofWhitened, RIGHT), 2, times(ofGram, halfWhitened));
        const viaInverse = times(inverse, times(ofInverse, inverse, RIGHT), LEFT);
        const ofFactor = plus(times(ofResidual, whitened, LEFT), -1, viaInverse);
        const ofRaw = throughRidge(rawCovariance, count, throughCholesky(factor, inverse, ofFactor));
        // Half of the cross-covariance's gradient: the joint covariance holds that block twice.
        const ofCross = times(regression, sandwich(inverse, ofGram));
        const againstExpert = throughRidge(expertCovariance, count, times(ofCross, regression, RIGHT));
        return tabulate(covariance.cols, covariance.cols, (i, j) => {
          const [low, high] = [Math.min(i, j), Math.max(i, j) - rawWidth];
          if (high < 0) return ofRaw.data[i * rawWidth + j];
          if (low < rawWidth) return ofCross.data[high * rawWidth + low];
          return -againstExpert.data[high * expertWidth + low - rawWidth];
        });
      },
    };
  },
};
