import * as nn from "../../../nn/index.js";
import type { Branch } from "../../dual/variants.js";
import { encode } from "../../encoders/registry.js";
import { type PrivateMethod, reconstruct, viewInput } from "./model.js";

/** The variance of the decoders' Gaussian noise, as a share of the view's. */
const NOISE_SHARE = 0.1;
const LOG_VARIANCE_BOUND = 10;

/**
 * Variational CCA with private codes (Wang et al., 2016). The shared code is inferred from the raw view, and each view
 * is decoded from it and that view's private code. It sees no label. Outside training, a code is its posterior mean.
 */
export const vcca: PrivateMethod = {
  supervised: false,
  network: (config) => (scope) => {
    const views = { raw: viewInput(scope, config, "raw"), expert: viewInput(scope, config, "expert") };
    const posterior = (name: string, branch: Branch): { code: nn.Value; divergence: nn.Value } => {
      const { width } = config.encoders[branch];
      const both = encode(scope.child(name), views[branch], { ...config.encoders[branch], width: 2 * width });
      const mean = nn.slice(both, 0, width);
      const logVariance = nn.clip(nn.slice(both, width, 2 * width), -LOG_VARIANCE_BOUND, LOG_VARIANCE_BOUND);
      const terms = nn.sub(nn.add(nn.square(mean), nn.exp(logVariance)), nn.add(logVariance, 1));
      const spread = nn.exp(nn.mul(logVariance, 0.5));
      return {
        code: scope.training ? nn.add(mean, nn.mul(spread, scope.noise(mean.shape, "normal"))) : mean,
        divergence: nn.mul(nn.mean(terms), width / 2),
      };
    };
    const shared = posterior("shared", "raw");
    const own = { raw: posterior("rawPrivate", "raw"), expert: posterior("expertPrivate", "expert") };
    let loss = shared.divergence;
    for (const branch of ["raw", "expert"] as const) {
      const { code, divergence } = own[branch];
      const { error, size } = reconstruct(scope.child(`${branch}Decoder`), [shared.code, code], views[branch]);
      loss = nn.add(loss, nn.add(divergence, nn.mul(error, size / (2 * NOISE_SHARE))));
    }
    return { shared: shared.code, private: own.raw.code, loss };
  },
};
