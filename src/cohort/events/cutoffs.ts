// The moment of prediction, on the scale of the events' own times.
import { range } from "../../base/arrays.js";
import { UserError } from "../../base/errors.js";
import type { EventsReading } from "../cohort.js";
import { textAt } from "../columns.js";
import { cellError } from "../read/column-kinds.js";
import { KEY_MISSING, type MissingCodes } from "../read/numbers.js";
import type { ColumnReader } from "../read/read-columns.js";
import { quote } from "../wording.js";
import type { EventLog } from "./log.js";
import type { Cutoffs } from "./summaries.js";
import { type DateStyle, parseTime, TIME_FORMS, type Time, type TimeForm } from "./times.js";

/** From a day's start to its last minute, in hours. */
const DAY_LESS_A_MINUTE = 24 - 1 / 60 - 1e-6;

/** A number beside HH:MM times is in hours. Beside numeric times only a number will do, as their unit is unknown. */
function comparable(cutoff: Time | undefined, form: TimeForm | undefined): cutoff is Time {
  return (
    cutoff !== undefined &&
    (form === undefined || cutoff.form === form || (cutoff.form === "number" && form === "duration"))
  );
}

/** Workbooks and Parquet files mark local times as UTC, and their midnights as days, so those go with either. */
function refuseMixedZones({ name, dateStyles }: EventLog, ofCutoffs: Map<DateStyle, string>): void {
  const all = new Map([...ofCutoffs, ...dateStyles]);
  const [zoned, plain] = [all.get("offset"), all.get("local") ?? (all.has("utc") ? undefined : all.get("day"))];
  if (zoned && plain) {
    throw new UserError(
      `Among the times of ${name} and their cut-off, ${quote(zoned)} has a time zone and ${quote(plain)} has none. Give all of them one, or none.`,
    );
  }
}

/** Gives one cut-off for each row of `cohort`, once that and the log have been read. */
export function planCutoffs(
  until: string | number,
  cohort: ColumnReader,
  missing: MissingCodes,
): (log: EventLog) => Cutoffs {
  const text = String(until).trim();
  const constant = parseTime(text);
  if (!constant) cohort.require([text], `the events' cut-off, which is a column or else ${TIME_FORMS}`);
  const column = constant ? undefined : cohort.want(text, "categorical", KEY_MISSING);
  return (log) => {
    const problem = `is no cut-off for ${log.name}, where each time is a ${log.timeForm ?? "number"}.`;
    const styles = new Map<DateStyle, string>();
    const cutoffs = Array.from(range(cohort.rows), (row) => {
      const cell = column ? (textAt(column(), row) ?? "") : text;
      const cutoff = constant ?? (missing.has(cell) ? undefined : parseTime(cell));
      if (!comparable(cutoff, log.timeForm)) {
        throw column
          ? cellError(cohort.table, text, { row, text: cell }, `${problem} Every case needs one.`)
          : new UserError(`${quote(text)} ${problem}`);
      }
      if (cutoff.style) styles.set(cutoff.style, cell);
      return cutoff;
    });
    refuseMixedZones(log, styles);
    // A date at midnight is usually known only by its day, and may follow a cut-off in the course of that day.
    const ofMidnight = ({ value, style }: Time): number =>
      style && style !== "day" ? value - DAY_LESS_A_MINUTE : value;
    return {
      usual: Float64Array.from(cutoffs, ({ value }) => value),
      ofMidnights: Float64Array.from(cutoffs, ofMidnight),
    };
  };
}

/** Numbers have no unit but their column's name, so a cut-off that is inherited needs the training times' own. */
export function refuseOtherScale({ name, columns, timeForm }: EventLog, { trained, until }: EventsReading): void {
  if (!trained?.timeForm || !timeForm) return;
  const isSameColumn = columns?.time?.toLowerCase() === trained.columns.time?.toLowerCase();
  if (timeForm === trained.timeForm && (timeForm !== "number" || isSameColumn)) return;
  throw new UserError(
    `The cut-off ${quote(String(until))} was set for a ${trained.timeForm} in ${quote(String(trained.columns.time))}, and ${name} has ` +
      `a ${timeForm} in ${quote(String(columns?.time))}. Write its times as in training, or give its view an "until" of its own.`,
  );
}
