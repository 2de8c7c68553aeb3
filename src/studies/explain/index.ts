import type { Catalogue } from "../study.js";

export const EXPLAIN_STUDIES: Catalogue = {};
