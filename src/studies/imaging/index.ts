import type { Catalogue } from "../study.js";

export const IMAGING_STUDIES: Catalogue = {};
