import { blockOf, sideBySide } from "../../linalg/blocks.js";
import { type Matrix, tabulate } from "../../linalg/matrix.js";
import { centre } from "../../linalg/moments.js";
import { multiply } from "../../linalg/product.js";
import type * as nn from "../../nn/index.js";

/** The joint covariance of both codes, the raw code's p columns first, over `count` rows. */
export interface CodeMoments {
  covariance: Matrix;
  count: number;
  rawWidth: number;
}

/**
 * Linear maps from a centred row to p numbers. The row is the raw code, or both codes where the layer reads the expert.
 */
export interface Removal {
  residual: Matrix;
  /** For the guard: the residual and what was removed, in coordinates that whiten the raw code. */
  whitened?: { residual: Matrix; removed: Matrix };
  /** Descending canonical correlations, where the layer computes them. */
  spectrum: Float64Array;
  removed: number;
  /** From the gradients of `residual` and `whitened.residual` to the symmetric gradient of the joint covariance. */
  backward(ofResidual: Matrix, ofWhitened?: Matrix): Matrix;
}

/** A removal that is a function of the codes' covariance: of a minibatch in training, and of all rows in calibration. */
export interface RemovalLayer {
  /** Whether a new case's residual needs its expert code. */
  readsExpert: boolean;
  solve(moments: CodeMoments, tau: number): Removal;
}

/**
 * A layer as a host operation on a minibatch of [raw code, expert code]. It gives the residual and, if `guarded`, the
 * whitened residual and the whitened removed part, which is held constant.
 */
export function minibatchRemoval(layer: RemovalLayer, tau: number, guarded: boolean): nn.HostFunction {
  return async ([raw, expert]) => {
    const { rows, cols: rawWidth } = raw;
    const joint = centre(sideBySide(raw, expert));
    const covariance = await multiply(joint, joint, { transposeA: true });
    for (let i = 0; i < covariance.data.length; i++) covariance.data[i] /= rows;
    // Codes that are not finite pass through, so that the training loop can name the cause.
    if (!covariance.data.every(Number.isFinite)) {
      const spoilt = (like: Matrix): Matrix => tabulate(rows, like.cols, () => Number.NaN);
      return { outputs: (guarded ? [raw, raw, raw] : [raw]).map(spoilt), backward: () => [raw, expert].map(spoilt) };
    }
    const removal = layer.solve({ covariance, count: rows, rawWidth }, tau);
    const read = layer.readsExpert ? joint : blockOf(joint, rows, rawWidth);
    const maps = [removal.residual];
    if (guarded) {
      if (!removal.whitened) throw new Error("This removal layer does not support the guard.");
      maps.push(removal.whitened.residual, removal.whitened.removed);
    }

    return {
      outputs: await Promise.all(maps.map((map) => multiply(read, map))),
      async backward(upstream) {
        const flowing = upstream.slice(0, 2);
        const ofMaps = await Promise.all(flowing.map((part) => multiply(read, part, { transposeA: true })));
        const ofCovariance = removal.backward(ofMaps[0], ofMaps[1]);
        for (let i = 0; i < ofCovariance.data.length; i++) ofCovariance.data[i] *= 2 / rows;
        const ofJoint = await multiply(joint, ofCovariance);
        for (const [k, part] of flowing.entries()) {
          const { cols, data } = await multiply(part, maps[k], { transposeB: true });
          for (let i = 0; i < rows; i++) {
            for (let j = 0; j < cols; j++) ofJoint.data[i * joint.cols + j] += data[i * cols + j];
          }
        }
        const ofCodes = centre(ofJoint);
        return [blockOf(ofCodes, rows, rawWidth), blockOf(ofCodes, rows, expert.cols, 0, rawWidth)];
      },
    };
  };
}
