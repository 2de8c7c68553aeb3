import { type Cell, MissingCodes, NumberReader, parseNumber } from "../read/numbers.js";
import type { CellSink } from "../read/table.js";

export type TimeForm = "number" | "duration" | "date";

/** How much a date says: only the day, a time of day too, that it is UTC, or another zone. */
export type DateStyle = "day" | "local" | "utc" | "offset";

/** Durations are in hours, and dates in hours since 1970. */
export interface Time {
  form: TimeForm;
  value: number;
  style?: DateStyle;
  /** A date as written has no time of day, or 00:00. */
  isMidnight?: boolean;
}

export const TIME_FORMS = "a number, a duration as HH:MM, or a date as YYYY-MM-DD HH:MM";

const DURATION = /^(-?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
const DATE = /^(\d{4}[-/]\d\d[-/]\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[-+]\d\d:?\d\d)?)?$/;

/** A date without a zone is taken as it stands, so the result does not depend on this machine's zone. */
export function parseTime(text: string, numbers = new NumberReader(), row = 0): Time | undefined {
  const duration = DURATION.exec(text);
  if (duration) {
    const [, sign, hours, minutes, seconds = 0] = duration;
    return {
      form: "duration",
      value: (sign ? -1 : 1) * (Number(hours) + Number(minutes) / 60 + Number(seconds) / 3600),
    };
  }
  const date = DATE.exec(text);
  const value = date
    ? Date.parse(`${date[1].replaceAll("/", "-")}T${date[2] ?? "00:00"}${date[3] ?? "Z"}`) / 3_600_000
    : numbers.read(text, row);
  if (Number.isNaN(value)) return undefined;
  if (!date) return { form: "number", value };
  return { form: "date", value, style: styleOf(date[2], date[3]), isMidnight: !/[1-9]/.test(date[2] ?? "") };
}

function styleOf(clock?: string, zone?: string): DateStyle {
  if (!zone) return clock ? "local" : "day";
  return zone === "Z" ? "utc" : "offset";
}

/** Those of the codes that also mean a missing time. Day −1 and hour 0 are times. */
export function missingTimes({ texts }: MissingCodes): MissingCodes {
  return new MissingCodes([...texts].filter((code) => !(Math.abs(parseNumber(code)) < 99)));
}

/** Builds a column of times. */
export class TimeSink implements CellSink {
  readonly values: Float64Array;
  /** 1 for each date at midnight. */
  readonly midnights: Uint8Array;
  readonly reader = new NumberReader();
  form?: TimeForm;
  /** The first cell that is not a time, or not in the form of those before it. */
  unreadable?: Cell;
  /** An example of each style of date. */
  readonly styles = new Map<DateStyle, string>();
  private last = { text: "", value: Number.NaN, isMidnight: false };

  constructor(
    capacity: number,
    private readonly missing: MissingCodes,
    form?: TimeForm,
  ) {
    this.values = new Float64Array(capacity).fill(Number.NaN);
    this.midnights = new Uint8Array(capacity);
    this.form = form;
  }

  text(source: string, start: number, end: number, row: number): void {
    const text = source.slice(start, end);
    // Events come in runs with one time stamp.
    if (text !== this.last.text) this.last = { text, ...this.parse(text.trim(), row) };
    this.values[row] = this.last.value;
    this.midnights[row] = Number(this.last.isMidnight);
  }

  number(value: number, row: number): void {
    if (!Number.isNaN(value) && !this.missing.numbers.includes(value))
      this.values[row] = this.accept({ form: "number", value }, String(value), row);
  }

  private parse(text: string, row: number): { value: number; isMidnight: boolean } {
    if (this.missing.has(text)) return { value: Number.NaN, isMidnight: false };
    const time = parseTime(text, this.reader, row);
    return { value: this.accept(time, text, row), isMidnight: time?.isMidnight === true };
  }

  private accept(time: Time | undefined, text: string, row: number): number {
    this.form ??= time?.form;
    if (time?.style) this.styles.set(time.style, text);
    if (time && time.form === this.form) return time.value;
    this.unreadable ??= { row, text };
    return Number.NaN;
  }
}
