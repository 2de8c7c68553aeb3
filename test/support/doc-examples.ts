import { readdirSync, readFileSync } from "node:fs";

export const PAGES = [
  "README.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

/** A page's code blocks in these languages. */
export function blocksOf(page: string, ...languages: string[]): string[] {
  const blocks = [...readFileSync(page, "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms)];
  return blocks.filter(([, language]) => languages.includes(language)).map(([, , code]) => code);
}
