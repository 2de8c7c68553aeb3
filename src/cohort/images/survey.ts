import { createHash } from "node:crypto";
import { UserError } from "../../base/errors.js";
import { counted, quote } from "../wording.js";
import { CaseError, openCase } from "./case.js";
import { isCT } from "./intensity.js";
import type { Planes } from "./planes.js";
import type { ImageCase, ImageSettings } from "./view.js";

/** What one reading of a case's files found. */
export interface Finding {
  id: string;
  files: ImageCase;
  colour: boolean;
  ct: boolean;
  plane: Planes["plane"];
  measured: boolean;
  resampled: boolean;
}

/** Enough to tell colour from grey. JPEG decodes much faster when it may shrink. */
const GLANCE = 256;

async function examine(
  id: string,
  paths: Pick<ImageCase, "image" | "mask">,
  settings: ImageSettings,
): Promise<Finding> {
  const hash = createHash("sha256");
  const { scan, planes, slices, resampled } = await openCase(paths, settings, { hash, longest: GLANCE });
  const pictured = paths.image !== undefined;
  return {
    id,
    files: { ...paths, hash: hash.digest("hex"), slices: slices.length },
    colour: pictured && scan.channels === 3,
    ct: pictured && isCT(scan),
    plane: planes.plane,
    measured: planes.pixel !== null,
    resampled,
  };
}

/** Decodes every case once, one at a time, and refuses with a list of all that fail. A case without paths gives null. */
export async function survey(
  view: string,
  ids: string[],
  paths: Array<Pick<ImageCase, "image" | "mask"> | null>,
  settings: ImageSettings,
): Promise<Array<Finding | null>> {
  const findings: Array<Finding | null> = [];
  const lines: string[] = [];
  let failed = 0;
  for (const [row, own] of paths.entries()) {
    try {
      findings.push(own && (await examine(ids[row], own, settings)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failed++;
      for (const fault of error instanceof CaseError ? error.faults : [error.message])
        lines.push(`  Case ${quote(ids[row])}: ${fault}`);
    }
  }
  if (!failed) return findings;
  throw new UserError(
    `In ${view}, ${failed.toLocaleString("en-US")} of ${counted(ids.length, "case")} cannot be used:\n${lines.join("\n")}`,
  );
}
