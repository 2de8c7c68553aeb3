export type ShownCases = Record<string, never>;
