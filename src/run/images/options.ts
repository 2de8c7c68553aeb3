import { z } from "zod";

/** The value of `imageCache` that keeps nothing. */
export const NO_CACHE = "off";

/** How views of images are encoded. */
export interface ImageOptions {
  /**
   * A pretrained encoder: "resnet18", "resnet50", "efficientnetv2-s" or "hf:OWNER/NAME", which are downloaded once; a
   * folder of timm weights; or an ONNX file. Without one, a small CNN trains from scratch.
   */
  imageEncoder?: string;
  /** The side that images are resized to. By default the encoder's own. */
  imageSize?: number;
  /** The folder that keeps embeddings between runs, or "off". By default one in the user's cache. */
  imageCache?: string;
}

/** The image options that only an audit has. */
export const auditImageShape = {};

export const imageShape = {
  imageEncoder: z.string().min(1).optional(),
  imageSize: z.int().min(16).max(1024).optional(),
  imageCache: z.string().min(1).optional(),
};
