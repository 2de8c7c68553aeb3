import { dirname, resolve } from "node:path";
import { UserError } from "../../base/errors.js";
import { textAt } from "../columns.js";
import { KEY_MISSING } from "../read/numbers.js";
import type { PendingView, ViewRequest } from "../view-request.js";
import { quote } from "../wording.js";
import { CT_WINDOWS, parseImageSource } from "./options.js";
import { type Finding, survey } from "./survey.js";
import type { ImageSettings } from "./view.js";

/** Hounsfield units mean the same in every scan, so a view of CT has one window. */
function withWindow(settings: ImageSettings, found: Finding[]): ImageSettings {
  if (settings.window || settings.region === "mask") return settings;
  const ct = found.filter((finding) => finding.ct).length > found.length / 2;
  return { ...settings, window: ct ? CT_WINDOWS.get("soft-tissue") : "auto" };
}

/** A view of the files that the cohort's columns name. Other files than the main one are read with its settings. */
export function planImageView(text: string, request: ViewRequest): PendingView {
  const { cohort, role, shape, missing } = request;
  const source = parseImageSource(text, (name) => cohort.has(name));
  const { name: file, path } = cohort.table;
  if (shape?.settings && shape.settings.region !== source.settings.region)
    throw new UserError(
      `The ${role} view of ${file} must be of the same kind as the study's: ${shape.settings.region}:.`,
    );
  const names = [source.imageColumn, source.maskColumn];
  const extraNames = shape?.extra?.map(({ name }) => name) ?? request.extra;
  cohort.require([...names.filter((name) => name !== undefined), ...extraNames], `the ${role} view`);
  const columns = names.map((name) => (name === undefined ? undefined : cohort.want(name, "categorical", KEY_MISSING)));
  const extra = extraNames.map((name) => cohort.want(name, "numeric", missing));
  const folder = path === undefined ? "." : dirname(path);

  return async (ids) => {
    const paths = ids.map((_, row) => {
      const cells = columns.map((column) => column && textAt(column(), row));
      if (cells.some((cell) => cell === null || (cell !== undefined && missing.has(cell)))) return null;
      const [image, mask] = cells.map((cell) => (cell ? resolve(folder, cell.replaceAll("\\", "/")) : undefined));
      return { ...(image && { image }), ...(mask && { mask }) };
    });
    const asked = shape?.settings ?? source.settings;
    const findings = await survey(`the ${role} view of ${file}`, ids, paths, asked);
    const found = findings.filter((finding) => finding !== null);
    if (!found.length && !shape) throw new UserError(`No row of ${file} names the files of ${quote(text)}.`);
    return {
      kind: "images",
      source: text,
      settings: withWindow(asked, found),
      channels: shape?.channels ?? (found.some(({ colour }) => colour) ? 3 : 1),
      cases: findings.map((finding) => finding?.files ?? { hash: "", slices: 0 }),
      extra: extra.map((column) => column()),
    };
  };
}
