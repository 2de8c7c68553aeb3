/** Indented JSON whose innermost lists and objects take one line each, so that intervals and curves stay readable. */
export function formatJson(value: unknown): string {
  // Only line breaks are touched, and JSON has none inside its strings.
  const text = JSON.stringify(value, null, 2).replace(/[[{]\n[^[\]{}]*[\]}]/g, (leaf) => leaf.replace(/\n */g, " "));
  return `${text}\n`;
}
