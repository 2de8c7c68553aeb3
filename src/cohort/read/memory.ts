import { UserError } from "../../base/errors.js";
import type { TableData } from "../spec.js";
import { counted, quote } from "../wording.js";
import { checkLimit } from "./limits.js";
import { type OpenOptions, sendCell, type Table, tidy } from "./table.js";

export function openMemory(data: TableData, { rowLimit }: OpenOptions): Table {
  const name = "The table";
  const columns = Object.entries(data ?? {});
  if (!columns.length || columns.some(([, cells]) => typeof cells !== "object" || typeof cells?.length !== "number")) {
    throw new UserError("A table must be a path, or an object with one array for each column.");
  }
  const [[firstName, { length: rows }]] = columns;
  const uneven = columns.find(([, cells]) => cells.length !== rows);
  if (uneven) {
    throw new UserError(
      `The column ${quote(uneven[0])} has ${counted(uneven[1].length, "value")}, and ${quote(firstName)} has ${rows}.`,
    );
  }
  checkLimit(name, rows, rowLimit, "rows");
  return {
    name,
    header: columns.map(([column]) => tidy(column)),
    capacity: rows,
    warnings: [],
    place: (row) => `row ${row + 1}`,
    async scan(sinks) {
      columns.forEach(([column, cells], index) => {
        const sink = sinks[index];
        for (let row = 0; sink && row < rows; row++) {
          if (!sendCell(sink, cells[row], row))
            throw new UserError(`Row ${row + 1} of ${quote(column)} is not a single value.`);
        }
      });
      return rows;
    },
  };
}
