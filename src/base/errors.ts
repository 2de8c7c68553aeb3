/** A fault in the user's files or options. The message names the cause and the way forward. */
export class UserError extends Error {
  override readonly name = "UserError";
}

/** Something the reader of a result should know. Codes are stable; messages may be reworded. */
export interface Warning {
  code: string;
  message: string;
  /** The first few cases or patients concerned. Apart from the message, because reports get passed around. */
  ids?: string[];
}

/** Several fits may give the same warning. */
export function distinctWarnings(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
