import { Dictionary, sharedInts } from "../columns.js";
import { type Cell, LARGEST, type MissingCodes, NumberReader } from "./numbers.js";
import { type CellSink, tidy } from "./table.js";

/** Builds a column of categories. */
export class TextSink implements CellSink {
  readonly codes: Int32Array;
  readonly dictionary = new Dictionary();
  /** The code of each cell as it is written, so that a repeated one is not tidied again. */
  private readonly written = new Map<string, number>();

  constructor(
    capacity: number,
    private readonly missing: MissingCodes,
  ) {
    this.codes = sharedInts(capacity).fill(-1);
  }

  text(source: string, start: number, end: number, row: number): void {
    const cell = source.slice(start, end);
    let code = this.written.get(cell);
    if (code === undefined) {
      // A slice keeps all of its source alive, so what is kept must be a copy.
      const copy = ` ${cell}`.slice(1);
      const level = tidy(copy);
      code = this.missing.has(level) ? -1 : this.dictionary.codeOf(level);
      if (this.written.size < 100_000) this.written.set(copy, code);
    }
    this.codes[row] = code;
  }

  number(value: number, row: number): void {
    if (Number.isNaN(value)) return;
    const text = String(value);
    this.text(text, 0, text.length, row);
  }
}

/** Builds a column of numbers, and keeps the cells that are not numbers apart until the column's kind is known. */
export class NumberSink implements CellSink {
  readonly reader = new NumberReader();
  numbers = 0;
  /** A value that is infinite or absurdly large. */
  infinite?: Cell;
  firstWord?: Cell;
  words?: TextSink;

  constructor(
    readonly values: Float64Array,
    private readonly missing: MissingCodes,
  ) {
    values.fill(Number.NaN);
  }

  text(source: string, start: number, end: number, row: number): void {
    const value = this.reader.readFast(source, start, end);
    if (Number.isNaN(value)) this.otherText(source.slice(start, end).trim(), row);
    else this.number(value, row);
  }

  private otherText(text: string, row: number): void {
    if (this.missing.texts.has(text)) return;
    let value = this.reader.read(text, row);
    if (Number.isNaN(value) && /^(true|false)$/i.test(text)) value = Number(text.length === 4);
    if (Number.isNaN(value)) {
      if (/^[-+]?(inf|infinity|∞)$/i.test(text)) this.infinite ??= { row, text };
      this.firstWord ??= { row, text };
      this.words ??= new TextSink(this.values.length, this.missing);
      this.words.text(text, 0, text.length, row);
    } else this.number(value, row);
  }

  number(value: number, row: number): void {
    if (Number.isNaN(value) || (this.missing.numbers.length > 0 && this.missing.numbers.includes(value))) return;
    if (Math.abs(value) > LARGEST) {
      if (this.missing.has(value > 0 ? "Inf" : "-Inf") || this.missing.has(value > 0 ? "inf" : "-inf")) return;
      this.infinite ??= { row, text: String(value) };
    }
    this.values[row] = value;
    this.numbers++;
  }
}
