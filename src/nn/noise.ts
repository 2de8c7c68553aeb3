import type { Random } from "../base/random.js";
import type { Distribution } from "./operations/sources.js";

const OFFSETS = 16_384;

/**
 * Random numbers for one place in a graph. The runtime's own generators keep state in the session, which fits share,
 * and drawing every number afresh would take longer than the step. So each step sees a window, at a random offset,
 * into one seeded pool.
 */
export class NoisePool {
  private pool = new Float32Array(0);

  constructor(
    private readonly distribution: Distribution,
    private readonly random: Random,
  ) {}

  next(count: number): Float32Array {
    if (this.pool.length < count + OFFSETS) this.pool = this.draw(count + OFFSETS);
    const offset = this.random.integer(OFFSETS);
    return this.pool.subarray(offset, offset + count);
  }

  save(): [Float32Array<ArrayBuffer>, Int32Array] {
    return [this.pool, this.random.save()];
  }

  restore([pool, random]: ReturnType<NoisePool["save"]>): void {
    this.pool = pool;
    this.random.restore(random);
  }

  private draw(count: number): Float32Array<ArrayBuffer> {
    const { distribution, random } = this;
    const values = new Float32Array(count);
    if (typeof distribution === "string") {
      for (let i = 0; i < count; i++) values[i] = distribution === "normal" ? random.normal() : random.uniform();
      return values;
    }
    const kept = 1 / (1 - distribution.drop);
    for (let i = 0; i < count; i++) values[i] = kept * +(random.uniform() >= distribution.drop);
    return values;
  }
}
