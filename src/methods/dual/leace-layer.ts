import { LEAST_CORRELATION } from "../removal/rivals/ridged.js";
import type { RemovalLayer } from "./layer.js";
import { sccrLayer } from "./sccr-layer.js";

/** Regularised LEACE removes every correlated direction. An expert code as wide as the raw code leaves nothing. */
export const leaceLayer: RemovalLayer = {
  readsExpert: false,
  solve: (moments) => sccrLayer.solve(moments, LEAST_CORRELATION),
};
