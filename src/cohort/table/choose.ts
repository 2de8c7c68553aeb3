import { UserError } from "../../base/errors.js";
import type { Column } from "../cohort.js";
import { selectNames } from "../patterns.js";
import type { ColumnReader } from "../read/read-columns.js";
import type { ViewRequest } from "../view-request.js";
import { listed, quote, quoted } from "../wording.js";

/** What pandas, R and Arrow call a column of row numbers. */
const ROW_INDEX = /^(|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1)$/;

/** Asks a table for the columns that `patterns` select, less those that are not features. */
export function chooseColumns(
  reader: ColumnReader,
  patterns: string | string[],
  request: ViewRequest,
): Array<() => Column> {
  const { role, reserved, warnings } = request;
  const { header } = reader.table;
  const { names, exact, unmatched } = selectNames(patterns, header);
  reader.require(unmatched, `the ${role} view`);
  const joined = reader !== request.cohort;
  const roles = names.filter((name) => reserved.has(name) && !(joined && name === request.id));
  const diagnostics = names.filter((name) => name.startsWith("diagnostics_") && !exact.has(name));
  // Other tables may have real features with that prefix.
  const radiomics = new Set(
    header.some((name) => /^diagnostics_(Versions|Configuration|Image|Mask)/.test(name)) ? diagnostics : [],
  );
  const kept = names.filter(
    (name) => !reserved.has(name) && !radiomics.has(name) && (exact.has(name) || !ROW_INDEX.test(name)),
  );
  const leftOut = listed(roles.map((name) => `${quote(name)} (${reserved.get(name)})`));
  if (roles.length) warnings.push({ code: "reserved-column", message: `Left out of the ${role} view: ${leftOut}.` });
  if (radiomics.size) {
    warnings.push({
      code: "diagnostics-columns",
      message: `PyRadiomics diagnostics are left out of the ${role} view: ${quoted(diagnostics, 3)}.`,
    });
  }
  if (!kept.length && !request.extra.length) {
    throw new UserError(`The ${role} view has no columns.${roles.length ? ` It cannot include ${leftOut}.` : ""}`);
  }
  const categorical = request.categorical(header);
  const kindOf = (name: string): Column["kind"] | "auto" =>
    request.extra.includes(name) ? "numeric" : categorical.has(name) ? "categorical" : "auto";
  return kept.map((name) => reader.want(name, kindOf(name), request.missing));
}
