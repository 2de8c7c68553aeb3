import type { Step } from "../../base/context.js";
import { UserError } from "../../base/errors.js";
import type { Column, ImageView } from "../cohort.js";
import { stackColumns } from "../columns.js";
import { driftWarnings } from "../table/drift.js";
import { columnFeatures, fitColumns } from "../table/fit.js";
import { oddityWarnings } from "../table/oddities.js";
import type { TableTransform } from "../table/rules.js";
import type { ViewKind } from "../view-kind.js";
import { describeImages } from "./describe.js";
import type { ImageSet } from "./view.js";

/** How new cases are to be read. Pixels need no fitting; `table` is fitted on the view's `extra` columns. */
export interface ImageTransform extends Step, Omit<ImageSet, "cases"> {
  type: "image-view";
  version: 1;
  extra: Array<Pick<Column, "name" | "kind">>;
  table: TableTransform;
}

export const imageKind: ViewKind<ImageView, ImageTransform> = {
  type: "image-view",
  fit: ({ settings, channels, extra }, rows) => ({
    type: "image-view",
    version: 1,
    settings,
    channels,
    extra: extra.map(({ name, kind }) => ({ name, kind })),
    table: fitColumns(extra, rows),
  }),
  apply(_, { source }) {
    throw new UserError(`${source} is a view of images, which only an image encoder can read.`);
  },
  present: ({ cases }, rows) => Uint8Array.from(rows, (row) => Number(Boolean(cases[row].slices))),
  features: ({ table }) => columnFeatures(table),
  warnings: ({ table }, view, rows) => driftWarnings(table, view.extra, rows),
  oddities: ({ table }, view, rows, role) => oddityWarnings(table, view.extra, rows, role),
  columns: (_, view) => view.extra,
  summarise: (view) => ({
    source: view.source,
    images: describeImages(view),
    numeric: view.extra.length,
    categorical: 0,
    missingShare: view.cases.filter(({ slices }) => !slices).length / view.cases.length,
  }),
  stack: (parts) => ({
    ...parts[0].of,
    cases: parts.flatMap(({ of, rows }) => Array.from(rows, (row) => of.cases[row])),
    extra: stackColumns(parts.map(({ of, rows }) => ({ of: of.extra, rows }))),
  }),
};
