import type { Pixels } from "../../linalg/features.js";
import type { NumericColumn } from "../cohort.js";
import { floatColumns } from "../columns.js";

/** A pretrained encoder, as far as it decides an embedding. */
export interface EncoderRecord {
  name: string;
  /** SHA-256 of its weights. */
  checksum: string;
  /** Each channel's normalisation. */
  mean: number[];
  std: number[];
  /** Of an ONNX file. */
  output?: string;
}

/** How the models see a view's images. */
export interface Representation {
  /** `null` for the small CNN that trains from scratch. */
  encoder: EncoderRecord | null;
  /** The side of the images, in pixels. */
  size: number;
  /** The most slices of any case. */
  slices: number;
}

/** What was made of every row's images, without labels and without looking at any other row. */
export interface Encoded {
  representation: Representation;
  /** The pretrained embedding, or else a thumbnail for the analyses that need columns. */
  columns: NumericColumn[];
  /** Only without a pretrained encoder. */
  pixels?: Omit<Pixels, "rows">;
}

/** A column for each entry of the rows' vectors, named `name` and a number. A row without a vector is missing. */
export function vectorColumns(name: string, vectors: Array<ArrayLike<number> | undefined>): NumericColumn[] {
  const width = vectors.find((vector) => vector)?.length ?? 0;
  const allocate = floatColumns(width, vectors.length);
  return Array.from({ length: width }, (_, j) => {
    const values = allocate();
    for (let row = 0; row < vectors.length; row++) values[row] = vectors[row]?.[j] ?? Number.NaN;
    return { kind: "numeric", name: `${name} ${j + 1}`, values };
  });
}
