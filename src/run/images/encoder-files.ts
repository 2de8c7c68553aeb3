import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Controls } from "../../base/context.js";
import { UserError } from "../../base/errors.js";
import { decodeSafetensors } from "../../base/safetensors.js";
import { type FrozenEncoder, openEncoder } from "../../methods/encoders/pretrained/frozen.js";
import { type OnnxConfig, parseOnnxConfig } from "../../methods/encoders/pretrained/onnx-file.js";
import { parseTimmConfig, type TimmConfig, timmNetwork } from "../../methods/encoders/pretrained/timm.js";
import { onDisk, replaceFile } from "../../store/disk.js";
import { download, downloadFolder, findDownloaded } from "../../store/hub.js";
import { ENCODER_NAMES, repositoryOf } from "./encoder-name.js";

const [CONFIG, WEIGHTS] = ["config.json", "model.safetensors"];

/** A pretrained encoder on this machine. */
export interface EncoderFile {
  /** Its hub repository, or the last part of its path. */
  name: string;
  path: string;
  /** SHA-256 of the file. */
  checksum: string;
  config: TimmConfig | OnnxConfig;
}

export function readEncoder(path: string): Buffer {
  return onDisk(`read ${path}`, () => readFileSync(path));
}

/** Nothing is kept until both files have proved readable. */
async function fetchRepository(repository: string, controls: Controls): Promise<string> {
  const config = await download(repository, CONFIG, { signal: controls.signal });
  parseTimmConfig(config.toString(), `The ${CONFIG} of ${repository}`);
  const weights = await download(repository, WEIGHTS, controls);
  decodeSafetensors(weights, `The download of ${repository}`);
  const folder = downloadFolder(repository);
  replaceFile(join(folder, WEIGHTS), weights);
  replaceFile(join(folder, CONFIG), config);
  return folder;
}

function describe(name: string, given: string): EncoderFile {
  const path = statSync(given).isDirectory() ? join(given, WEIGHTS) : given;
  if (!/\.(onnx|safetensors)$/i.test(path)) {
    throw new UserError(
      `${path} is not an image encoder. Give a .onnx file, or a folder of timm's ${CONFIG} and ${WEIGHTS}.`,
    );
  }
  const bytes = readEncoder(path);
  const found = { name, path, checksum: createHash("sha256").update(bytes).digest("hex") };
  if (/\.onnx$/i.test(path)) {
    const file = path.replace(/\.onnx$/i, ".json");
    const settings = existsSync(file) ? { text: readEncoder(file).toString(), file } : undefined;
    return { ...found, config: parseOnnxConfig(bytes, path, settings) };
  }
  const file = join(dirname(path), CONFIG);
  return { ...found, config: parseTimmConfig(readEncoder(file).toString(), file) };
}

/** Finds what `--image-encoder` names. A hub model that is not on this machine is downloaded only if `mayDownload`. */
export async function findEncoder(
  encoder: string,
  mayDownload: boolean,
  controls: Controls = {},
): Promise<EncoderFile> {
  const repository = repositoryOf(encoder);
  if (!repository) {
    if (existsSync(encoder)) return describe(basename(resolve(encoder)), encoder);
    throw new UserError(
      `There is no image encoder at ${encoder}. Give --image-encoder one of ${ENCODER_NAMES.join(", ")}, hf:OWNER/NAME, a folder of timm weights, or a .onnx file.`,
    );
  }
  const folder = findDownloaded(repository, [CONFIG, WEIGHTS]);
  if (folder || mayDownload) return describe(repository, folder ?? (await fetchRepository(repository, controls)));
  throw new UserError(
    `This model needs the image encoder ${repository}, which is not on this machine. Add --image-encoder ${encoder} to download it, or give its folder.`,
  );
}

export function loadEncoder({ name, path, config }: EncoderFile, threads = 1): Promise<FrozenEncoder> {
  const model = readEncoder(path);
  const network = "architecture" in config ? timmNetwork(config.architecture, model, path) : { ...config, model };
  return openEncoder(network, config, name, threads);
}
