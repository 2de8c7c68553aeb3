import type { Catalogue } from "../study.js";

export const IMAGING_STUDIES: Catalogue = {
  angiograms: {
    summary:
      "Auditing simulated angiograms against their U-Net masks: the τ sweep, branch controls, restoring, and rivals",
    load: () => import("./angiograms.js"),
  },
  rims: {
    summary: "Fusing a tumour with its rim in simulated liver MRI, from one centre's scanner to another's",
    load: () => import("./rims.js"),
  },
};
