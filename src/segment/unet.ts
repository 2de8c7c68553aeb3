// A U-Net (Ronneberger et al., 2015) made cheap enough for one core: its top level works on squares of 2 × 2 pixels,
// which its first layer reads and its last layer writes, so that the mask still has the input's resolution.
import * as nn from "../nn/index.js";

export interface UnetConfig {
  /** The side of its images, a multiple of `SIZE_STEP`. */
  size: number;
  channels: 1 | 3;
  /** The channels of each level, from the top. Each level has half the side of the one above. */
  widths: number[];
}

export const SIZE_STEP = 16;
const [TOP_WIDTH, MOST_WIDTH, LEAST_SIDE] = [16, 64, 4];
const [HEAD_SCALE, LESION_WEIGHT] = [0.25, 0.1];
const SAME = { size: 3, padding: 1 };

/** Deep enough for the lowest level to see most of the image. */
export function chooseUnet(size: number, channels: 1 | 3): UnetConfig {
  const widths: number[] = [];
  for (let side = size / 2; Number.isInteger(side) && side >= LEAST_SIDE; side /= 2)
    widths.push(Math.min(TOP_WIDTH * 2 ** widths.length, MOST_WIDTH));
  return { size, channels, widths };
}

/** Doubles the side of feature maps. The four pixels of each square are copies, or with `parts` 4, four channels in turn. */
export function enlarge(maps: nn.Value, parts: 1 | 4): nn.Value {
  const [channels, side] = maps.shape;
  const sources = Int32Array.from({ length: 4 * side * side }, (_, at) => {
    const [y, x] = [Math.floor(at / (2 * side)), at % (2 * side)];
    return (((2 * (y % 2) + (x % 2)) % parts) * side + (y >> 1)) * side + (x >> 1);
  });
  const flat = nn.reshape(maps, [channels / parts, parts * side * side, nn.BATCH]);
  return nn.reshape(nn.take(flat, sources, 1), [channels / parts, 2 * side, 2 * side, nn.BATCH]);
}

/**
 * Cross-entropy plus soft Dice loss, for batch × pixels. Both guard against a network that learns to draw nothing, as
 * it otherwise does on small lesions: the lesion's pixels have a share of the cross-entropy however few they are, and
 * Dice is taken over the whole batch, so that a slice without a lesion earns nothing by being blank.
 */
export function segmentationLoss(logits: nn.Value, masks: nn.Value): nn.Value {
  const everywhere = nn.mean(nn.sub(nn.softplus(logits), nn.mul(logits, masks)));
  const area = nn.add(nn.sum(masks), 1);
  const inLesion = nn.div(nn.sum(nn.mul(masks, nn.softplus(nn.neg(logits)))), area);
  const shares = nn.sigmoid(logits);
  const dice = nn.div(nn.add(nn.mul(2, nn.sum(nn.mul(shares, masks))), 1), nn.add(nn.sum(shares), area));
  return nn.add(nn.add(everywhere, nn.mul(LESION_WEIGHT, inLesion)), nn.sub(1, dice));
}

/** Weights that start every pixel at about this probability. The rest start at random. */
export function startingAt(share: number): nn.Weights {
  const odds = (share + 1e-4) / (1 - share + 1e-4);
  return { "head.bias": new Float32Array(4).fill(Math.log(odds) / HEAD_SCALE) };
}

/** From `images` and `masks` with values from 0 to 1, to each pixel's `probabilities` and the `loss`. */
export function unet({ size, channels, widths }: UnetConfig): nn.Network {
  return (scope) => {
    const layer = (
      name: string,
      maps: nn.Value,
      width: number,
      window: Parameters<typeof nn.convolution>[3] = SAME,
    ): nn.Value => nn.relu(nn.convolution(scope.child(name), maps, width, window));
    let maps = nn.toMaps(nn.mul(nn.sub(scope.input("images", [nn.BATCH, channels, size, size]), 0.5), 4));
    const skips = widths.map((width, level) => {
      const halving = { size: level ? 3 : 4, stride: 2, padding: 1 };
      maps = layer(`down${level}.b`, layer(`down${level}.a`, maps, width, halving), width);
      return maps;
    });
    for (let level = widths.length - 2; level >= 0; level--) {
      const below = enlarge(nn.convolution(scope.child(`up${level}.a`), maps, widths[level], { size: 1 }), 1);
      maps = layer(`up${level}.b`, nn.add(below, skips[level]), widths[level]);
    }
    const squares = nn.convolution(scope.child("head"), maps, 4, SAME);
    const logits = nn.mul(nn.flattenMaps(enlarge(squares, 4)), HEAD_SCALE);
    const loss = segmentationLoss(logits, scope.input("masks", [nn.BATCH, size * size]));
    return { probabilities: nn.sigmoid(logits), loss };
  };
}
