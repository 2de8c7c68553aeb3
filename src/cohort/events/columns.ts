import type { Column, EventsView, NumericColumn } from "../cohort.js";
import { byFrequency } from "../table/categorical.js";
import { SUMMARIES } from "./summaries.js";

export const PANEL = 256;

export interface PanelCode {
  code: string;
  /** ln((1 + n) / (1 + d)) + 1, where d of the n training rows have the code. */
  idf: number;
  /** Whether a training row has a value for it. */
  valued: boolean;
}

/** The codes that the most of `rows` have. */
export function choosePanel(view: EventsView, rows: Int32Array): PanelCode[] {
  const { codes, starts, entryRows, summaries } = view;
  const weights = new Int32Array(view.rows);
  for (const row of rows) weights[row]++;
  const frequencies = new Int32Array(codes.length);
  const valued = new Uint8Array(codes.length);
  for (let code = 0; code < codes.length; code++) {
    for (let entry = starts[code]; entry < starts[code + 1]; entry++) {
      const weight = weights[entryRows[entry]];
      frequencies[code] += weight;
      if (weight && !Number.isNaN(summaries[SUMMARIES.length * entry])) valued[code] = 1;
    }
  }
  return byFrequency(codes, frequencies)
    .slice(0, view.reading.panel ?? PANEL)
    .map((code) => ({
      code: codes[code],
      idf: Math.log((1 + rows.length) / (1 + frequencies[code])) + 1,
      valued: valued[code] === 1,
    }));
}

/**
 * For each panel code its TF-IDF weight, (1 + ln count) · idf, and the summaries of its values. Rows are not scaled to
 * unit length: a view of a few codes would lose their counts, and a wider one would pass them off as new signal.
 * A column's values are built each time they are asked for, so only one is in memory at once.
 */
export function eventColumns(panel: PanelCode[], view: EventsView): Column[] {
  const { starts, entryRows, counts, summaries } = view;
  const indexOf = new Map(view.codes.map((code, index) => [code, index]));
  const spans = panel.map(({ code }) => {
    const index = indexOf.get(code);
    return index === undefined ? [0, 0] : [starts[index], starts[index + 1]];
  });
  const columns = panel.flatMap(({ code, idf, valued }, index) => {
    const column = (name: string, absent: number, valueAt: (entry: number) => number): NumericColumn => ({
      kind: "numeric",
      name: `${code} ${name}`,
      get values() {
        const values = new Float64Array(view.rows).fill(absent);
        for (let entry = spans[index][0]; entry < spans[index][1]; entry++) values[entryRows[entry]] = valueAt(entry);
        return values;
      },
    });
    return [
      column("tf-idf", 0, (entry) => (1 + Math.log(counts[entry])) * idf),
      ...(valued ? SUMMARIES : []).map((name, offset) =>
        column(name, Number.NaN, (entry) => summaries[SUMMARIES.length * entry + offset]),
      ),
    ];
  });
  return [...columns, ...view.extra];
}

/** All the codes that any of `rows` has, as if the panel had no limit. */
export function codesIn(view: EventsView, rows: Int32Array): PanelCode[] {
  return choosePanel({ ...view, reading: { panel: view.codes.length } }, rows);
}

export function rowsWithoutEvents({ rows, entryRows }: EventsView): number[] {
  const seen = new Uint8Array(rows);
  for (let entry = 0; entry < entryRows.length; entry++) seen[entryRows[entry]] = 1;
  return [...seen.keys()].filter((row) => !seen[row]);
}
