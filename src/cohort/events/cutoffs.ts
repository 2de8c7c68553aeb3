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
import { type DateStyle, parseTime, TIME_FORMS, type Time, type TimeForm } from "./times.js";

const DAY = 24;

/** A number beside HH:MM times is in hours. Beside numeric times only a number will do, as their unit is unknown. */
function comparable(cutoff: Time | undefined, form: TimeForm | undefined): cutoff is Time {
  return (
    cutoff !== undefined &&
    (form === undefined || cutoff.form === form || (cutoff.form === "number" && form === "duration"))
  );
}

/** Workbooks and Parquet files mark local times as UTC, so that style goes with either. */
function refuseMixedDates({ name, dateStyles }: EventLog, ofCutoffs: Map<DateStyle, string>): void {
  const [day, timed] = [dateStyles.get("day"), dateStyles.get("local") ?? dateStyles.get("utc")];
  if (day && timed) {
    throw new UserError(
      `${name} has dates with and without a time of day, such as ${quote(timed)} and ${quote(day)}, so the cut-off ` +
        "cannot place them all. Give each a time; 23:59 is the safe one where it is unknown.",
    );
  }
  const all = new Map([...ofCutoffs, ...dateStyles]);
  const [zoned, plain] = [all.get("offset"), all.get("local") ?? all.get("day")];
  if (zoned && plain) {
    throw new UserError(
      `Among the times of ${name} and their cut-off, ${quote(zoned)} has a time zone and ${quote(plain)} has none. Give all of them one, or none.`,
    );
  }
}

function holdsOnlyDays({ timeForm, batches }: EventLog): boolean {
  return timeForm === "date" && batches.every(({ times = [] }) => times.every((time) => !(Math.abs(time % DAY) > 0)));
}

/** Gives one cut-off for each row of `cohort`, once that and the log have been read. */
export function planCutoffs(
  until: string | number,
  cohort: ColumnReader,
  missing: MissingCodes,
): (log: EventLog) => Float64Array {
  const text = String(until).trim();
  const constant = parseTime(text);
  if (!constant) cohort.require([text], `the events' cut-off, which is a column or else ${TIME_FORMS}`);
  const column = constant ? undefined : cohort.want(text, "categorical", KEY_MISSING);
  return (log) => {
    const problem = `is no cut-off for ${log.name}, where each time is a ${log.timeForm ?? "number"}.`;
    const styles = new Map<DateStyle, string>();
    const cutoffs = Float64Array.from(range(column ? cohort.rows : 1), (row) => {
      const cell = column ? (textAt(column(), row) ?? "") : text;
      const cutoff = column && missing.has(cell) ? undefined : parseTime(cell);
      if (!comparable(cutoff, log.timeForm)) {
        throw column
          ? cellError(cohort.table, text, { row, text: cell }, `${problem} Every case needs one.`)
          : new UserError(`${quote(text)} ${problem}`);
      }
      if (cutoff.style) styles.set(cutoff.style, cell);
      return cutoff.value;
    });
    refuseMixedDates(log, styles);
    // An event known only by its day may follow a cut-off in the course of that day.
    const placed = holdsOnlyDays(log)
      ? cutoffs.map((cutoff) => (cutoff % DAY === 0 ? cutoff : (Math.floor(cutoff / DAY) - 1) * DAY))
      : cutoffs;
    return column ? placed : new Float64Array(cohort.rows).fill(placed[0]);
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
