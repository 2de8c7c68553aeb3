import type { Random } from "../base/random.js";

/** Each is the most that a slice is changed by: radians, and natural logarithms of factors, or a share of the side. */
const MOST = { turn: 0.25, zoom: 0.2, stretch: 0.12, shift: 0.06, gamma: 0.35, gain: 0.2 };

/** One random change of a training slice. Both functions read `size` × `size` bytes and write values from 0 to about 1. */
export interface Distortion {
  image(plane: Uint8Array, target: Float32Array): void;
  /** The same movement, without the change of shades. */
  mask(plane: Uint8Array, target: Float32Array): void;
}

const PLAIN = Float32Array.from({ length: 256 }, (_, value) => value / 255);

export function drawDistortion(size: number, mirror: boolean, random: Random): Distortion {
  const within = (most: number): number => most * (2 * random.uniform() - 1);
  const [turn, zoom, stretch] = [MOST.turn, MOST.zoom, MOST.stretch].map(within);
  const across = Math.exp(zoom + stretch) * (mirror && random.uniform() < 0.5 ? -1 : 1);
  const down = Math.exp(zoom - stretch);
  const [cos, sin, middle] = [Math.cos(turn), Math.sin(turn), (size - 1) / 2];
  const [centreX, centreY] = [middle + size * within(MOST.shift), middle + size * within(MOST.shift)];
  const [gamma, gain] = [Math.exp(within(MOST.gamma)), Math.exp(within(MOST.gain))];
  const shades = PLAIN.map((value) => gain * value ** gamma);

  // Bilinear. Beyond the edge lies the nearest pixel, since a black corner would look like a dark lesion.
  const warp = (plane: Uint8Array, target: Float32Array, values: Float32Array): void => {
    for (let row = 0, at = 0; row < size; row++) {
      for (let column = 0; column < size; column++, at++) {
        const u = (column - middle) * across;
        const v = (row - middle) * down;
        const x = Math.min(Math.max(centreX + cos * u - sin * v, 0), size - 1.001);
        const y = Math.min(Math.max(centreY + sin * u + cos * v, 0), size - 1.001);
        const from = (y | 0) * size + (x | 0);
        const right = x - (x | 0);
        const upper = values[plane[from]] * (1 - right) + values[plane[from + 1]] * right;
        const lower = values[plane[from + size]] * (1 - right) + values[plane[from + size + 1]] * right;
        target[at] = upper + (lower - upper) * (y - (y | 0));
      }
    }
  };
  return { image: (plane, target) => warp(plane, target, shades), mask: (plane, target) => warp(plane, target, PLAIN) };
}
