import type { OpenCase } from "./case.js";
import type { Samples, Scan } from "./scan.js";
import type { Window } from "./view.js";

/** Air, in Hounsfield units, and the share of a volume that it must fill for the volume to pass as CT. */
const AIR = { least: -1100, most: -900, share: 0.01 };

/** The finite values, ascending. The order of storage must not matter, so none is left out. */
function ascending(values: Samples, keep?: (at: number) => boolean): Samples {
  return values.filter((value, at) => Number.isFinite(value) && (!keep || keep(at))).sort();
}

function quantile(sorted: Samples, share: number): number {
  return sorted[Math.round(share * (sorted.length - 1))];
}

export function isCT({ scale, values }: Scan): boolean {
  if (scale !== "unstated") return scale === "hounsfield";
  let air = 0;
  for (let at = 0; at < values.length; at++) if (values[at] >= AIR.least && values[at] <= AIR.most) air++;
  return air >= AIR.share * values.length;
}

/** The values that become 0 and 1. A small bright lesion raises the top, or it would be blank white. */
export function blackAndWhite({ scan, lesion }: OpenCase, window: Window = "auto"): [number, number] {
  let ends: [number, number] = window === "auto" ? [0, 255] : [...window];
  if (window === "auto" && scan.scale !== "display") {
    const sorted = ascending(scan.values);
    const inside = lesion && ascending(scan.values, (at) => lesion[Math.floor(at / scan.channels)] === 1);
    ends = [
      quantile(sorted, 0.005),
      Math.max(quantile(sorted, 0.995), inside?.length ? quantile(inside, 0.99) : -Infinity),
    ];
    if (ends[0] === ends[1]) ends = [quantile(sorted, 0), quantile(sorted, 1)];
  }
  return scan.inverted ? [ends[1], ends[0]] : ends;
}
