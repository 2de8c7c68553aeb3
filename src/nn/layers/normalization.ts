import type { Value } from "../graph.js";
import { add, div, mean, mul, sub } from "../operations/arithmetic.js";
import { sqrt, square } from "../operations/functions.js";
import { reshape } from "../operations/layout.js";
import type { Scope } from "../scope.js";
import { BATCH } from "../shape.js";

export const NORM_EPSILON = 1e-5;

/** Mean 0 and variance 1 along an axis. */
export function standardize(x: Value, axis = -1): Value {
  const centred = sub(x, mean(x, axis, true));
  return mul(centred, div(1, sqrt(add(mean(square(centred), axis, true), NORM_EPSILON))));
}

/** Over the last axis. Parameters: `gain` and `bias`. */
export function layerNorm(scope: Scope, x: Value): Value {
  const width = x.shape.slice(-1);
  return add(mul(standardize(x), scope.parameter("gain", width, 1)), scope.parameter("bias", width, 0));
}

/** Over each group of channels of each image in [channels, height, width, batch]. Parameters: `gain` and `bias`. */
export function groupNorm(scope: Scope, maps: Value, groups: number): Value {
  const [channels, height, width] = maps.shape;
  if (channels % groups !== 0) throw new Error(`${channels} channels do not divide into ${groups} groups.`);
  const standard = reshape(
    standardize(reshape(maps, [groups, (channels / groups) * height * width, BATCH]), 1),
    maps.shape,
  );
  const perChannel = (name: string, initial: number): Value =>
    reshape(scope.parameter(name, [channels], initial), [channels, 1, 1, 1]);
  return add(mul(standard, perChannel("gain", 1)), perChannel("bias", 0));
}
