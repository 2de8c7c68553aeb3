import { traceOf } from "../../linalg/blocks.js";
import type { Matrix } from "../../linalg/matrix.js";
import { oasRidge, oasWeight, RIDGE_FLOOR, summariseCovariance } from "../removal/ridge.js";

/** From the gradient of S + λI to that of S. The ridge λ depends on t = tr S and, between its bounds, on f = ‖S‖². */
export function throughRidge(covariance: Matrix, count: number, ofRidged: Matrix): Matrix {
  const summary = summariseCovariance(covariance, count);
  const { trace, squaredNorm, width } = summary;
  if (!(trace > 0)) return ofRidged;
  const weight = oasWeight(summary);
  const odds = weight / (1 - weight);
  let [byTrace, byNorm] = [oasRidge(summary) / trace, 0];
  if (odds > RIDGE_FLOOR && odds < width / count) {
    // α = (f + t²) / D with D = (n + 1)(f − t² / d), and ∂λ/∂α = (t / d) / (1 − α)².
    const factor = trace / width / (1 - weight) ** 2 / ((count + 1) * (squaredNorm - trace ** 2 / width));
    byTrace += factor * 2 * trace * (1 + (weight * (count + 1)) / width);
    byNorm = factor * (1 - weight * (count + 1));
  }
  const ofRidge = traceOf(ofRidged);
  const data = ofRidged.data.slice();
  for (let i = 0; i < data.length; i++) data[i] += 2 * ofRidge * byNorm * covariance.data[i];
  for (let i = 0; i < width; i++) data[i * (width + 1)] += ofRidge * byTrace;
  return { ...ofRidged, data };
}
