import { UserError, type Warning } from "../../base/errors.js";
import type { Cohort } from "../cohort.js";
import { counted, listed, quote, quoted } from "../wording.js";
import type { Finding } from "./survey.js";
import type { ImageSet } from "./view.js";

/** Faults wait among the warnings under this code, so that those of every view and file are listed together. */
const FAULT = "unusable-image";

export function caseFault(id: string, file: string, fault: string): Warning {
  return { code: FAULT, message: `  Case ${quote(id)} of ${file}: ${fault}` };
}

export function refuseUnusableImages(warnings: Warning[]): void {
  const lines = new Set(warnings.filter(({ code }) => code === FAULT).map(({ message }) => message));
  if (lines.size)
    throw new UserError(
      `${counted(lines.size, "image or mask", "images or masks")} cannot be used:\n${[...lines].join("\n")}`,
    );
}

/** "3 cases ("a", "b", "c")". */
export function someCases(ids: string[]): string {
  return `${counted(ids.length, "case")} (${quoted(ids, 3)})`;
}

/** What is uneven among the cases of one file, or was assumed about them. `view` names the view and the file. */
export function surveyWarnings(view: string, found: Finding[], { settings, channels }: ImageSet): Warning[] {
  const warnings: Warning[] = [];
  const warn = (code: string, applies: (finding: Finding) => boolean, message: (cases: string) => string): void => {
    const ids = found.filter(applies).map(({ id }) => id);
    if (ids.length) warnings.push({ code, message: `In ${view}, ${message(someCases(ids))}` });
  };
  const some = (applies: (finding: Finding) => boolean): boolean => found.some(applies);
  const inHounsfield = Array.isArray(settings.window) && settings.window[0] < 0;
  warn(
    "resampled-masks",
    ({ resampled }) => resampled,
    (cases) =>
      `some masks are on another grid than their images, and were resampled by position: ${cases}. Check them with --dry-run.`,
  );
  warn(
    "turned-photographs",
    ({ turned }) => turned,
    (cases) =>
      `some photographs were turned as their EXIF tags say, and their masks are taken to be drawn on the upright picture: ${cases}. Check them with --dry-run.`,
  );
  warn(
    "mixed-colour",
    ({ colour }) => colour && channels === 1,
    (cases) => `pictures in colour are read as grey, like the study's: ${cases}.`,
  );
  warn(
    "mixed-colour",
    ({ colour }) => !colour && channels === 3,
    (cases) => `the study has colour but some pictures are grey: ${cases}. A model can learn that difference.`,
  );
  warn(
    "mixed-modalities",
    ({ ct }) => ct === false && inHounsfield,
    (cases) =>
      `some scans do not look like CT, but are read with a window for it: ${cases}. End the view with #window=auto to scale each scan by itself.`,
  );
  warn(
    "mixed-modalities",
    ({ ct }) => ct === true && settings.window === "auto",
    (cases) =>
      `some scans look like CT, but each is scaled by itself: ${cases}. For CT, end the view with a window, such as #window=soft-tissue.`,
  );
  warn(
    "mixed-depths",
    ({ asStored }) => settings.window === "auto" && asStored !== settings.asStored,
    (cases) =>
      `8-bit pictures are read as stored and other files are each stretched to their own range, and some are unlike most of the study's in that: ${cases}. Convert them, since a model takes the difference for brightness.`,
  );
  warn(
    "inverted-masks",
    ({ inverted }) => inverted,
    (cases) =>
      `some masks cover most of their image and all its corners: ${cases}. If that is the background, invert them, or name the lesion's value with #label=.`,
  );
  if (settings.region === "rim" && !settings.width && some(({ measured }) => measured))
    warn(
      "mixed-spacing",
      ({ measured }) => !measured,
      (cases) =>
        `some files do not give their pixel size, so their rims follow the lesion's size while the others have one width: ${cases}.`,
    );
  const planes = [...new Set(found.flatMap(({ plane }) => plane ?? []))];
  if (planes.length > 1) {
    const counts = planes.map(
      (name) => `${name} in ${someCases(found.filter(({ plane }) => plane === name).map(({ id }) => id))}`,
    );
    warnings.push({
      code: "mixed-planes",
      message: `In ${view}, slices are ${listed(counts)}. A model can learn that difference.`,
    });
  }
  return warnings;
}

/** A picture under two patients can be on both sides of a split. */
export function repeatedImages({ ids, patients }: Cohort, role: string, { cases }: ImageSet): Warning[] {
  const firstRows = new Map<string, number>();
  const pairs: string[] = [];
  cases.forEach(({ pixelPrint }, row) => {
    if (pixelPrint === undefined) return;
    const first = firstRows.get(pixelPrint) ?? row;
    firstRows.set(pixelPrint, first);
    if (patients[first] !== patients[row]) pairs.push(`${quote(ids[first])} and ${quote(ids[row])}`);
  });
  if (!pairs.length) return [];
  const message =
    `In the ${role} view, different patients have the same image: ${listed(pairs, 3)}. ` +
    "A model may then be tested on what it was trained on. Remove the copies, or name the patient with --patient.";
  return [{ code: "repeated-images", message }];
}
