import type { Result } from "../../evaluation/result.js";
import { decimal, percent, pValue, withBounds } from "../format.js";
import { type Content, type Html, html } from "../html.js";
import type { Section } from "../page.js";
import { table } from "../table.js";
import { marginShare, natsFormat, verdictOf } from "./gain.js";
import { findingOf } from "./wording.js";

const TEST_LEVEL = 0.025;

/** The checks behind the verdict, each with its outcome. */
export function reasoningSection(result: Result): Section {
  const body = html`<p>A gain alone proves little: a model can gain from raw data that only restates the expert features in
a handier form. So the audit says <i>adds signal</i> only if the test finds new information and the gain is positive.
It says <i>expert features suffice</i> only if the test finds none, the gain’s interval lies under the margin, and a planted
signal is found. Anything else is inconclusive.</p>
${table({ caption: `The checks that led to “${findingOf(result).label}”.`, columns: ["Question", "Answer", "Evidence"], rows: checks(result), prose: true })}
${result.learners && learnerTable(result.learners)}`;
  return { id: "verdict", title: "How the verdict was reached", body };
}

function checks(result: Result): Content[][] {
  const verdict = verdictOf(result);
  const { p, statistic, reuseShare, margin, givenSite, planted } = verdict;
  const { gains, notes } = result.evaluations[0];
  const gain = gains?.raw;
  const nats = natsFormat(verdict);
  const answer = (yes: boolean): Html => html`<b>${yes ? "Yes" : "No"}</b>`;
  return [
    [
      `Does the test find information beyond the expert features${givenSite ? " and the site" : ""}?`,
      answer(p < TEST_LEVEL),
      `Statistic ${decimal(statistic, 2)}, one-sided ${pValue(p)}, against a level of ${TEST_LEVEL}. Nonlinear functions of the expert features explain ${percent(reuseShare, 0)} of what the combined model adds (the reuse share); the test is stricter when that is high.`,
    ],
    [
      "Is the estimated gain of expert+raw positive?",
      gain ? answer(gain.estimate > 0) : "Not defined",
      gain ? `${withBounds(gain, nats, "nats")}.` : notes.join(" "),
    ],
    [
      "Does the gain’s whole interval lie under the margin?",
      answer(gain ? gain.high < margin.nats : false),
      `The margin is ${nats(margin.nats)} nats, or ${marginShare(verdict)} of the label’s entropy.${gain ? ` The gain’s upper bound is ${nats(gain.high)}.` : ""}`,
    ],
    [
      "Does the audit find a signal planted on purpose?",
      planted ? answer(verdict.reason === "sufficient") : "Not tried",
      planted
        ? `A simulated raw effect worth the margin was found in ${planted.found} of ${planted.tries} tries.`
        : verdict.reason === "sufficient"
          ? "The raw columns are so close to the expert features that there was nothing to plant a signal in."
          : "The verdict did not depend on it.",
    ],
  ];
}

function learnerTable(learners: Record<string, Record<string, number>>): Html {
  const names = [...new Set(Object.values(learners).flatMap(Object.keys))];
  return table({
    caption: "The weight of each learner in the models fitted on all training rows.",
    columns: ["Model", ...names],
    rows: Object.entries(learners).map(([model, weights]) => [
      model,
      ...names.map((name) => percent(weights[name] ?? 0, 0)),
    ]),
  });
}
