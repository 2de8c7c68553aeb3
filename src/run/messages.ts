/** What the pool asks of a worker. `null` tells it to leave. */
export type Request = { module: string; name: string; input: unknown; seed: number } | null;

/** A worker sends any number of progress reports, then one output or one failure. */
export type Reply =
  | { kind: "progress"; done: number }
  | { kind: "output"; output: unknown }
  // Cloning keeps an error's message and stack but not its class.
  | { kind: "failure"; error: Error; isUserError: boolean };
