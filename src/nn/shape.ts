/** Sizes along each axis. A negative size −k stands for k times the number of rows in the batch. */
export type Shape = readonly number[];

/** The size of an axis with one entry for each row of the batch. */
export const BATCH = -1;

export function isBatched(shape: Shape): boolean {
  return shape.some((size) => size < 0);
}

export function sameShape(left: Shape, right: Shape): boolean {
  return left.length === right.length && left.every((size, axis) => size === right[axis]);
}

export function showShape(shape: Shape): string {
  return `[${shape.map((size) => (size === BATCH ? "batch" : size < 0 ? `${-size}·batch` : size)).join(", ")}]`;
}

/** The sizes in a batch of so many rows. */
export function dimensions(shape: Shape, rows: number): number[] {
  return shape.map((size) => (size < 0 ? -size * rows : size));
}

/** The number of entries in a batch of so many rows. */
export function entries(shape: Shape, rows = 1): number {
  return shape.reduce((product, size) => product * (size < 0 ? -size * rows : size), 1);
}

/** An axis counted from the front; −1 is the last. */
export function resolveAxis(shape: Shape, axis: number): number {
  if (axis >= shape.length || axis < -shape.length) throw new Error(`${showShape(shape)} has no axis ${axis}.`);
  return axis < 0 ? axis + shape.length : axis;
}

/** NumPy's broadcasting rule. */
export function broadcastShapes(left: Shape, right: Shape): Shape {
  const rank = Math.max(left.length, right.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [a, b] = [left.at(axis - rank) ?? 1, right.at(axis - rank) ?? 1];
    demand(a === b || a === 1 || b === 1, "the shapes do not broadcast");
    return a === 1 ? b : a;
  });
}

/** For shape rules. The graph adds the operation's name and its inputs' shapes to the message. */
export function demand(condition: boolean, complaint: string): void {
  if (!condition) throw new Error(complaint);
}
