import type { Result, Verdict } from "../../evaluation/result.js";
import { unseenEvents } from "../events.js";
import { decimal, pValue, quoted, signed, withBounds } from "../format.js";
import { omissionSentences } from "./explain/omission.js";
import { missingSentences, shortcutClause, shortcutSentence } from "./explain/wording.js";
import { marginShare, natsFormat, shareFormat, verdictOf } from "./gain.js";
import { transferOf, unseenSites } from "./transfer.js";

export interface Finding {
  /** The verdict in two or three words. */
  label: string;
  headline: string;
  /** Why the audit says so. */
  meaning: string;
  /** What the reader can do about it. */
  next: string;
}

/** The verdict in words. No sentence claims more than the test and the intervals support. */
export function findingOf(result: Result): Finding {
  const finding = WORDINGS[verdictOf(result).reason](termsOf(result));
  const { clause } = transferOf(result);
  const shortcut = shortcutClause(result);
  const caveat = clause || shortcut;
  const joint = finding.headline.includes(" but ") ? ", and" : ", but";
  return {
    ...finding,
    headline: `${finding.headline}${caveat ? `${joint} ${caveat}` : ""}.`,
    next: clause
      ? "Find out how the sites differ before using a model with the raw data elsewhere."
      : shortcut
        ? "Do not rely on the gain until it holds where patients are measured differently."
        : finding.next,
  };
}

interface Terms {
  outcome: string;
  /** ", given the site" where the test was, and otherwise empty. */
  givenSite: string;
  /** What the test held fixed. */
  known: string;
  p: string;
  /** How the gain's interval lies against zero and the margin. */
  size: string;
  /** " in 4 of 5 tries"; empty where no signal was planted. */
  planted: string;
  /** Whether the gain's interval lies above zero. */
  gained: boolean;
  /** Whether some site was kept out of training. */
  validated: boolean;
  /** Sentences on what of the raw view the models never saw; mostly empty. */
  unseen: string;
}

function termsOf(result: Result): Terms {
  const { givenSite, p, planted } = verdictOf(result);
  return {
    outcome: quoted(result.cohort.label),
    givenSite: givenSite ? ", given the site" : "",
    known: givenSite ? "the expert features and the site" : "the expert features",
    p: pValue(p),
    size: sizeSentence(result),
    planted: planted ? ` in ${planted.found} of ${planted.tries} tries` : "",
    gained: (result.evaluations[0].gains?.raw?.low ?? 0) > 0,
    validated: unseenSites(result).length > 0,
    unseen: unseenEvents(result),
  };
}

function sizeSentence(result: Result): string {
  const gain = result.evaluations[0].gains?.raw;
  if (gain && gain.low >= verdictOf(result).margin.nats)
    return "The gain’s whole interval lies above the smallest gain that matters.";
  if (gain && gain.low > 0) return "The gain is above zero, but may be too small to matter.";
  return "How much it helps is uncertain: the gain’s interval includes zero.";
}

const WORDINGS: Record<Verdict["reason"], (terms: Terms) => Finding> = {
  signal: ({ outcome, givenSite, known, p, size, validated }) => ({
    label: "Adds signal",
    headline: `The raw data holds information about ${outcome} that the expert features miss${givenSite}`,
    meaning: `On patients that the models had not seen, the raw data predicted the outcome in ways that ${known} could not account for (${p}). ${size}`,
    next: `Check that no raw column was recorded after the outcome${validated ? "" : ", then confirm the gain at another site"}.`,
  }),
  "small-signal": ({ outcome, givenSite, known, p, unseen }) => ({
    label: "Adds a little signal",
    headline: `What the raw data adds to the expert features in predicting ${outcome} is detectable but small${givenSite}`,
    meaning: `The test found information that ${known} could not account for (${p}), but the gain’s whole interval lies under the smallest gain that matters.${unseen}`,
    next: "Weigh so small a gain against the cost of collecting the raw data.",
  }),
  sufficient: ({ outcome, givenSite, known, p, planted, unseen }) => ({
    label: "Expert features suffice",
    headline: `For these models and this cohort, the raw data adds nothing that matters to the expert features in predicting ${outcome}${givenSite}`,
    meaning: `The test found no information beyond ${known} (${p}), and the gain’s whole interval lies under the smallest gain that matters. ${planted ? `The audit detected a planted effect of one column${planted}; one that shows only in a combination of columns could be missed.` : "The raw columns are close to copies of the expert features."}${unseen}`,
    next: "Prefer the simpler expert model here. Other raw data, or other kinds of model, could still add something.",
  }),
  "same-information": ({ outcome, givenSite, known, p }) => ({
    label: "Inconclusive: same information",
    headline: `The raw data helps to predict ${outcome}, but it may only restate what ${known} already hold`,
    meaning: `Predictions improved, but the test did not establish information beyond ${known} (${p}). This may be the same information, used better.`,
    next: `${givenSite ? "See whether the gain remains within each site. If so, add" : "Add"} nonlinear terms or interactions of the expert features to the expert view, and audit again.`,
  }),
  "no-gain": ({ outcome, givenSite, known, p }) => ({
    label: "Inconclusive: no gain",
    headline: `The raw data shows signs of extra information about ${outcome}${givenSite}, but using it did not improve predictions`,
    meaning: `The test found something that ${known} could not account for (${p}), yet the model with both views did no better on patients that it had not seen.`,
    next: "Audit again with more patients, or with fewer raw columns chosen without looking at the outcome.",
  }),
  "too-few-patients": ({ outcome, givenSite, known, p, gained }) => ({
    label: "Inconclusive: too few patients",
    headline: gained
      ? `The raw data helps to predict ${outcome}, but there are too few patients to tell whether it holds new information${givenSite}`
      : `There are too few patients to tell whether the raw data adds to the expert features in predicting ${outcome}${givenSite}`,
    meaning: `The test did not establish information beyond ${known} (${p}), but the gain’s interval leaves room for a gain that matters. This is not evidence that the raw data is useless.`,
    next: "Audit again with more patients, above all with the rarer outcome. Four times as many roughly halve the interval.",
  }),
  "low-power": ({ outcome, givenSite, known, p, planted }) => ({
    label: "Inconclusive: low power",
    headline: `The audit found nothing more about ${outcome} in the raw data${givenSite}, but it could have missed a real signal`,
    meaning: `The test found no information beyond ${known} (${p}). However, it did not reliably detect a signal planted on purpose${planted && ` (found${planted})`}, so this is not evidence that the expert features suffice.`,
    next: "Audit again with more patients, or with fewer raw columns chosen without looking at the outcome.",
  }),
};

/** Says so where the paper's model tells another story than the model that the verdict rests on. */
export function residualSentence(result: Result): string | null {
  const { raw, residual } = result.evaluations[0].gains ?? {};
  if (!raw || !residual) return null;
  const verdict = verdictOf(result);
  const apart = Math.abs(raw.estimate - residual.estimate) > verdict.margin.nats / 2;
  const outside = residual.estimate < raw.low || residual.estimate > raw.high;
  if (!apart || !(outside || raw.low > 0 !== residual.low > 0)) return null;
  const lower = residual.estimate < raw.estimate;
  const gain = withBounds(residual, natsFormat(verdict), "nats");
  return `The verdict rests on expert+raw. The paper’s model, expert+residual, has a ${lower ? "lower" : "higher"} estimated gain (${gain})${lower ? ": removal can also take away signal that the expert features only approximate" : ""}.`;
}

const NOTABLE_AUROC = 0.01;

/** The verdict reads log loss, which also moves when the held-out rows' risks are all too high or too low. */
export function calibrationSentence(result: Result): string | null {
  const { gains, aurocGains } = result.evaluations[0];
  if (!gains?.raw || !aurocGains?.raw) return null;
  const saves = gains.raw.estimate > 0;
  const { estimate, low, high } = aurocGains.raw;
  if ((saves ? high >= 0 : low <= 0) || Math.abs(estimate) < NOTABLE_AUROC) return null;
  return `AUROC clearly ${saves ? "falls although log loss improves" : "rises although log loss does not improve"}, which points to a shift in calibration between the training and the held-out rows.`;
}

function gainSentences(result: Result): string[] {
  const verdict = verdictOf(result);
  const { models, gains, aurocGains } = result.evaluations[0];
  const [from, to] = [models.expert.auroc, models["expert+raw"].auroc];
  const sentences: string[] = [];
  if (from && to) {
    const change = aurocGains?.raw ? ` (${withBounds(aurocGains.raw, signed)})` : "";
    sentences.push(
      `Adding the raw data takes AUROC from ${decimal(from.estimate)} to ${decimal(to.estimate)}${change}.`,
    );
  }
  if (gains?.raw) {
    sentences.push(
      `Log loss saved: ${withBounds(gains.raw, natsFormat(verdict), "nats")}. That is ${shareFormat(verdict)(gains.raw.estimate)} of the outcome’s uncertainty; the smallest gain that matters is ${marginShare(verdict)}.`,
    );
  }
  return sentences;
}

export function auditAnswer(result: Result): { headline: string; details: string[] } {
  const { headline, meaning, next } = findingOf(result);
  const residual = residualSentence(result);
  return {
    headline,
    details: [
      meaning,
      ...gainSentences(result),
      ...transferOf(result).sentences,
      ...[calibrationSentence(result), residual, shortcutSentence(result)].filter((sentence) => sentence !== null),
      ...missingSentences(result),
      ...omissionSentences(result),
      next,
    ],
  };
}
