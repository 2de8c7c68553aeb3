import { distance } from "fastest-levenshtein";

/** The user's text in quotes, cut short and on one line. */
export function quote(text: string): string {
  return `"${(text.length > 80 ? `${text.slice(0, 79)}…` : text).replace(/\p{Cc}/gu, " ")}"`;
}

/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

/** The first few items, and how many more there are. */
export function listed(items: string[], shown = 5): string {
  const more = items.length - shown;
  return items.slice(0, shown).join(", ") + (more > 0 ? ` and ${more.toLocaleString("en-US")} more` : "");
}

export function quoted(names: string[], shown = 5): string {
  return listed(names.map(quote), shown);
}

/** A sentence that offers the nearest of `known`, or else lists some of them. */
export function suggestion(name: string, known: string[], plural: string): string {
  let best: string | undefined;
  let least = Math.max(2, name.length / 3) + 0.5;
  for (const candidate of known) {
    const edits = distance(name.toLowerCase(), candidate.slice(0, 200).toLowerCase());
    if (edits < least && edits < name.length) [best, least] = [candidate, edits];
  }
  if (best !== undefined) return `Did you mean ${quote(best)}?`;
  return known.length ? `The ${plural} are ${quoted(known, 12)}.` : `There are no ${plural}.`;
}
