import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { range } from "../base/arrays.js";
import type { Controls } from "../base/context.js";
import { UserError, type Warning } from "../base/errors.js";
import { loadCases } from "../cohort/load-cases.js";
import type { TableSource, ViewSource } from "../cohort/spec.js";
import { viewWarnings } from "../cohort/transform.js";
import { parseView } from "../cohort/view-source.js";
import { quote, suggestion } from "../cohort/wording.js";
import type { Details } from "../evaluation/outcome.js";
import { applyInDetail, viewTransforms } from "../evaluation/pipeline.js";
import { countLacking, lackingWarnings } from "../fuse/warnings.js";
import { isSameFile } from "../store/disk.js";
import { encodeCases } from "./images/encode.js";
import { type ImageOptions, imageShape, NO_CACHE } from "./images/options.js";
import { checkOptions, controlsShape } from "./options.js";
import type { RunContents } from "./saved-run.js";
import { dataShape, type RecordedStudy, schemaOf, viewsOf } from "./study.js";
import { pathsIn } from "./study-paths.js";

/** Whatever is not given is as it was in training. */
export interface PredictOptions extends Controls, Pick<ImageOptions, "imageEncoder" | "imageCache"> {
  /** One of the run's models; by default "expert+residual" or "selected". Only the views that it reads are needed. */
  model?: string;
  /** Where the new cases' expert view is. */
  expert?: ViewSource;
  /** Where the new cases' raw view is. */
  raw?: ViewSource;
  /** Where the new cases' sources are, for a run of `fuse`. */
  first?: ViewSource;
  second?: ViewSource;
  id?: string;
  missing?: Array<string | number>;
}

/** One model's probabilities for new cases, in the order of their rows. */
export interface Prediction {
  model: string;
  /** With two classes, the negative and then the positive one. */
  classes: string[];
  /** The name of the id column, or "row" where rows are numbered from 1. */
  idColumn: string;
  ids: string[];
  /** Rows × classes. */
  probabilities: number[][];
  /** Of `fuse`, a value for each row: `gate`, `structural_uncertainty`, `model_uncertainty` and `missing_source`. */
  details?: Details;
  /** What is new in these cases, such as categories that training never saw. */
  warnings: Warning[];
}

/** Bounds the memory that features take, and the time that an abort waits. */
const ROWS_AT_ONCE = 8192;
const ARRAY_FILE = /\.(npy|safetensors)$/i;

const optionsSchema = z.strictObject({
  cohort: dataShape.cohort,
  model: z.string().optional(),
  expert: dataShape.expert.optional(),
  raw: dataShape.raw.optional(),
  first: dataShape.first.optional(),
  second: dataShape.second.optional(),
  id: dataShape.id,
  missing: dataShape.missing,
  imageEncoder: imageShape.imageEncoder,
  imageCache: imageShape.imageCache,
  ...controlsShape,
});

export async function predict(
  { model, study }: RunContents,
  cohort: TableSource,
  options: PredictOptions = {},
): Promise<Prediction> {
  const checked = checkOptions(optionsSchema, { ...options, cohort });
  const { model: name = model.defaultModel, id = study.id, missing = study.missing, signal, onProgress } = checked;
  if (!model.models.includes(name)) {
    throw new UserError(`This run has no model ${quote(name)}. ${suggestion(name, model.models, "models")}`);
  }
  signal?.throwIfAborted();
  const transforms = viewTransforms(model, name);
  const warnings: Warning[] = [];
  const given = viewsOf(checked);
  const stray = Object.keys(given).find((role) => !(role in schemaOf(study).shape));
  if (stray) throw new UserError(`A run of ${study.kind} has no ${stray} view, so --${stray} does not apply.`);
  const views = Object.fromEntries(
    Object.keys(transforms).map((role) => [role, given[role] ?? trainingView(role, study, cohort, warnings)]),
  );
  const byKind = study.kind === "fuse" ? { mayLack: true } : { score: study.score };
  const loaded = await loadCases(
    { cohort: withRows(cohort, views), id, missing, views, ...byKind },
    transforms,
    checked,
  );
  // A run may come from another machine, so of its cache only the wish to have none carries over.
  const { imageCache = study.imageCache === NO_CACHE ? NO_CACHE : undefined } = checked;
  const cases = await encodeCases(loaded, transforms, study.imageEncoder, { ...checked, imageCache });
  const rows = range(cases.rows);
  warnings.push(...cases.warnings);
  for (const [role, transform] of Object.entries(transforms)) {
    warnings.push(...viewWarnings(transform, cases.views[role], rows));
  }
  if (study.kind === "fuse") warnings.push(...lackingWarnings(countLacking(cases)));

  const probabilities: number[][] = [];
  const details: Details = {};
  for (let start = 0; start < cases.rows; start += ROWS_AT_ONCE) {
    await setImmediate();
    signal?.throwIfAborted();
    const applied = await applyInDetail(model, name, cases, rows.slice(start, start + ROWS_AT_ONCE));
    const { cols, data } = applied.probabilities;
    for (const [column, cells] of Object.entries(applied.details ?? {})) {
      details[column] ??= [];
      details[column].push(...cells);
    }
    for (let at = 0; at < data.length; at += cols) probabilities.push([...data.subarray(at, at + cols)]);
    onProgress?.({ stage: "Predicting", done: probabilities.length / cases.rows });
  }
  return {
    model: name,
    classes: [...model.classes],
    idColumn: cases.idColumn,
    ids: cases.ids,
    probabilities,
    ...(Object.keys(details).length > 0 && { details }),
    warnings,
  };
}

/** Views that are all arrays need no column, but a table without one has no rows. */
function withRows(cohort: TableSource, views: Record<string, ViewSource>): TableSource {
  const array = Object.values(views)
    .map(parseView)
    .find((view) => view.kind === "matrix")?.matrix;
  if (!array || typeof cohort === "string" || Object.keys(cohort).length > 0) return cohort;
  return { row: range(Array.isArray(array) ? array.length : array.rows) };
}

/** Columns carry over to any cohort. A view's own file describes the training cases, and perhaps no others. */
function trainingView(role: string, study: RecordedStudy, cohort: TableSource, warnings: Warning[]): ViewSource {
  const view = viewsOf(study)[role];
  if (!view) throw new UserError(`The ${role} view was an array in memory. Give the new cases' own with --${role}.`);
  const [path] = pathsIn({ [role]: view });
  if (!path || (typeof cohort === "string" && typeof study.cohort === "string" && isSameFile(cohort, study.cohort))) {
    return view;
  }
  const advice = `Name the new cases' own file with --${role} ${parseView(view).kind}:PATH.`;
  if (parseView(view).kind === "file" && ARRAY_FILE.test(path)) {
    throw new UserError(`The ${role} view came from ${path}, whose rows follow the training cohort's. ${advice}`);
  }
  warnings.push({
    code: "training-view-file",
    message: `The ${role} view was joined from the file used in training, ${path}, which is right only if its ids mean the same cases. ${advice}`,
  });
  return view;
}
