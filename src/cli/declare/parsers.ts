import { InvalidArgumentError } from "commander";

export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const value = number(text);
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

/** Left to itself, a second flag would silently cancel the first. */
export function once(text: string, earlier: string | undefined): string {
  if (earlier === undefined) return text;
  throw new InvalidArgumentError(`The flag was already given as '${earlier}'; give it once.`);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function joined(text: string, earlier: string | undefined): string {
  return earlier === undefined ? text : `${earlier},${text}`;
}
