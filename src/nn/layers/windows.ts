/** A square window. */
export interface Window {
  size: number;
  stride?: number;
  /** Pixels added on every side. "same" is TensorFlow's: just enough to cover the maps, with an odd pixel at the end. */
  padding?: number | "same";
}

/** What lies beyond the edge of the maps. */
export type Beyond = "zero" | "nearest";

export interface WindowLayout {
  down: number;
  across: number;
  /** The pixel under one tap of one window, or −1 for a zero. All three are counted row by row. */
  pixelAt(place: number, tap: number): number;
}

export function layWindows(height: number, width: number, window: Window, beyond: Beyond): WindowLayout {
  const { size, stride = 1, padding = 0 } = window;
  const [[down, top], [across, left]] = [height, width].map((side) => {
    const added = padding === "same" ? Math.max(0, (Math.ceil(side / stride) - 1) * stride + size - side) : 2 * padding;
    return [Math.floor((side + added - size) / stride) + 1, added >> 1];
  });
  if (!(down >= 1 && across >= 1)) throw new Error(`A window of ${size} does not fit maps of ${height} × ${width}.`);
  return {
    down,
    across,
    pixelAt(place, tap) {
      const y = Math.floor(place / across) * stride + Math.floor(tap / size) - top;
      const x = (place % across) * stride + (tap % size) - left;
      const [nearY, nearX] = [Math.min(Math.max(y, 0), height - 1), Math.min(Math.max(x, 0), width - 1)];
      return beyond === "zero" && (y !== nearY || x !== nearX) ? -1 : nearY * width + nearX;
    },
  };
}
