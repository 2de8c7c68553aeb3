import { range } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import { deriveSeed } from "../../base/random.js";
import { blockOf, diagonalMatrix } from "../../linalg/blocks.js";
import { solveLowerTransposed } from "../../linalg/cholesky.js";
import { matrixToFeatures } from "../../linalg/convert.js";
import { type Eigen, symmetricEigen } from "../../linalg/eigen.js";
import {
  covariance,
  crossCovariance,
  featureMeans,
  plainColumns,
  project,
  rowCovariance,
} from "../../linalg/feature-moments.js";
import { type FeatureColumn, type Features, isDense } from "../../linalg/features.js";
import { leadingEigen } from "../../linalg/leading.js";
import type { Matrix } from "../../linalg/matrix.js";
import { multiply } from "../../linalg/product.js";
import { LARGEST_SIDE, rowCoordinates, spreadDirections } from "./coordinates.js";
import type { Lift } from "./operator.js";

/** A view in the coordinates that it is analysed in. */
export interface AuditView {
  features: Features;
  covariance: Matrix;
  /** The number of columns that the ridge assumes. */
  width: number;
  /** Whether the coordinates are only the leading principal components. */
  partial: boolean;
  lift: Lift;
}

/** No more principal components than this are ever computed. */
export const MOST_COMPONENTS = 512;
/** Up to this size a full decomposition is as quick as subspace iteration. */
const SMALL_MATRIX = 128;

function varies(column: FeatureColumn, rows: number): boolean {
  const values = isDense(column) ? column : column.values;
  const reference = values.length < rows ? 0 : values[0];
  return values.some((value) => value !== reference);
}

/** The centred features times `weights`. */
export function scoresOf(features: Features, weights: Matrix, context: FitContext): Features {
  return matrixToFeatures(project(features, featureMeans(features), weights, context));
}

function componentView(features: Features, { values, vectors }: Eigen, lift: Lift, context: FitContext): AuditView {
  return {
    features: scoresOf(features, vectors, context),
    covariance: diagonalMatrix(values),
    width: values.length,
    partial: true,
    lift: async (directions) => lift(await multiply(blockOf(vectors, vectors.rows, directions.rows), directions)),
  };
}

const forComponents = (context: FitContext): FitContext => ({
  seed: deriveSeed(context.seed, "components"),
  check: () => context.check(),
});

/** At least `count` leading principal components, or all. Their `lift` also takes directions over the first few. */
export async function principalComponents(view: AuditView, count: number, context: FitContext): Promise<AuditView> {
  const size = view.covariance.rows;
  const eigen =
    size <= Math.max(SMALL_MATRIX, 1.5 * count)
      ? symmetricEigen(view.covariance)
      : await leadingEigen((vectors) => multiply(view.covariance, vectors), size, count, forComponents(context));
  return componentView(view.features, eigen, view.lift, context);
}

/**
 * The view without its constant columns: as it is if tall, in dual form if wide, and as its leading principal
 * components if it is too large both ways for a covariance to be factored.
 */
export async function prepareView(view: Features, context: FitContext): Promise<AuditView> {
  const { rows } = view;
  const all = plainColumns(view);
  const varying = range(all.length).filter((j) => varies(all[j], rows));
  const width = varying.length;
  const features = { rows, columns: Array.from(varying, (j) => all[j]) };
  const spread = (directions: Matrix): Matrix => spreadDirections(directions, varying, all.length);
  if (Math.min(rows, width) > LARGEST_SIDE) {
    const times = (vectors: Matrix): Promise<Matrix> =>
      crossCovariance(features, scoresOf(features, vectors, context), context);
    const eigen = await leadingEigen(times, width, MOST_COMPONENTS, forComponents(context));
    return componentView(features, eigen, spread, context);
  }
  if (width <= rows) {
    return { features, covariance: await covariance(features, context), width, partial: false, lift: spread };
  }
  const coordinates = rowCoordinates(await rowCovariance(features, context));
  const dual = matrixToFeatures(coordinates);
  const lift: Lift = async (directions) => {
    const byRow = matrixToFeatures(solveLowerTransposed(coordinates, directions));
    const lifted = await crossCovariance(features, byRow, context);
    return spread({ ...lifted, data: lifted.data.map((value) => value * rows) });
  };
  return { features: dual, covariance: await covariance(dual, context), width, partial: false, lift };
}
