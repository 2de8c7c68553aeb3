// A cohort for segmentation. It has no label, and a row may have an image without a mask.
import { dirname } from "node:path";
import { range } from "../../base/arrays.js";
import type { Controls } from "../../base/context.js";
import { UserError, type Warning } from "../../base/errors.js";
import { textAt } from "../columns.js";
import { KEY_MISSING } from "../read/numbers.js";
import { openTable } from "../read/open.js";
import { ColumnReader } from "../read/read-columns.js";
import { tidy } from "../read/table.js";
import { requireFilled } from "../read-cases.js";
import { quote } from "../wording.js";
import { withWindow } from "./load.js";
import { parseImageSource } from "./options.js";
import { locate } from "./paths.js";
import { examine, type Finding } from "./survey.js";
import type { ImageSet } from "./view.js";
import { caseFault, refuseUnusableImages, someCases, surveyWarnings } from "./warnings.js";

export interface DrawnSpec {
  cohort: string;
  /** A column, with `#window=` if need be. */
  image: string;
  /** A column, with `#label=` if need be. */
  mask?: string;
  id?: string;
  patient?: string;
}

export interface DrawnCohort {
  ids: string[];
  /** Each row's patient, numbered from 0. */
  patients: Int32Array;
  images: ImageSet;
  /** The columns that name the images and masks. */
  pathColumns: string[];
  warnings: Warning[];
}

/** Takes `image:scan` for `scan`, as the other commands write it, and refuses the options that have no meaning here. */
function parseColumn(region: "image" | "mask", text: string, allowed: string): ReturnType<typeof parseImageSource> {
  const source = parseImageSource(`${region}:${text.replace(`${region}:`, "")}`, () => true);
  const stray = Object.keys(source.options).find((name) => name !== "region" && name !== allowed);
  if (stray) throw new UserError(`--${region} takes only the option #${allowed}=, and not ${quote(stray)}.`);
  return source;
}

/** An empty mask may be a healthy case, or a failed export. Only its author knows which. */
function emptyMaskWarnings(file: string, found: Finding[], training: boolean): Warning[] {
  const masked = found.filter(({ files }) => files.mask);
  const empty = masked.filter(({ marked }) => !marked).map(({ id }) => id);
  if (!empty.length) return [];
  if (training && empty.length === masked.length)
    throw new UserError(`No mask in ${file} marks anything. Check the masks, and any #label= after --mask.`);
  const message = `In ${file}, the masks of ${someCases(empty)} mark nothing, and are taken to say that there is no lesion. If one was never drawn, empty its cell.`;
  return [{ code: "lesion-free-masks", message }];
}

/** Decodes every file once. With `trained`, images are read as a model's were, unless `spec` gives another window. */
export async function loadDrawnCohort(
  spec: DrawnSpec,
  trained: Omit<ImageSet, "cases"> | undefined,
  { signal, onProgress }: Controls,
): Promise<DrawnCohort> {
  const image = parseColumn("image", spec.image, "window");
  const mask = spec.mask === undefined ? undefined : parseColumn("mask", spec.mask, "label");
  const reader = new ColumnReader(await openTable(spec.cohort, [image.imageColumn]));
  const names = { image: image.imageColumn, mask: mask?.maskColumn, id: spec.id, patient: spec.patient };
  const wanted = Object.entries(names).map(([flag, name]) => {
    if (name === undefined) return undefined;
    reader.require([name], `--${flag}`);
    return reader.want(name, "categorical", KEY_MISSING);
  });
  await reader.read();
  const { rows, table } = reader;
  const [images, masks, id, patient] = wanted.map((column) => column?.());
  const pictured = range(rows).filter((row) => images && textAt(images, row));
  if (!pictured.length) throw new UserError(`No row of ${table.name} names a file in ${quote(spec.image)}.`);
  if (id) requireFilled(reader, id, pictured, "--id");
  if (patient) requireFilled(reader, patient, pictured, "--patient");

  const ids = Array.from(range(rows), (row) => (id ? (textAt(id, row) ?? "") : String(row + 1)));
  const window = image.options.window ?? trained?.settings.window;
  const settings = { region: "image" as const, slices: 1, window, label: mask?.options.label, mayBeEmpty: true };
  const cases: ImageSet["cases"] = ids.map(() => ({ hash: "", slices: 0 }));
  const [warnings, found] = [table.warnings, [] as Finding[]];
  for (const [done, row] of pictured.entries()) {
    signal?.throwIfAborted();
    const [imagePath, maskPath] = [images, masks].map((column) => {
      const cell = column && textAt(column, row);
      return cell ? locate(cell, dirname(spec.cohort)).path : undefined;
    });
    const finding = await examine(ids[row], { image: imagePath, mask: maskPath }, settings);
    if (Array.isArray(finding)) warnings.push(...finding.map((fault) => caseFault(ids[row], table.name, fault)));
    else {
      found.push(finding);
      cases[row] = finding.files;
    }
    onProgress?.({ stage: "Checking the images", done: (done + 1) / pictured.length });
  }
  refuseUnusableImages(warnings);

  const channels = trained?.channels ?? (found.some(({ colour }) => colour) ? 3 : 1);
  const set: ImageSet = { settings: withWindow(settings, found), channels, cases };
  const blank = ids.filter((_, row) => !cases[row].slices);
  if (blank.length)
    warnings.push({ code: "missing-images", message: `In ${table.name}, no image is named for ${someCases(blank)}.` });
  warnings.push(...emptyMaskWarnings(table.name, found, !trained), ...surveyWarnings(table.name, found, set));
  const pathColumns = [names.image, names.mask].flatMap((name) => (name === undefined ? [] : tidy(name)));
  return { ids, patients: (patient ?? id)?.codes ?? range(rows), images: set, pathColumns, warnings };
}
