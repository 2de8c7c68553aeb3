import type { Matrix } from "../../linalg/matrix.js";
import { covarianceOf, momentsOf } from "../../linalg/moments.js";
import type * as nn from "../../nn/index.js";
import { type DualConfig, FROZEN } from "./network.js";
import { sccrLayer } from "./sccr-layer.js";
import { VARIANTS } from "./variants.js";

export interface Calibration {
  /** The codes' means and the operator, as the network's frozen parameters. */
  frozen: nn.Weights;
  /** The canonical correlations of the two codes, descending; empty with one branch. */
  spectrum: Float64Array;
  removed: number;
}

/** Freezes what minibatches estimate in training, from the training rows' codes: a matrix for each branch. */
export async function calibrate({ variant, tau }: DualConfig, codes: Matrix[]): Promise<Calibration> {
  const { branches, layer } = VARIANTS[variant];
  const moments = await momentsOf(...codes);
  const rawWidth = codes[0].cols;
  const means = [moments.mean.subarray(0, rawWidth), moments.mean.subarray(rawWidth)];
  const frozen: nn.Weights = {};
  for (const [i, branch] of branches.entries()) frozen[FROZEN.mean[branch]] = Float32Array.from(means[i]);
  if (codes.length < 2) return { frozen, spectrum: new Float64Array(), removed: 0 };

  const joint = { covariance: covarianceOf(moments), count: moments.count, rawWidth };
  const removal = (layer ?? sccrLayer).solve(joint, tau);
  if (layer) frozen[FROZEN.operator] = Float32Array.from(removal.residual.data);
  return { frozen, spectrum: removal.spectrum, removed: layer ? removal.removed : 0 };
}
