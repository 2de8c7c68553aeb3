import type { Checkpoint } from "./resumable.js";

/** What every long fit is given. */
export interface FitContext {
  seed: number;
  /** Throws once the run is cancelled. Fits call it several times a second. */
  check(): void;
  /** Only in a run that can be resumed. Fits of one task that give the same name are told apart by their order. */
  checkpoint?(name: string): Checkpoint;
}

/** The options of every long public call. */
export interface Controls {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** How far a long call has come. */
export interface Progress {
  stage: string;
  /** Finished share of this stage, from 0 to 1. */
  done: number;
}

/** A value that can be saved and sent to a worker: JSON, plus typed arrays at any depth. */
export interface Step {
  type: string;
  version: number;
}
