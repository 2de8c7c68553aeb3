// Scores rows with a tree of `trees.ts`. Sixteen rows take every split at once, which beats each finding its own path.
import { bins, stride } from "./bins";

const BLOCK: usize = 512;
/** Each row's node, counted within its level. */
const nodes = memory.data(512, 16);
const goesRight = memory.data(512, 16);

function descend(tree: usize, level: i32, first: usize, count: usize): void {
  for (let at: usize = 0; at < count; at += 16) v128.store(goesRight + at, i8x16.splat(0));
  for (let node = 0; node < 1 << level; node++) {
    const split = load<u32>(tree + <usize>((1 << level) - 1 + node) * 4);
    if ((split & 255) === 255) continue;
    const column = bins + <usize>(split >> 8) * stride + first;
    const edge = i8x16.splat(<i8>split);
    const here = i8x16.splat(<i8>node);
    for (let at: usize = 0; at < count; at += 16) {
      const above = i8x16.sub_sat_u(v128.load(column + at), edge);
      const moved = v128.and(above, i8x16.eq(v128.load(nodes + at), here));
      v128.store(goesRight + at, v128.or(v128.load(goesRight + at), moved));
    }
  }
  const one = i8x16.splat(1);
  for (let at: usize = 0; at < count; at += 16) {
    const node = v128.load(nodes + at);
    v128.store(nodes + at, i8x16.add(i8x16.add(node, node), i8x16.min_u(v128.load(goesRight + at), one)));
  }
}

/** Adds the output of a tree, of depth 8 at most, to every row's score. It reads up to 12 bytes past the bins. */
export function addTree(scores: usize, tree: usize, depth: i32): void {
  const leaves = tree + (4 << depth);
  for (let first: usize = 0; first < stride; first += BLOCK) {
    const count = min(BLOCK, stride - first);
    for (let at: usize = 0; at < count; at += 16) v128.store(nodes + at, i8x16.splat(0));
    for (let level = 0; level < depth; level++) descend(tree, level, first, count);
    for (let at = nodes, out = scores + first * 4; at < nodes + count; at += 4, out += 16) {
      let values = v128.load32_zero(leaves + <usize>load<u8>(at) * 4);
      values = v128.load32_lane(leaves + <usize>load<u8>(at, 1) * 4, values, 1);
      values = v128.load32_lane(leaves + <usize>load<u8>(at, 2) * 4, values, 2);
      values = v128.load32_lane(leaves + <usize>load<u8>(at, 3) * 4, values, 3);
      v128.store(out, f32x4.add(v128.load(out), values));
    }
  }
}
