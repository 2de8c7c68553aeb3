import { pick } from "../base/arrays.js";
import { VERSION } from "../base/version.js";
import type { Cohort, Split } from "../cohort/cohort.js";
import { planSplits } from "../cohort/splits.js";
import { externalRows, poolFolds, splitBySite, splitExternal } from "../evaluation/held-out.js";
import type { HeldOut, Outcome, SavedModel } from "../evaluation/outcome.js";
import type { Result } from "../evaluation/result.js";
import { labelEntropy, summariseCohort, summariseSplits } from "../evaluation/summary.js";
import type { Executor, Task } from "../evaluation/tasks.js";
import { modelledClasses } from "../methods/learners/ensemble.js";
import { checkAudit } from "./check.js";
import { compareRemovals } from "./compare/compare.js";
import type { FoldTerms } from "./conditional/projection.js";
import { type ConditionalTest, conditionalTest } from "./conditional/statistic.js";
import { branchTask } from "./diagnostics/branches.js";
import { explainTask, refuseUnexplained } from "./explain/explain.js";
import { omissionTask } from "./explain/omission.js";
import { type Fit, type FitInput, fitTask } from "./fit.js";
import { networkSummary } from "./modes/end-to-end.js";
import { MODELS } from "./modes/mode.js";
import { plantTask } from "./planted.js";
import { scoringOf, scoringTask } from "./scoring.js";
import type { AuditSettings } from "./settings.js";
import { reachVerdict } from "./verdict.js";
import { auditWarnings } from "./warnings.js";

/** Folds are probed for shortcuts until they have given this many held-out rows. */
const PROBED_ROWS = 700;

/** From a cohort to its result, held-out predictions and saved model. */
export async function runAudit(cohort: Cohort, settings: AuditSettings, executor: Executor): Promise<Outcome> {
  checkAudit(cohort, settings);
  if (!settings.explain) refuseUnexplained(cohort);
  const plan = planSplits(cohort, settings);
  const fitOf = (purpose: FitInput["purpose"], name: string | number, split: Split): Task<FitInput> => ({
    key: `${purpose}/${name}`,
    input: {
      cohort,
      split,
      settings,
      purpose,
      probe: name === 0,
      probeAside: typeof name === "number" && name * split.test.length < PROBED_ROWS,
    },
  });
  const [final, ...others] = await executor.run("Fitting", fitTask, [
    fitOf("final", "all", { train: plan.final, test: externalRows(cohort) }),
    ...plan.internal.map((split, fold) => fitOf("fold", fold, split)),
    ...plan.leftOut.map((split) => fitOf("left-out", split.name, split)),
  ]);
  const folds = others.slice(0, plan.internal.length);
  const internal = poolFolds(
    plan.internal,
    folds.map((fit) => fit.probabilities),
  );
  const external = splitExternal(cohort, final.probabilities);
  const leftOut = plan.leftOut.map(
    ({ name, test }, index): HeldOut => ({
      evaluation: name,
      kind: "left-out",
      rows: test,
      probabilities: others[folds.length + index].probabilities,
    }),
  );

  const zeroed = folds.flatMap((fit) => (fit.zeroed ? [fit.zeroed] : []));
  const branchInput = zeroed.length > 0 && {
    cohort,
    whole: internal,
    zeroed: poolFolds(plan.internal, zeroed),
    bootstraps: settings.bootstraps,
  };
  const [scored, [branches]] = await Promise.all([
    executor.run("Bootstrapping", scoringTask, [
      ...[internal, ...external].map((part) => scoringOf(cohort, part, part.kind, plan.final, settings)),
      ...leftOut.map((part, index) => scoringOf(cohort, part, part.kind, plan.leftOut[index].train, settings)),
      ...splitBySite(cohort, internal).map((part) => scoringOf(cohort, part, "within", plan.final, settings)),
    ]),
    executor.run("Branch controls", branchTask, branchInput ? [{ key: "branches", input: branchInput }] : []),
  ]);
  const sites = scored.filter(({ kind }) => kind === "within");
  const margin = { share: settings.margin, nats: settings.margin * labelEntropy(cohort, cohort.development) };
  const model: SavedModel = {
    classes: cohort.classes,
    steps: final.steps ?? [],
    models: MODELS,
    defaultModel: "expert+residual",
  };
  const testOf = (fits: Fit[]): ConditionalTest =>
    conditionalTest(
      cohort.patients,
      plan.internal,
      fits.map(({ terms }) => terms as FoldTerms),
    );

  const verdict = await reachVerdict({
    test: testOf(folds),
    gain: scored[0].gains?.raw ?? null,
    margin,
    givenSite: cohort.sites !== null && new Set(pick(cohort.sites.codes, cohort.development)).size > 1,
    async findsPlanted(attempt) {
      const stage = `Planted signal ${attempt + 1}`;
      const modelled = modelledClasses(cohort.classes.length);
      const input = { cohort, model, gain: margin.nats, plantedClass: modelled[attempt % modelled.length] };
      const [labels] = await executor.run(stage, plantTask, [{ key: `plant/${attempt}`, input }]);
      if (!labels) return null;
      const tasks = plan.internal.map((split, fold) => ({
        key: `planted/${attempt}/${fold}`,
        input: { cohort: { ...cohort, labels }, split, settings, purpose: "planted" as const },
      }));
      return testOf(await executor.run(stage, fitTask, tasks)).rejects;
    },
  });

  const restored = folds.flatMap((fit) => fit.restored ?? []);
  const omitted = {
    cohort,
    splits: plan.internal,
    folds: restored,
    external: final.restored,
    bootstraps: settings.bootstraps,
  };
  const [omission] = await executor.run(
    "Restoring",
    omissionTask,
    restored.length > 0 ? [{ key: "omission", input: omitted }] : [],
  );

  const explainedFolds = folds.flatMap(({ explained, probabilities, terms }) =>
    explained && terms ? [{ ...explained, probabilities, terms }] : [],
  );
  const [explained] = await executor.run(
    "Explaining",
    explainTask,
    settings.explain ? [{ key: "explain", input: { cohort, splits: plan.internal, folds: explainedFolds } }] : [],
  );

  const result: Result = {
    format: 1,
    kind: "audit",
    version: VERSION,
    seed: settings.seed,
    cohort: summariseCohort(cohort),
    splits: summariseSplits(cohort, plan.kind, plan.internal),
    evaluations: scored.filter(({ kind }) => kind !== "within"),
    sites,
    bootstraps: settings.bootstraps,
    verdict,
    mode: settings.mode,
    network: networkSummary(model),
    operator: final.operator,
    autoTau: settings.tau === "auto" ? { folds: folds.flatMap((fit) => fit.operator?.tau ?? []) } : undefined,
    tauSweep: final.tauSweep,
    branches,
    leakage: folds[0].leakage,
    learners: final.learners,
    ...explained,
    omission,
    comparison: await compareRemovals(
      { cohort, settings, splits: plan.internal, taus: [...folds, final].map((fit) => fit.operator?.tau) },
      executor,
    ),
    warnings: [],
  };
  result.warnings = [...auditWarnings(cohort, result), ...(final.warnings ?? [])];
  return { result, heldOut: [internal, ...external, ...leftOut], model };
}
