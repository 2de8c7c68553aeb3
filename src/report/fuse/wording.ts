import type { FusionSummary, Selection } from "../../evaluation/fusion-result.js";
import type { Evaluation, Result } from "../../evaluation/result.js";
import type { Interval } from "../../stats/interval.js";
import { counted, decimal, listed, pValue, quoted, signed, withBounds } from "../format.js";
import { describeChoice, fusionOf, nameOf, primary } from "./models.js";

/** A change in AUROC under this is not worth a word of alarm. */
const NOTABLE = 0.02;
/** Where a loss this large cannot be ruled out, "no clear loss" would falsely reassure. */
const WIDE = 0.05;
/** A calibration intercept of this size puts the odds out by half as much again. */
const MISCALIBRATED = Math.log(1.5);

/** The intercept of the worst of several classes must pass three standard errors: this share of its interval. */
const WORST_CLASS = 3 / (2 * 1.96);

/** External sets come first, being the stronger test. */
export function mainTransfer(result: Result): FusionSummary["transfers"][number] | undefined {
  return fusionOf(result).transfers[0];
}

export function placesOf({ kind, sites }: FusionSummary["transfers"][number]): string {
  return counted(sites.length, kind === "external" ? "external site" : "left-out site");
}

export function headlineOf(result: Result): string {
  const { selection } = fusionOf(result);
  const { auroc } = primary(result.evaluations[0]).models.selected;
  if (auroc && auroc.low <= 0.5) {
    return `Do not rely on the selected model: it does not clearly beat chance, even at home (AUROC ${decimal(auroc.estimate, 2)}).`;
  }
  const use = `Use ${describeChoice(selection.members)}`;
  const transfer = mainTransfer(result);
  if (!transfer) return `${use}. What it loses at another site was not measured.`;
  const { home, away, loss } = transfer.models.selected;
  const change = `from ${decimal(home.estimate, 2)} to ${decimal(away.estimate, 2)}`;
  if (away.low <= 0.5) {
    return `The training data chose ${describeChoice(selection.members)}, but away from home it ${away.high < 0.5 ? "does worse than" : "does not clearly beat"} chance: its AUROC goes ${change}.`;
  }
  const failed = result.evaluations.slice(1).find((site) => (primary(site).models.selected.auroc?.high ?? 1) < 0.5);
  if (failed) {
    return `The training data chose ${describeChoice(selection.members)}, but at ${quoted(failed.name)} it does worse than chance.`;
  }
  if (loss.low > 0) return `${use}. Away from home its AUROC falls ${change}.`;
  const doubt = loss.high > WIDE ? `though it may lose up to ${decimal(loss.high, 2)}` : "no clear loss";
  return `${use}. Away from home its AUROC goes ${change}, ${loss.high < 0 ? "a rise" : doubt}.`;
}

/** What became of the selected model elsewhere, and whether that is cause for alarm. */
export function transferSentences(result: Result): { sentences: string[]; troubled: boolean } {
  const { transfers } = fusionOf(result);
  if (transfers.length === 0) {
    const reason =
      result.evaluations.length > 1
        ? "The sites that were kept out of training have too few patients of some class for a comparison."
        : "No site was kept out of training. To measure transfer, add --external, or --site with --leave-one-site-out.";
    return { sentences: [reason], troubled: false };
  }
  const sentences = transfers.map((transfer) => {
    const { away, loss } = transfer.models.selected;
    const mean = transfer.sites.length > 1 ? "mean " : "";
    return `At ${placesOf(transfer)} its ${mean}AUROC was ${withBounds(away)}; the loss from home was ${withBounds(loss)}.`;
  });
  const fails = ({ away, loss }: { away: Interval; loss: Interval }): boolean => away.low <= 0.5 || loss.low > NOTABLE;
  const unseen = result.evaluations.slice(1).map(primary);
  const where = (holds: (site: Evaluation) => boolean | null | undefined): string =>
    listed(
      unseen.filter(holds).map(({ name }) => quoted(name)),
      3,
    );
  const reversed = where(({ models }) => models.selected.auroc && models.selected.auroc.high < 0.5);
  const beaten = where(({ overSingle }) => (overSingle?.selected.auroc?.high ?? 0) < 0);
  const miscalibrated = where(({ models: { selected } }) => {
    const intercept = selected.calibrationIntercept;
    if (!intercept) return false;
    const { estimate, low, high } = intercept;
    const isClear = result.cohort.positive === null ? Math.abs(estimate) > WORST_CLASS * (high - low) : low * high > 0;
    return isClear && Math.abs(estimate) > MISCALIBRATED;
  });
  const findings = [
    reversed && `It ranked cases worse than chance at ${reversed}.`,
    beaten && `One source alone did clearly better at ${beaten}.`,
    miscalibrated && `Its risks ran clearly too high or too low at ${miscalibrated}.`,
  ];
  const troubled = Boolean(reversed || beaten) || transfers.some(({ models }) => fails(models.selected));
  return { sentences: [...sentences, ...findings.filter(Boolean)], troubled };
}

/** Why the rule chose as it did. */
export function reasonOf(result: Result): string {
  const { selection, environment } = fusionOf(result);
  const { rule, sites, stability, members, candidates } = selection;
  const lead = `${counted(candidates.length, "candidate")} were compared on training data alone`;
  const it = members.length > 1 ? "These" : "This one";
  if (rule === "within-site") {
    return `${lead}, by cross-validation. ${it} fitted as well as any, and among such held up best when a source was mismatched or noisy. Without two training sites, a shortcut cannot be told from a real signal.`;
  }
  const across = `${lead}, by leaving out each of ${environment === null || environment === result.cohort.site ? counted(sites.length, "site") : `${sites.length} values of ${quoted(environment)}, which stand in for sites`}.`;
  if (!stability?.suspect) {
    const uneven = (["first", "second"] as const).filter((side) => (stability?.[side].p ?? 1) < 0.05);
    const finding =
      uneven.length === 0
        ? "Neither source was clearly uneven between sites"
        : `${uneven.length > 1 ? "Both sources vary" : `The ${uneven[0]} source varies`} between sites, but not so as to be set aside as a shortcut`;
    return `${across} ${it} did best on the mean and the worst site together. ${finding}. A shortcut that is equally strong at every training site would pass unseen.`;
  }
  const { aurocs, p } = stability[stability.suspect];
  const values = aurocs.map(({ estimate }) => estimate);
  const span = `${decimal(Math.min(...values), 2)} to ${decimal(Math.max(...values), 2)}`;
  return `${across} The ${stability.suspect} source behaves like a shortcut: its AUROC runs from ${span} between sites (${pValue(p)}), and the other source does not vary with it. ${it} did best when that source was made to mislead. If you know why it varies and trust it, name another model with predict --model.`;
}

/** Says so where the training data cannot tell candidates apart. */
export function tieSentence({ candidates }: Selection): string | null {
  const tied = candidates.filter(({ behind, standardError }) => behind <= 1.96 * standardError);
  if (tied.length < 2) return null;
  const which =
    tied.length > 3
      ? `${tied.length} of the ${candidates.length} candidates`
      : listed(tied.map(({ name }) => nameOf(name)));
  return `The training data cannot tell ${which} apart, so the choice among them is not a finding.`;
}

/** Whether fusing was worth it at home. */
export function gainSentence(result: Result): string | null {
  const gain = primary(result.evaluations[0]).overSingle?.selected.auroc;
  if (!gain || (gain.low === 0 && gain.high === 0)) return null;
  const verdict = gain.low > 0 ? "beats" : gain.high < 0 ? "falls short of" : "is not clearly different from";
  return `At home it ${verdict} the best single source: AUROC ${withBounds(gain, signed)}.`;
}

/** The answer, for the terminal. */
export function fuseAnswer(result: Result): { headline: string; details: string[] } {
  const { selection } = fusionOf(result);
  const details = [
    ...transferSentences(result).sentences,
    gainSentence(result),
    reasonOf(result),
    tieSentence(selection),
  ];
  return { headline: headlineOf(result), details: details.filter((detail) => detail !== null) };
}
