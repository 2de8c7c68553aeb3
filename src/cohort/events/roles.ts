// Which columns of a table of events hold the code, the time and the value.
import { UserError, type Warning } from "../../base/errors.js";
import type { EventColumns, EventsReading } from "../cohort.js";
import { ColumnReader } from "../read/read-columns.js";
import { type Table, tidy } from "../read/table.js";
import { quote, quoted } from "../wording.js";

type Role = keyof EventColumns;

const USUAL_NAMES: Record<Role, string[]> = {
  code: ["code", "parameter", "variable", "itemid", "concept_id", "concept", "event", "item"],
  time: "time hour hours minute minutes day days offset charttime event_time timestamp datetime date".split(" "),
  value: ["valuenum", "numeric_value", "value_as_number", "value", "result"],
};
const ROLES = Object.keys(USUAL_NAMES) as Role[];
/** As a word, in camel case, or as an ending; not as in "validated". */
const LIKE_A_TIME = [
  /(^|[^a-z])(date|time|day|hour|minute)|(date|time|offset|day|hour|minute)s?$/i,
  /Date|Time|Day|Hour|Minute/,
];
const LIKE_A_KEY = /id$|seq|version/i;

function naming(role: Role): string {
  return `In a study file, name it with { events: …, ${role}: … }.`;
}

function findColumn(table: Table, reading: EventsReading, role: Role): string | null {
  const { header, name } = table;
  const given = reading[role];
  if (given === null && (role === "value" || reading.until === undefined)) return null;
  if (given === null) throw new UserError(`The cut-off needs the times of ${name}, so "time" cannot be null.`);
  if (given !== undefined) {
    new ColumnReader(table).require([given], `the events' ${role}`);
    return tidy(given);
  }
  // New cases are read as the training cases were, even where their table offers a more usual name.
  const trained = reading.trained?.columns[role];
  if (role === "value" && trained === null) return null;
  const names = trained ? [trained.toLowerCase(), ...USUAL_NAMES[role]] : USUAL_NAMES[role];
  const [found] = names.flatMap((usual) => header.filter((column) => column.toLowerCase() === usual));
  if (found !== undefined) return found;
  const columns = `Its columns are ${quoted(header, 12)}.`;
  if (trained) {
    throw new UserError(
      `${name} has no column ${quote(trained)}, which held each event's ${role} in training. ${columns}`,
    );
  }
  if (role === "code" || (role === "time" && reading.until !== undefined)) {
    throw new UserError(`${name} has no column ${quote(role)}. ${columns} ${naming(role)}`);
  }
  return null;
}

/** `id` is the table's column of case ids, if it has one. */
export function findColumns(
  table: Table,
  reading: EventsReading,
  id?: string,
): { columns: EventColumns; unread: string[] } {
  const [code, time, value] = ROLES.map((role) => findColumn(table, reading, role));
  const unread = table.header.filter((column) => column && ![id && tidy(id), code, time, value].includes(column));
  // Beside a column of days, one of hours is the time of day, and nearly every event would pass the cut-off.
  const rivals = unread.filter((column) => LIKE_A_TIME.some((pattern) => pattern.test(column)));
  const isGuessed = reading.time === undefined && time !== reading.trained?.columns.time;
  if (reading.until !== undefined && isGuessed && rivals.length > 0) {
    throw new UserError(
      `${table.name} has several columns that look like times: ${quoted([time as string, ...rivals])}. ` +
        `The cut-off needs one that holds the whole time. ${naming("time")}`,
    );
  }
  return { columns: { code, time, value }, unread };
}

/** The tables of one folder must agree, or hours could meet days, and values go missing. */
export function refuseOtherRoles(table: Table, own: EventColumns, first: EventColumns): void {
  const role = ROLES.find((role) => own[role]?.toLowerCase() !== first[role]?.toLowerCase());
  if (!role) return;
  const [here, there] = [own[role], first[role]].map((column) => (column === null ? "no column" : quote(column)));
  throw new UserError(`${table.name} has ${here} for the events' ${role}, and the tables before it have ${there}.`);
}

/** A role without a column, beside a column without a role, may be a name that was not recognised. */
export function unreadWarnings(
  name: string,
  columns: EventColumns,
  unread: string[],
  reading: EventsReading,
): Warning[] {
  const lacking = ROLES.filter((role) => columns[role] === null && reading[role] !== null);
  const suspects = unread.filter((column) => !LIKE_A_KEY.test(column));
  if (lacking.length === 0 || suspects.length === 0) return [];
  const role = lacking[lacking.length - 1];
  const message =
    `No column of ${name} is known to hold the events' ${lacking.join(" or ")}, and these went unread: ${quoted(suspects, 3)}. ` +
    `In a study file, name it with { events: …, ${role}: … }, or write ${role}: null if there is none.`;
  return [{ code: "events-unread-columns", message }];
}
