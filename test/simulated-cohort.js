import { Random } from "../dist/base/random.js";

/** A small simulated table whose raw view holds a strong hidden factor, a copy of age, a category and a gap. */
export function simulatedCohort(rows, seed) {
  const random = new Random(seed);
  const draw = () => Math.round(random.normal() * 100) / 100;
  const records = Array.from({ length: rows }, (_, row) => {
    const [age, hidden] = [draw(), draw()];
    return {
      case: `c${row}`,
      hospital: ["North", "South", "West"][row % 3],
      died: random.uniform() < 1 / (1 + Math.exp(0.5 - age - 2.5 * hidden)) ? "yes" : "no",
      age,
      score: draw(),
      raw_hidden: hidden,
      raw_age: Math.round(100 * age + 30 * draw()),
      raw_noise: row % 7 === 0 ? null : draw(),
      raw_ward: ["a", "b", "c"][random.integer(3)],
    };
  });
  return Object.fromEntries(Object.keys(records[0]).map((name) => [name, records.map((record) => record[name])]));
}

export function toCsv(columns) {
  const values = Object.values(columns);
  const lines = [Object.keys(columns), ...values[0].map((_, row) => values.map((column) => column[row]))];
  return `${lines.map((line) => line.join(",")).join("\n")}\n`;
}

/** The cheapest audit of that table. */
export const QUICK = { id: "case", label: "died", expert: "age,score", raw: "raw_*", folds: 2, bootstraps: 100 };
