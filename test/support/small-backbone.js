import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../dist/base/random.js";
import { encodeSafetensors } from "../../dist/base/safetensors.js";
import { runBlocks } from "../../dist/methods/encoders/pretrained/architecture.js";
import { blocksOf } from "../../dist/methods/encoders/pretrained/timm.js";

const CHANNELS = 8;

/** Random weights for one of timm's architectures, narrowed to eight channels throughout. */
export function smallBackbone(architecture, blocks, size) {
  const random = new Random(3);
  const tensors = new Map();
  const put = (name, dims, draw) =>
    tensors.set(name, { dims, data: Float32Array.from({ length: dims.reduce((a, b) => a * b) }, draw) });
  const same = (channels) => channels;
  const convolution = (channels, name, { depthwise, norm } = {}) => {
    const [from, side] = [depthwise ? 1 : channels, /pw|se\.|head|downsample/.test(name) ? 1 : 3];
    put(`${name}.weight`, [CHANNELS, from, side, side], () => random.normal() / Math.sqrt(from * side * side));
    put(`${norm?.name ?? name}.bias`, [CHANNELS], () => 0.1 + 0.1 * random.normal());
    if (!norm) return CHANNELS;
    put(`${norm.name}.running_mean`, [CHANNELS], () => 0.1 * random.normal());
    for (const part of ["weight", "running_var"])
      put(`${norm.name}.${part}`, [CHANNELS], () => 0.7 + 0.6 * random.uniform());
    return CHANNELS;
  };
  runBlocks(
    blocksOf(architecture),
    { convolution, relu: same, gated: same, add: same, maxPool: same, average: same },
    3,
  );
  const pixels = { size, mean: [0.4, 0.5, 0.6], std: [0.2, 0.25, 0.3] };
  return { architecture, blocks, ...pixels, safetensors: encodeSafetensors(tensors) };
}

/** The same ResNet-18 as a folder that --image-encoder takes. */
export function writeSmallResnet(folder, size = 16) {
  const { architecture, mean, std, safetensors } = smallBackbone("resnet18", "all", size);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "model.safetensors"), safetensors);
  const config = { architecture, pretrained_cfg: { input_size: [3, size, size], mean, std } };
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  return folder;
}
