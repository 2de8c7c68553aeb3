/** P(Z > z) for a standard normal Z, with a small relative error far into the tail. */
export function normalTail(z: number): number {
  if (z < 0) return 1 - normalTail(-z);
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  if (z < 3) {
    let series = 0;
    for (let k = 1, term = z; k < 120; k += 2, term *= (z * z) / k) series += term;
    return 0.5 - density * series;
  }
  // Laplace's continued fraction for the Mills ratio.
  let fraction = z;
  for (let k = 60; k > 0; k--) fraction = z + k / fraction;
  return density / fraction;
}
