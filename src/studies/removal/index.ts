import type { Catalogue } from "../study.js";

export const REMOVAL_STUDIES: Catalogue = {};
