export type Comparison = Record<string, never>;
