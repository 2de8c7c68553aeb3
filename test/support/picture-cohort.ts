import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { Random } from "../../src/base/random.js";

export const ROWS = 90;
const labels = Array.from({ length: ROWS }, (_, row) => row % 2);

/** Simulated: the top of a positive case's picture is brighter. Age and the other picture, which row 3 lacks, are noise. */
export async function writePictureCohort(folder: string) {
  const random = new Random(1);
  const lines = ["id,y,part,age,picture,other"];
  for (const [row, label] of labels.entries()) {
    for (const [name, effect] of Object.entries({ picture: 30 * label, other: 0 })) {
      const lift = effect + 12 * random.normal();
      const pixels = Uint8Array.from({ length: 256 }, (_, at) => 80 + random.integer(40) + (at < 128 ? lift : 0));
      await sharp(pixels, { raw: { width: 16, height: 16, channels: 1 } }).toFile(join(folder, `${name}${row}.png`));
    }
    const other = row === 3 ? "" : `other${row}.png`;
    lines.push([row, label, row < 50 ? "train" : "test", random.normal(), `picture${row}.png`, other].join());
  }
  const cohort = join(folder, "cohort.csv");
  writeFileSync(cohort, lines.join("\n"));
  return { cohort, id: "id", label: "y", bootstraps: 100, workers: 1 };
}

export const aurocOf = (run, model) => run.result.evaluations[0].models[model].auroc.estimate;
export const codesOf = (run) => run.result.warnings.map(({ code }) => code);
export const accuracy = ({ probabilities }) => labels.filter((y, row) => probabilities[row][y] > 0.5).length / ROWS;
