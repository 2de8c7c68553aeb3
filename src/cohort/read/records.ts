import { LIMITS } from "./limits.js";
import type { CellSink } from "./table.js";

const [TAB, LF, CR, SPACE, QUOTE] = [9, 10, 13, 32, 34];

/**
 * Walks delimited text (RFC 4180) one record at a time. Fields are positions in the text, not strings:
 * making a string of each of 40 million cells, as CSV libraries do, takes most of their time.
 */
export class Records {
  /** Fields in the current record. */
  count = 0;
  /** The line on which the current record starts, from 1. */
  line = 1;
  private nextLine = 1;
  private text = "";
  private position = 0;
  private ended = false;
  /** A field's start, its end, and 1 if it has doubled quotes. */
  private spans = new Int32Array(3 * 64);
  private readonly delimiter: number;

  constructor(delimiter: string) {
    this.delimiter = delimiter.charCodeAt(0);
  }

  /** The length of the text that does not yet make a record. */
  get pending(): number {
    return this.text.length - this.position;
  }

  push(text: string, last: boolean): void {
    // Joining gives a flat string, which is much faster to index than a concatenated one.
    this.text = [this.text.slice(this.position), text, last ? "\n" : ""].join("");
    this.position = 0;
    this.ended = last;
  }

  /** Moves to the next record, if the text has all of it. Fields past the column limit are counted but not kept. */
  next(): boolean {
    const { text, delimiter } = this;
    const length = text.length;
    let at = this.position;
    let count = 0;
    let lines = 1;
    let char: number;
    this.line = this.nextLine;
    do {
      if (at >= length) return false;
      let start = at;
      let end = -1;
      let escaped = 0;
      char = text.charCodeAt(at);
      while (char === SPACE && at + 1 < length) char = text.charCodeAt(++at);
      if (char === QUOTE) {
        end = text.indexOf('"', at + 1);
        for (; end >= 0 && text.charCodeAt(end + 1) === QUOTE; escaped = 1) end = text.indexOf('"', end + 2);
        if (end < 0 || end + 1 >= length) return false;
        for (let i = at; i < end; i++) if (text.charCodeAt(i) === LF) lines++;
        start = at + 1;
        at = end + 1;
        char = text.charCodeAt(at);
      }
      while (char !== delimiter && char !== LF && char !== CR) {
        if (++at >= length) return false;
        // Text after a closing quote shows that the quotes were part of the value.
        if (end >= 0 && char !== SPACE && char !== TAB) [start, end] = [start - 1, -1];
        char = text.charCodeAt(at);
      }
      if (count <= LIMITS.columns) this.keep(count, start, end < 0 ? at : end, escaped);
      count++;
      at++;
    } while (char === delimiter);
    if (char === CR && at >= length && !this.ended) return false;
    this.position = char === CR && text.charCodeAt(at) === LF ? at + 1 : at;
    this.count = count;
    this.nextLine += lines;
    return true;
  }

  private keep(field: number, start: number, end: number, escaped: number): void {
    if (3 * field === this.spans.length) {
      const grown = new Int32Array(2 * this.spans.length);
      grown.set(this.spans);
      this.spans = grown;
    }
    this.spans[3 * field] = start;
    this.spans[3 * field + 1] = end;
    this.spans[3 * field + 2] = escaped;
  }

  field(index: number): string {
    const text = this.text.slice(this.spans[3 * index], this.spans[3 * index + 1]);
    return this.spans[3 * index + 2] ? text.replaceAll('""', '"') : text;
  }

  /** Whether every field from `first` on is blank. */
  isBlank(first = 0): boolean {
    for (let index = first; index < Math.min(this.count, LIMITS.columns); index++)
      if (this.field(index).trim()) return false;
    return true;
  }

  send(index: number, sink: CellSink, row: number): void {
    const { spans } = this;
    if (spans[3 * index + 2]) {
      const text = this.field(index);
      sink.text(text, 0, text.length, row);
    } else if (spans[3 * index] < spans[3 * index + 1])
      sink.text(this.text, spans[3 * index], spans[3 * index + 1], row);
  }
}
