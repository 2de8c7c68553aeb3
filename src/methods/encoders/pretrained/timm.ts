import { z } from "zod";
import { UserError } from "../../../base/errors.js";
import type { Architecture } from "./architecture.js";
import { efficientNetV2S } from "./efficientnet.js";
import { type FrozenNetwork, type Pixels, parseSettings } from "./frozen.js";
import { frozenBlocks } from "./frozen-blocks.js";
import { resnet } from "./resnet.js";
import { TimmWeights } from "./timm-weights.js";

const ARCHITECTURES = new Map<string, Architecture>([
  ["resnet18", resnet([2, 2, 2, 2], "basic")],
  ["resnet50", resnet([3, 4, 6, 3], "bottleneck")],
  ["tf_efficientnetv2_s", efficientNetV2S],
]);

const configSchema = z.object({
  architecture: z.string(),
  pretrained_cfg: z.object({
    input_size: z.tuple([z.literal(3), z.int().min(1), z.int().min(1)]),
    mean: z.array(z.number()).length(3),
    std: z.array(z.number().positive()).length(3),
  }),
});

export interface TimmConfig extends Pixels {
  architecture: string;
}

/** Reads the config.json that timm saves beside its weights. */
export function parseTimmConfig(text: string, file: string): TimmConfig {
  const { architecture, pretrained_cfg: trained } = parseSettings(configSchema, text, file);
  if (!ARCHITECTURES.has(architecture)) {
    const known = [...ARCHITECTURES.keys()].join(", ");
    throw new UserError(`${file} describes a ${architecture}, and twoview builds ${known}. Export others to ONNX.`);
  }
  return { architecture, size: trained.input_size[1], mean: trained.mean, std: trained.std };
}

export function blocksOf(architecture: string): Architecture {
  return ARCHITECTURES.get(architecture) as Architecture;
}

/** The network up to its pooled features, without the classifier. */
export function timmNetwork(architecture: string, safetensors: Uint8Array, file: string): FrozenNetwork {
  const weights = new TimmWeights(safetensors, file);
  const network = frozenBlocks(blocksOf(architecture), weights, "features");
  weights.checkAllUsed();
  return network;
}
