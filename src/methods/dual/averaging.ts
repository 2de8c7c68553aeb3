import type { Resumable } from "../../base/resumable.js";
import type { Weights } from "../../nn/index.js";

const MOST_MEMORY = 0.7;

/**
 * An exponential average of the weights that it is given, which smooths out the noise of the last few batches. Its
 * memory starts at 0, so that the nearly untrained first weights fade quickly.
 */
export function runningAverage(): ((latest: Weights) => Weights) & Resumable {
  let average: Weights | undefined;
  let seen = 0;
  const averageWith = (latest: Weights): Weights => {
    const [previous, memory] = [average ?? latest, Math.min(MOST_MEMORY, seen / (seen + 3))];
    seen++;
    average = {};
    for (const [name, values] of Object.entries(latest)) {
      const old = previous[name];
      average[name] = values.map((value, i) => value + memory * (old[i] - value));
    }
    return average;
  };
  return Object.assign(averageWith, {
    save: () => ({ average, seen }),
    restore(saved: { average?: Weights; seen: number }) {
      ({ average, seen } = saved);
    },
  });
}
