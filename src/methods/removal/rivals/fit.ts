// The rivals as the library offers them: on two views of the same cases, one case a row.
import { covarianceOf } from "../../../linalg/moments.js";
import { type MatrixInput, readOptions } from "../input.js";
import { readPair } from "../paired-input.js";
import { type AjiveOptions, ajive } from "./ajive.js";
import { centring } from "./centring.js";
import { type DccaOptions, dcca } from "./dcca.js";
import { type JiveOptions, jive } from "./jive.js";
import { leace } from "./leace.js";
import { regularisedLeace } from "./leace-regularised.js";
import { ols } from "./ols.js";
import { type RemovalOperator, removalOperator } from "./operator.js";
import { projection } from "./projection.js";
import { checkCount, covarianceBlocks, type Rival, type ViewPair } from "./rival.js";
import { type TopCcaOptions, topCca } from "./top-cca.js";

type Fitted = Promise<RemovalOperator>;

export async function fitRival<Options>(
  rival: Rival<Options>,
  raw: MatrixInput,
  expert: MatrixInput,
  options?: Options,
): Fitted {
  const { seed = 1 } = (options ?? {}) as { seed?: number };
  checkCount("seed", seed, 0);
  const { rawForm, expertForm, moments } = await readPair(raw, expert);
  const shared = rawForm.mean.length === expertForm.mean.length ? expertForm.lift : undefined;
  const { count } = moments;
  const blocks = covarianceBlocks(covarianceOf(moments), rawForm.matrix.cols);
  const views: ViewPair = {
    ...{ count, shared, cross: blocks.cross },
    raw: { ...rawForm, covariance: blocks.raw },
    expert: { ...expertForm, covariance: blocks.expert },
  };
  const removal = await rival(views, options ?? ({} as Options), { seed, check() {} });
  return removalOperator(removal, rawForm.mean, expertForm.mean);
}

/** Centring only: the control that removes nothing. */
export function fitCentring(raw: MatrixInput, expert: MatrixInput): Fitted {
  return fitRival(centring, raw, expert);
}

/** Feature projection: removes the directions in which `expert` varies. Column j must mean the same in both views. */
export function fitFeatureProjection(raw: MatrixInput, expert: MatrixInput): Fitted {
  return fitRival(projection, raw, expert);
}

/** The residual of a regression of `raw` on `expert`, with SCCR's ridge. New cases need both views. */
export function fitOls(raw: MatrixInput, expert: MatrixInput): Fitted {
  return fitRival(ols, raw, expert);
}

/** Exact LEACE: the least change to `raw` that leaves it uncorrelated with `expert` on these rows. */
export function fitLeace(raw: MatrixInput, expert: MatrixInput): Fitted {
  return fitRival(leace, raw, expert);
}

/** LEACE with SCCR's ridge in the whitening. */
export function fitRegularisedLeace(raw: MatrixInput, expert: MatrixInput): Fitted {
  return fitRival(regularisedLeace, raw, expert);
}

/** SCCR with a number of directions in place of τ. */
export async function fitTopCca(raw: MatrixInput, expert: MatrixInput, options: TopCcaOptions): Fitted {
  readOptions(options, ["rank"]);
  return fitRival(topCca, raw, expert, options);
}

/** Decomposition-based CCA: the raw view's distinctive part. New cases need both views. */
export async function fitDcca(raw: MatrixInput, expert: MatrixInput, options?: DccaOptions): Fitted {
  readOptions(options, ["rank"]);
  return fitRival(dcca, raw, expert, options);
}

/** JIVE: the raw view's individual part. Check `converged`. New cases need both views. */
export async function fitJive(raw: MatrixInput, expert: MatrixInput, options: JiveOptions): Fitted {
  readOptions(options, ["jointRank", "individualRanks", "maxIterations", "seed"]);
  return fitRival(jive, raw, expert, options);
}

/** Angle-based JIVE, which selects its joint rank: the raw view's individual part. New cases need both views. */
export async function fitAjive(raw: MatrixInput, expert: MatrixInput, options?: AjiveOptions): Fitted {
  readOptions(options, ["signalRanks", "jointRank", "seed"]);
  return fitRival(ajive, raw, expert, options);
}
