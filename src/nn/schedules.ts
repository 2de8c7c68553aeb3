/** The learning rate's factor at a step, counted from 0, of so many in all. */
export type Schedule = (step: number, steps: number) => number;

export const constantRate: Schedule = () => 1;

/** A linear rise over the first `warmUp` share of the steps, and then half a cosine down to `floor`. */
export function cosineRate(warmUp = 0.05, floor = 0): Schedule {
  return (step, steps) => {
    const rising = Math.floor(warmUp * steps);
    if (step < rising) return (step + 1) / rising;
    return floor + ((1 - floor) * (1 + Math.cos((Math.PI * (step - rising)) / (steps - rising)))) / 2;
  };
}
