import { describe, expect, test } from "vitest";
import { range } from "../../../src/base/arrays.js";
import { choosePanel, eventColumns } from "../../../src/cohort/events/columns.js";
import { loadCases } from "../../../src/cohort/load-cases.js";
import { fitView } from "../../../src/cohort/transform.js";
import { cells, fill, load, patients, refusal, warning, write, writeFolder } from "./support.js";

const cohort = { ...patients(15), id: fill(15, (row) => String(100 + row)) };
const EVENTS = ["100,2,HR,80", "101,1,HR,70", "100,30,HR,120", "100,1,HR,100", "100,3,NA,", "102,5,K,4", "999,1,Z,1"];
const long = (rows = EVENTS, header = "id,time,code,value") => write(`${header}\n${rows.join("\n")}\n`, "events.csv");
const withEvents = (raw, table = cohort, options = {}) => load(table, { id: "id", ...options, views: { raw } });

/** The columns that the view gives, for its first three cases. */
function firstCases(view) {
  const columns = eventColumns(choosePanel(view, range(view.rows)), view);
  return Object.fromEntries(columns.map((column) => [column.name, cells(column).slice(0, 3)]));
}
const read = async (...options) => firstCases((await withEvents(...options)).views.raw);

test("TF-IDF and the value summaries follow their definitions", async () => {
  const [heart, sodium] = [(1 + Math.log(3)) * (Math.log(16 / 3) + 1), Math.log(16 / 2) + 1];
  expect(await read(`events:${long()}`)).toEqual({
    "HR tf-idf": [expect.closeTo(heart, 12), expect.closeTo(Math.log(16 / 3) + 1, 12), 0],
    "HR mean": [100, 70, null],
    "HR min": [80, 70, null],
    "HR max": [120, 70, null],
    "HR last": [120, 70, null],
    "K tf-idf": [0, 0, expect.closeTo(sodium, 12)],
    ...Object.fromEntries(["mean", "min", "max", "last"].map((name) => [`K ${name}`, [null, null, 4]])),
    "NA tf-idf": [expect.closeTo(sodium, 12), 0, 0],
  });
});

test("cases without events are counted, and a missing cut-off is noted", async () => {
  const loaded = await withEvents(`events:${long()}`);
  expect(warning(loaded, "no-events")).toMatch(/12 cases have no events in the raw view\.$/);
  expect(loaded.warnings.find(({ code }) => code === "no-events").ids[0]).toBe("103");
  expect(warning(loaded, "no-cut-off")).toBeDefined();
  expect(warning(await withEvents({ events: long(), until: 24 }), "no-cut-off")).toBeUndefined();
});

test("the panel is the codes that most training cases have", async () => {
  const { raw } = (await withEvents({ events: long(), panel: 1 })).views;
  expect([range(15), range(15).slice(2)].map((rows) => fitView(raw, rows).panel.map(({ code }) => code))).toEqual([
    ["HR"],
    ["K"],
  ]);
  const many = await withEvents(`events:${long(fill(300, (index) => `${100 + (index % 15)},1,c${index},`))}`);
  expect(fitView(many.views.raw, range(15)).panel).toHaveLength(256);
  expect(warning(many, "panel-limit")).toMatch(/256 commonest of 300 codes.* 6.7% of cases/);
  expect(warning(await withEvents(`events:${long()}`), "panel-limit")).toBeUndefined();
});

test("a code has the same weight in a view of its own as among all codes", async () => {
  const [alone, among] = [await read({ events: long(), codes: "HR" }), await read({ events: long() })];
  expect(alone["HR tf-idf"]).toEqual(among["HR tf-idf"]);
});

test("a column that may hold the values is not passed over in silence", async () => {
  const noted = async (header) => warning(await withEvents(`events:${long(EVENTS, header)}`), "events-unread-columns");
  expect(await noted("id,when,code,amount")).toMatch(/time or value, and these went unread: "when", "amount"/);
  expect(await noted("id,event_time,code,value_as_number")).toBeUndefined();
  expect(await noted("id,seq_num,code,hadm_id")).toBeUndefined();
  const declared = await withEvents({ events: long(EVENTS, "id,when,code,amount"), time: null, value: null });
  expect(warning(declared, "events-unread-columns")).toBeUndefined();
});

test("the tables of a folder must name their columns alike", async () => {
  const folder = writeFolder({ "100.csv": "hours,code\n1,HR", "101.csv": "days,code\n1,HR" });
  expect(await refusal(read(`events:${folder}`))).toMatch(/101.csv has "days" for the events' time.*"hours"/);
});

test("new cases are joined on the column that the training cases were", async () => {
  const view = { events: long(EVENTS, "who,time,code,value"), id: "who" };
  const reversed = { ...cohort, who: cohort.id.toReversed() };
  const apply = async (trainedOn, table) => {
    const transforms = { raw: fitView((await withEvents(view, trainedOn)).views.raw, range(15)) };
    return firstCases((await loadCases({ cohort: table, id: "id", views: { raw: view } }, transforms)).views.raw);
  };
  expect(await refusal(apply(reversed, cohort))).toMatch(/no column "who".*joined on it in training/);
  expect(await apply(cohort, reversed)).toEqual(await read(view));
});

test("the user's own column names, and a folder, give the same view", async () => {
  const expected = await read(`events:${long()}`);
  expect(await read({ events: long(EVENTS, "stay,t,lab,x"), id: "stay", time: "t", code: "lab", value: "x" })).toEqual(
    expected,
  );
  const file = (id) =>
    `Time,Parameter,Value\n0,RecordID,${id}\n${EVENTS.filter((event) => event.startsWith(id))
      .map((event) => event.slice(4))
      .join("\n")}`;
  const folder = writeFolder({
    ...Object.fromEntries(cohort.id.map((id) => [`${id}.txt`, file(id)])),
    "README.md": "x",
    "._100.txt": "\0",
  });
  const loaded = await withEvents(`events:${folder}`);
  expect(firstCases(loaded.views.raw)).toEqual(expected);
  expect(warning(loaded, "reserved-column")).toMatch(/"RecordID"/);
});

test("codes are chosen by name or glob, and the score joins them", async () => {
  const codes = async (options) => (await withEvents({ events: long(), ...options })).views.raw.codes;
  expect(await codes({ codes: "H*,K" })).toEqual(["HR", "K"]);
  expect(await codes({ exclude: ["HR", "Z"] })).toEqual(["NA", "K"]);
  expect(await refusal(codes({ codes: "hr" }))).toMatch(/no code "hr". Did you mean "HR"/);
  const loaded = await load(cohort, { id: "id", score: "age", views: { expert: { events: long(), codes: "K" } } });
  expect(firstCases(loaded.views.expert).age).toEqual(cohort.age.slice(0, 3));
});

test("missing codes, words and near-numbers among the values", async () => {
  expect((await read({ events: long([...EVENTS, "101,9,HR,-1"]), missing: [-1] }))["HR min"]).toEqual([80, 70, null]);
  expect(await read(`events:${long([...EVENTS, "101,1,Culture,positive"])}`)).toHaveProperty([
    "Culture = positive tf-idf",
  ]);
  expect(await refusal(read(`events:${long([...EVENTS, "101,1,K,<0.1"])}`))).toMatch(
    /line 9, column "value": "<0.1" is not a number/,
  );
});

test("a stray word among a code's numbers is refused, and codes that differ in case are noted", async () => {
  expect(await refusal(read(`events:${long([...EVENTS, "101,1,K,high"])}`))).toMatch(/line 9.*"high" is not a number/);
  const loaded = await withEvents(`events:${long([...EVENTS, "101,1,hr,1"])}`);
  expect(warning(loaded, "similar-categories")).toMatch(/"HR" and "hr"/);
  for (const code of ["HR.", "ＨＲ"])
    expect(warning(await withEvents(`events:${long([...EVENTS, `101,1,${code},1`])}`), "similar-categories")).toContain(
      code,
    );
});

describe("the cut-off", () => {
  const retimed = (format, events = EVENTS) =>
    long(events.map((event) => event.replace(/,(\d+),/, (_, hour) => `,${format(Number(hour))},`)));
  const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
  const date = (hour) => new Date(Date.UTC(2020, 0, 1, hour)).toISOString().slice(0, 16).replace("T", " ");
  const early = () => read(`events:${long(EVENTS.toSpliced(2, 1))}`);

  test.each([
    [String, 29.5],
    [String, 5],
    [clock, "29:59"],
    [clock, 24],
    [date, "2020-01-02"],
    [(hour) => `${date(hour)}Z`, "2020-01-02T06:00+01:00"],
    [(hour) => `${date(hour)}Z`, "2020-01-02 05:00"],
    [(hour) => date(hour).slice(0, 10), "2020-01-02 08:00"],
  ])("leaves no trace of later events (%#)", async (format, until) => {
    const without = EVENTS.toSpliced(2, 1);
    expect(await read({ events: retimed(format), until })).toEqual(await read(`events:${retimed(format, without)}`));
  });

  test("may differ between the rows of one patient", async () => {
    const table = { ...cohort, who: fill(15, () => "100"), index: fill(15, (row) => date([1, 2, 48][row % 3])) };
    const events = write(
      `who,time,code,value\n${[
        [1, 100],
        [2, 80],
        [30, 120],
      ]
        .map(([hour, value]) => `100,${date(hour)},HR,${value}\n`)
        .join("")}`,
    );
    expect((await read({ events, id: "who", until: "index" }, table))["HR last"]).toEqual([100, 80, 120]);
  });

  test("drops and counts events without a time", async () => {
    const loaded = await withEvents({ events: long([...EVENTS, "100,,HR,500"]), until: 24 });
    expect(firstCases(loaded.views.raw)).toEqual(await early());
    expect(warning(loaded, "untimed-events")).toMatch(/1 event\./);
  });

  test("also holds for new cases that name only their file", async () => {
    const { raw } = (await withEvents({ events: long(), until: 24 })).views;
    const transforms = { raw: fitView(raw, range(15)) };
    const cases = await loadCases({ cohort, id: "id", views: { raw: `events:${long()}` } }, transforms);
    expect(firstCases(cases.views.raw)).toEqual(await early());
    expect(await refusal(loadCases({ cohort, id: "id", views: { raw: "raw_*" } }, transforms))).toMatch(
      /same kind.*events:PATH/,
    );
  });

  test("keeps its own day where it and the events are both days", async () => {
    const events = retimed((hour) => date(hour).slice(0, 10));
    expect((await read({ events, until: "2020-01-02" }))["HR max"][0]).toBe(120);
  });

  test("takes a missing code for no time", async () => {
    const loaded = await withEvents({ events: long([...EVENTS, "100,-999,HR,500"]), until: 24, missing: [-999] });
    expect(firstCases(loaded.views.raw)).toEqual(await early());
    const table = { ...cohort, end: fill(15, (row) => (row === 2 ? 999 : 24)) };
    expect(await refusal(read({ events: long(), until: "end", missing: [999] }, table))).toMatch(/row 3.*needs one/);
  });

  test("that excludes nothing is noted", async () => {
    const noted = async (until) => warning(await withEvents({ events: long(), until }), "idle-cut-off");
    expect([await noted(1440), await noted(24)]).toEqual([expect.stringContaining("same unit"), undefined]);
  });

  test("does not guess between a day and an hour", async () => {
    const events = long(
      EVENTS.map((event) => `${event},2`),
      "id,hour,code,value,chart_day",
    );
    expect(await refusal(read({ events, until: 24 }))).toMatch(/look like times: "hour", "chart_day"/);
    const camel = long(
      EVENTS.map((event) => `${event},2,1`),
      "id,hour,code,value,ICUDayNumber,validated",
    );
    expect(await refusal(read({ events: camel, until: 24 }))).toMatch(/"hour", "ICUDayNumber"\. /);
    expect(await read({ events, until: 24, time: "hour" })).toEqual(await early());
  });

  test("refuses times with a zone beside one without", async () => {
    const events = retimed((hour) => `${date(hour)}+02:00`);
    expect(await refusal(read({ events, until: "2020-01-02 00:00" }))).toMatch(/"2020-01-02 00:00" has none/);
  });

  test.each([
    ["2020-01-02 00:00:00", 100],
    ["2020-01-02 08:00", 100],
    ["2020-01-02 23:59", 120],
  ])("of %s takes midnight, among other times, as some time that day", async (until, highest) => {
    const stamp = (hour) => new Date(`${date(hour === 30 ? 24 : hour)}Z`);
    const [id, hours, code, value] = [0, 1, 2, 3].map((at) => EVENTS.map((event) => event.split(",")[at]));
    const typed = { id, code, value, time: hours.map((hour) => stamp(Number(hour))) };
    for (const events of [typed, retimed((hour) => date(hour === 30 ? 24 : hour))])
      expect((await read({ events, until }))["HR max"][0]).toBe(highest);
  });

  test("takes midnight as it is written, whatever the zone", async () => {
    const events = long(["100,2020-01-02 00:00+01:00,HR,120", "100,2020-01-02 01:00+01:00,HR,90"]);
    expect((await read({ events, until: "2020-01-02 08:00+01:00" }))["HR mean"][0]).toBe(90);
  });

  test("says so where a time is a small missing code", async () => {
    const loaded = await withEvents({ events: long([...EVENTS, "100,-1,HR,5"]), until: 24, missing: [-1] });
    expect(warning(loaded, "coded-times")).toMatch(/-1 is taken as an event's time/);
  });

  test("keeps day −1, though −1 means a missing value", async () => {
    expect((await read({ events: long([...EVENTS, "100,-1,HR,500"]), until: 0, missing: [-1] }))["HR max"][0]).toBe(
      500,
    );
  });

  test("is not inherited by times in another unit", async () => {
    const { raw } = (await withEvents({ events: long(EVENTS, "id,minute,code,value"), until: 24 })).views;
    const cases = (view) => loadCases({ cohort, id: "id", views: { raw: view } }, { raw: fitView(raw, range(15)) });
    for (const events of [retimed(clock), long(EVENTS, "id,hours,code,value")]) {
      expect(await refusal(cases({ events }))).toMatch(/set for a number in "minute".*"until" of its own/);
      expect(firstCases((await cases({ events, until: 24 })).views.raw)).toEqual(await early());
    }
  });

  test("is refused where it cannot be compared", async () => {
    expect(await refusal(read({ events: retimed(date), until: 24 }))).toMatch(
      /"24" is no cut-off.*each time is a date/,
    );
    expect(await refusal(read({ events: retimed(() => "01/02/2020"), until: 24 }))).toMatch(/line 2.*is not a time/);
    expect(await refusal(read({ events: long(EVENTS, "id,t,code,value"), until: 24 }))).toMatch(/no column "time"/);
    expect(
      await refusal(read({ events: long(), until: "end" }, { ...cohort, end: fill(15, (row) => row || null) })),
    ).toMatch(/row 1, column "end".*Every case needs one/);
  });
});

test("events that match no case are refused with both kinds of id", async () => {
  expect(await refusal(read(`events:${long(["0100,1,HR,1"])}`))).toMatch(
    /Its ids are "0100", and the cohort's are "100"/,
  );
  expect(await refusal(read(`events:${long()}`, cohort, { id: undefined }))).toMatch(/--id/);
});
