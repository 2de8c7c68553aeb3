/** The whole picture, the mask itself, what is inside the mask, or the ring around it. */
export type Region = "image" | "mask" | "lesion" | "rim";

/** The values that become black and white, or "auto" for each file's own. */
export type Window = [number, number] | "auto";

/** How the files of a case become slices. A model keeps these, so that new cases are read the same way. */
export interface ImageSettings {
  region: Region;
  /** The most slices that a volume gives. */
  slices: number;
  /** The mask values that count as lesion. Without it, a mask must have only one. */
  label?: number[] | "any";
  /** A mask without the lesion is no fault, but says that its image has none. Only segmentation can use that. */
  mayBeEmpty?: boolean;
  /** The rim's width. By default 5 mm where spacing is known, and otherwise a share of the lesion's diameter. */
  width?: { amount: number; unit: "mm" | "px" };
  window?: Window;
  /** With the window "auto": whether most of the study's files were 8-bit pictures, which are not rescaled. */
  asStored?: boolean;
}

export interface CaseFiles {
  /** Absolute paths of a file, or of a folder that holds a DICOM series. */
  image?: string;
  mask?: string;
}

export interface ImageCase extends CaseFiles {
  /** SHA-256 of the files' contents. */
  hash: string;
  /** Of its picture's decoded values, which saving it again leaves alone. */
  pixelPrint?: string;
  /** How many slices `readSlices` gives: 1 for a photograph, and 0 for a case whose cell is empty. */
  slices: number;
}

/** All that reading needs of an image view. It holds no pixels. */
export interface ImageSet {
  settings: ImageSettings;
  /** 3 if any picture of the study's main file has colour. */
  channels: 1 | 3;
  /** One for each row. */
  cases: ImageCase[];
}
