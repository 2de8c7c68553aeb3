import type { ColumnSet, EventsView, NumericColumn, View } from "../cohort.js";
import type { Rows } from "../view-kind.js";
import { eventsKind } from "./kind.js";
import { entryWriter, SUMMARIES } from "./summaries.js";

const WIDTH = SUMMARIES.length;

/** For each code its count, under the code's own name, and then the summaries of its values. Built on demand. */
export function codeColumns({ codes, rows, starts, entryRows, counts, summaries }: EventsView): ColumnSet[] {
  return codes.map((code, index) => {
    const [first, end] = [starts[index], starts[index + 1]];
    const column = (name: string, absent: number, valueAt: (entry: number) => number): NumericColumn => ({
      kind: "numeric",
      name,
      get values() {
        const values = new Float64Array(rows).fill(absent);
        for (let entry = first; entry < end; entry++) values[entryRows[entry]] = valueAt(entry);
        return values;
      },
    });
    const valued = summaries.subarray(WIDTH * first, WIDTH * end).some((value) => !Number.isNaN(value));
    const values = (valued ? SUMMARIES : []).map((summary, offset) =>
      column(`${code} ${summary}`, Number.NaN, (entry) => summaries[WIDTH * entry + offset]),
    );
    return { name: code, columns: [column(code, 0, (entry) => counts[entry]), ...values] };
  });
}

export function withoutCodes(view: EventsView, dropped: Set<string>): EventsView {
  const { codes, starts, entryRows, counts, summaries } = view;
  const kept = [...codes.keys()].filter((code) => !dropped.has(codes[code]));
  const { entries, add } = entryWriter(
    kept.map((code) => codes[code]),
    Int32Array.from(kept, (code) => starts[code + 1] - starts[code]),
  );
  for (const [index, code] of kept.entries()) {
    for (let entry = starts[code]; entry < starts[code + 1]; entry++) {
      const target = add(index, entryRows[entry]);
      entries.counts[target] = counts[entry];
      entries.summaries.set(summaries.subarray(WIDTH * entry, WIDTH * (entry + 1)), WIDTH * target);
    }
  }
  return { ...view, ...entries };
}

/** Takes from the files' views of one role the codes that were read beside them, as columns of the stacked rows. */
export function takeApart(parts: Array<Rows<View>>): ColumnSet[] {
  const taken = parts.flatMap(({ of, rows }) => {
    if (of.kind !== "events") return [];
    const { apart = { ...of, codes: [], extra: [] } } = of;
    delete of.apart;
    return [{ of: apart, rows }];
  });
  return taken[0]?.of.codes.length ? codeColumns(eventsKind.stack(taken)) : [];
}
