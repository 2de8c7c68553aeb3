import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../base/errors.js";
import type { ImageView } from "../cohort.js";
import { textAt } from "../columns.js";
import { KEY_MISSING } from "../read/numbers.js";
import type { PendingView, ViewRequest } from "../view-request.js";
import { quote } from "../wording.js";
import { CT_WINDOWS, type ImageSource, parseImageSource } from "./options.js";
import { locate } from "./paths.js";
import { examine, type Finding } from "./survey.js";
import type { ImageCase, ImageSettings } from "./view.js";
import { caseFault, someCases, surveyWarnings } from "./warnings.js";

const USUAL_SLICES = 4;

/** Other files than the main one are read as it was, or the model would be given other pixels than it learned from. */
function settingsFor({ options }: ImageSource, { shape, role, cohort }: ViewRequest): ImageSettings {
  const settings = shape?.settings ?? { slices: USUAL_SLICES, ...options };
  const [name] =
    Object.entries(options).find(([key, value]) => !isDeepStrictEqual(value, settings[key as keyof ImageSettings])) ??
    [];
  if (name === undefined) return settings;
  const view = `The ${role} view of ${cohort.table.name}`;
  throw new UserError(
    name === "region"
      ? `${view} must be of the same kind as the study's, which begins with ${quote(`${settings.region}:`)}.`
      : `${view} is read with the study's options, so it cannot have its own ${name}.`,
  );
}

/** Hounsfield units mean the same in every scan, so a view of CT has one window. */
export function withWindow(settings: ImageSettings, found: Finding[]): ImageSettings {
  if (settings.region === "mask") return settings;
  const most = (key: "ct" | "asStored"): boolean => found.filter((finding) => finding[key]).length > found.length / 2;
  const { window = most("ct") ? CT_WINDOWS.get("soft-tissue") : "auto", asStored = most("asStored") } = settings;
  return { ...settings, window, ...(window === "auto" && { asStored }) };
}

/** A view of the files that the cohort's columns name. Each is decoded once, and faults are left among the warnings. */
export function planImageView(text: string, request: ViewRequest): PendingView {
  const { cohort, role, shape, missing, warnings, controls } = request;
  const source = parseImageSource(text, (name) => cohort.has(name));
  const settings = settingsFor(source, request);
  const { name: file, path } = cohort.table;
  const names = [source.imageColumn, source.maskColumn];
  const extraNames = shape?.extra?.map(({ name }) => name) ?? request.extra;
  cohort.require([...names.filter((name) => name !== undefined), ...extraNames], `the ${role} view`);
  const columns = names.map((name) => (name === undefined ? undefined : cohort.want(name, "categorical", KEY_MISSING)));
  const extra = extraNames.map((name) => cohort.want(name, "numeric", missing));
  const folder = path === undefined ? "." : dirname(path);
  const place = `the ${role} view of ${file}`;
  const stage = `Checking the images of ${basename(file)} (${role} view)`;

  return async (ids) => {
    const cases: ImageCase[] = ids.map(() => ({ hash: "", slices: 0 }));
    const found: Finding[] = [];
    const blank: string[] = [];
    const moved: string[] = [];
    for (const [row, id] of ids.entries()) {
      controls?.signal?.throwIfAborted();
      controls?.onProgress?.({ stage, done: row / ids.length });
      const cells = columns.map((column) => column && textAt(column(), row));
      if (cells.some((cell) => cell === null || (cell !== undefined && missing.has(cell)))) {
        blank.push(id);
        continue;
      }
      const [image, mask] = cells.map((cell) => (cell ? locate(cell, folder) : undefined));
      if (image?.moved || mask?.moved) moved.push(id);
      const finding = await examine(
        id,
        { ...(image && { image: image.path }), ...(mask && { mask: mask.path }) },
        settings,
      );
      if (Array.isArray(finding)) warnings.push(...finding.map((fault) => caseFault(id, file, fault)));
      else {
        found.push(finding);
        cases[row] = finding.files;
      }
    }
    controls?.onProgress?.({ stage, done: 1 });
    if (blank.length === ids.length && !shape)
      throw new UserError(`No row of ${file} names the files of ${quote(text)}.`);
    const view: ImageView = {
      kind: "images",
      source: text,
      settings: withWindow(settings, found),
      channels: shape?.channels ?? (found.some(({ colour }) => colour) ? 3 : 1),
      cases,
      extra: extra.map((column) => column()),
    };
    if (blank.length)
      warnings.push({ code: "missing-images", message: `In ${place}, no file is named for ${someCases(blank)}.` });
    if (moved.length)
      warnings.push({
        code: "moved-images",
        message: `In ${place}, the paths of ${someCases(moved)} are those of another computer. Files with the same endings were found beside the cohort, and are used.`,
      });
    warnings.push(...surveyWarnings(place, found, view));
    return view;
  };
}
