/** A seed for one named purpose, so that results do not depend on the order in which work is done. */
export function deriveSeed(seed: number, ...key: Array<string | number>): number {
  const text = [seed, ...key].join("/");
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return scramble(hash);
}

function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** The SFC32 generator. It lives here, not in a dependency, so that a seed means the same in every release. */
export class Random {
  private readonly state: Int32Array;

  constructor(seed: number) {
    this.state = Int32Array.of(scramble(seed), scramble(seed + 0x9e3779b9), scramble(seed + 0x3c6ef372), 1);
    for (let i = 0; i < 12; i++) this.uniform();
  }

  save(): Int32Array {
    return this.state;
  }

  restore(saved: Int32Array): void {
    this.state.set(saved);
  }

  /** Uniform on [0, 1). */
  uniform(): number {
    const state = this.state;
    const bits = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + bits;
    return (bits >>> 0) / 2 ** 32;
  }

  /** Uniform on 0 … bound − 1. */
  integer(bound: number): number {
    return Math.floor(this.uniform() * bound);
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Shuffles in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      const item = items[i];
      items[i] = items[j];
      items[j] = item;
    }
    return items;
  }
}
