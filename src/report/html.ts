/** Markup that is safe to put in a page. Everything else is escaped on the way in. */
export class Html {
  private constructor(private readonly markup: string) {}

  /** For markup that twoview wrote itself, such as the style sheet or a serialised plot. Never for users' text. */
  static trusted(markup: string): Html {
    return new Html(markup);
  }

  toString(): string {
    return this.markup;
  }
}

/** What a template can hold. `null`, `undefined` and `false` leave nothing, so that parts can be conditional. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.toString();
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === null || content === undefined || content === false) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values stay text, both between tags and inside quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return Html.trusted(parts.map((part, i) => part + markupOf(values[i])).join(""));
}
