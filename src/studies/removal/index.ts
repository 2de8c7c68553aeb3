import type { Catalogue } from "../study.js";

export const REMOVAL_STUDIES: Catalogue = {
  gaussian: {
    summary: "The SCCR paper's Gaussian example: what each linear removal method keeps, exactly and from a sample",
    load: () => import("./gaussian.js"),
  },
};
