import { Random } from "../dist/base/random.js";

export const SIDE = 32;

/** Simulated: a bright disc somewhere on a noisy square, as `image` from 0 to 255 and `mask` of 0 and 255. */
export function discPicture(seed) {
  const random = new Random(seed);
  const [x, y, radius] = [8 + 16 * random.uniform(), 8 + 16 * random.uniform(), 4 + 3 * random.uniform()];
  const mask = new Uint8Array(SIDE * SIDE).map((_, at) =>
    Math.hypot((at % SIDE) - x, Math.floor(at / SIDE) - y) < radius ? 255 : 0,
  );
  return { mask, image: mask.map((inside) => (inside ? 170 : 40) + random.integer(50)) };
}
