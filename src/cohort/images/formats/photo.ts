import sharp from "sharp";
import { UserError } from "../../../base/errors.js";
import { checkSize, type Samples, type Scan } from "../scan.js";

// Each file is decoded once, so libvips's own cache would only hold memory.
sharp.cache(false);

/** PNG, JPEG or TIFF, upright and over black. With `longest`, a larger picture is shrunk as it is decoded. */
export async function decodePhoto(path: string, bytes: Buffer, longest?: number): Promise<Scan> {
  const picture = sharp(bytes, { autoOrient: true, failOn: "error", limitInputPixels: false });
  const { width, height, pages = 1, depth, channels, hasAlpha } = await picture.metadata();
  const grey = channels - Number(hasAlpha) === 1;
  checkSize(path, [width, height], grey ? 1 : 3);
  if (pages > 1) throw new UserError(`${path} has ${pages} pages. Save one page, or the stack as NIfTI.`);
  if (hasAlpha) picture.flatten();
  if (longest) picture.resize(longest, longest, { fit: "inside", withoutEnlargement: true, kernel: "linear" });
  const deep = grey && depth !== "uchar";
  // A grey picture's values may be measurements or labels, which a change of colour space would alter.
  if (grey)
    picture
      .pipelineColourspace(depth === "ushort" ? "grey16" : "b-w")
      .toColourspace(depth === "ushort" ? "grey16" : "b-w");
  const { data, info } = await picture.raw({ depth: deep ? "float" : "uchar" }).toBuffer({ resolveWithObject: true });
  const values: Samples = deep ? new Float32Array(new Uint8Array(data).buffer) : new Uint8Array(data);
  return {
    shape: [info.width, info.height, 1],
    spacing: null,
    affine: null,
    channels: grey ? 1 : 3,
    values,
    scale: deep ? "arbitrary" : "display",
  };
}
