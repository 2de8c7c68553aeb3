import { openSession, type Session } from "../../../runtime/session.js";
import { writePixels } from "../pixel-rows.js";
import { normalise } from "../pretrained/frozen.js";
import { frozenBlocks } from "../pretrained/frozen-blocks.js";
import type { Backbone } from "./backbone.js";

const UNIT_RANGE = Float32Array.from({ length: 256 }, (_, byte) => byte / 255);
const ONLY_ROW = Int32Array.of(0);

/** The frozen part of a backbone. It reads no label, so what it makes of an image serves every split. */
export class Trunk {
  private session?: { running: Session; output: string };

  constructor(private readonly backbone: Backbone) {}

  /** The maps of each slice of one case, from slices × channels × size × size bytes. A seed shifts and mirrors it. */
  async maps(bytes: Uint8Array, channels: number, seed?: number): Promise<Float32Array[]> {
    const { spec, trunk } = this.backbone;
    const { size } = spec;
    const pixels = { data: bytes, planes: bytes.length / size ** 2, size, rows: ONLY_ROW };
    const values = writePixels(pixels, ONLY_ROW, new Float32Array(bytes.length), seed, UNIT_RANGE);
    const maps: Float32Array[] = [];
    for (let start = 0, each = channels * size ** 2; start < values.length; start += each) {
      const image = normalise(values.subarray(start, start + each), channels, spec);
      maps.push(trunk.length > 0 ? await this.run(image) : interleave(image, spec.mean.length));
    }
    return maps;
  }

  async release(): Promise<void> {
    await this.session?.running.release();
    this.session = undefined;
  }

  private async run(data: Float32Array): Promise<Float32Array> {
    const { spec, trunk, pretrained } = this.backbone;
    if (!this.session) {
      const { model, output } = frozenBlocks(trunk, pretrained, "maps");
      this.session = { running: await openSession(model), output };
    }
    const results = await this.session.running.run({
      images: { dims: [1, spec.mean.length, spec.size, spec.size], data },
    });
    return results[this.session.output].data as Float32Array;
  }
}

function interleave(planes: Float32Array, channels: number): Float32Array {
  const [pixels, area] = [new Float32Array(planes.length), planes.length / channels];
  for (let channel = 0; channel < channels; channel++) {
    for (let at = 0; at < area; at++) pixels[at * channels + channel] = planes[channel * area + at];
  }
  return pixels;
}
