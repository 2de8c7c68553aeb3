import sharp from "sharp";
import { UserError } from "../../../base/errors.js";
import { checkSize, type Scan } from "../scan.js";

// Each file is decoded once, so libvips's own cache would only hold memory.
sharp.cache(false);

/** PNG, JPEG or TIFF, upright and over black. With `longest`, a larger picture is shrunk as it is decoded. */
export async function decodePhoto(path: string, bytes: Buffer, longest?: number): Promise<Scan> {
  const header = await sharp(bytes, { limitInputPixels: false }).metadata();
  const { width, height, pages = 1, depth, hasAlpha, orientation = 1 } = header;
  const grey = header.channels - Number(hasAlpha) === 1;
  checkSize(path, [width, height], grey ? 1 : 3);
  if (pages > 1) throw new UserError(`${path} has ${pages} pages. Save one page, or the stack as NIfTI.`);
  // A grey picture's values may be measurements or labels, which a profile or another colour space would alter.
  const picture = sharp(bytes, { autoOrient: true, failOn: "error", ignoreIcc: grey });
  if (grey) picture.pipelineColourspace(header.space).toColourspace(header.space);
  if (hasAlpha) picture.flatten();
  if (longest) picture.resize(longest, longest, { fit: "inside", withoutEnlargement: true, kernel: "linear" });
  const deep = grey && depth !== "uchar";
  const { data, info } = await picture.raw({ depth: deep ? "float" : "uchar" }).toBuffer({ resolveWithObject: true });
  const values = new Uint8Array(data);
  return {
    shape: [info.width, info.height, 1],
    spacing: null,
    affine: null,
    channels: grey ? 1 : 3,
    values: deep ? new Float32Array(values.buffer) : values,
    scale: deep ? "arbitrary" : "display",
    turned: orientation > 1,
  };
}
