// The folder that `segment` writes, and the model in it.
import fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { UserError } from "../../base/errors.js";
import { formatJson } from "../../base/json.js";
import { decodeSafetensors, encodeSafetensors } from "../../base/safetensors.js";
import { VERSION } from "../../base/version.js";
import type { Segmenter } from "../../segment/workflow.js";
import { pack, unpack } from "../../store/codec.js";
import { nearestExisting, onDisk, realPath, TEMPORARY } from "../../store/disk.js";
import { type Content, exchange, REPLACED, withStaged } from "../../store/exchange.js";
import { checksumOf } from "../../store/model-files.js";

export const FORMAT = 1;
export const NAMES = {
  masks: "masks",
  model: "unet",
  cohort: "cohort.csv",
  dice: "dice.csv",
  summary: "segmentation.json",
};
const [MODEL, WEIGHTS] = [`${NAMES.model}/model.json`, `${NAMES.model}/weights.safetensors`];

/** Throws whatever writing would, short of a full disk. `inputs` are the files and folders that this run reads. */
export function checkSegmentFolder(folder: string, force: boolean | undefined, inputs: string[] = []): void {
  onDisk(`write to ${folder}`, () => {
    fs.rmdirSync(fs.mkdtempSync(join(nearestExisting(folder), TEMPORARY)));
    if (fs.existsSync(join(folder, REPLACED))) throw interrupted(folder);
    if (!fs.existsSync(folder) || fs.readdirSync(folder).every((name) => name.startsWith(TEMPORARY))) return;
    if (!fs.existsSync(join(folder, NAMES.summary)))
      throw new UserError(`${folder} holds other files and no segmentation. Choose a new or empty folder.`);
    const own = Object.values(NAMES).map((name) => join(realPath(folder), name) + sep);
    const lost = inputs.find((path) => own.some((start) => (realPath(path) + sep).startsWith(start)));
    if (lost)
      throw new UserError(`Writing to ${folder} would replace ${lost}, which this run reads. Choose another folder.`);
    if (!force)
      throw new UserError(`${folder} already holds a segmentation. Choose another folder, or replace it with --force.`);
  });
}

/** A new folder appears in one rename. In an existing one only `NAMES` change, and a failure puts the old ones back. */
export function writeSegmentFolder(folder: string, files: Map<string, Content>, force?: boolean): void {
  checkSegmentFolder(folder, force);
  onDisk(`write to ${folder}`, () => {
    if (fs.existsSync(folder)) withStaged(folder, files, (staging) => exchange(folder, staging, Object.values(NAMES)));
    else withStaged(dirname(resolve(folder)), files, (staging) => fs.renameSync(staging, resolve(folder)));
  });
}

function interrupted(folder: string): UserError {
  return new UserError(
    `The run in ${folder} is being replaced, or was when twoview stopped. If twoview is not running, ` +
      `move the files in ${join(folder, REPLACED)} back and delete that folder.`,
  );
}

export function segmenterFiles(model: Segmenter): Array<[string, Content]> {
  const { json, arrays } = pack(model);
  const weights = encodeSafetensors(new Map([...arrays].map(([name, data]) => [name, { dims: [data.length], data }])));
  return [
    [MODEL, formatJson({ format: FORMAT, checksum: checksumOf([json], weights), unet: json })],
    [WEIGHTS, weights],
  ];
}

/** From the folder that training wrote, or from its `unet` folder alone. */
export function readSegmenter(folder: string): Segmenter {
  const inner = fs.existsSync(join(folder, MODEL)) ? join(folder, NAMES.model) : folder;
  const [text, weights] = [MODEL, WEIGHTS].map((name) => {
    const path = join(inner, name.slice(NAMES.model.length));
    if (!fs.existsSync(path))
      throw new UserError(
        `${folder} has no ${name}. Give --model the folder in which twoview segment saved its training.`,
      );
    return onDisk(`read ${path}`, () => fs.readFileSync(path));
  });
  let saved: { format?: number; checksum?: string; unet?: unknown } | undefined;
  try {
    saved = JSON.parse(new TextDecoder().decode(text));
  } catch {
    // Refused below, like any other damage.
  }
  if (Number(saved?.format) > FORMAT)
    throw new UserError(
      `${folder} has format ${saved?.format}, and twoview ${VERSION} reads up to format ${FORMAT}. Update twoview.`,
    );
  if (saved?.checksum !== checksumOf([saved?.unet], weights))
    throw new UserError(`${inner} is damaged, or is not a U-Net. Restore it from a copy, or train it again.`);
  const arrays = new Map([...decodeSafetensors(weights)].map(([name, { data }]) => [name, data]));
  return unpack({ json: saved.unet, arrays }) as Segmenter;
}
