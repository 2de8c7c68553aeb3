// Tasks for the pool's tests. Workers import this file as it stands, so it is JavaScript.
import { threadId } from "node:worker_threads";
import { UserError } from "../../../dist/base/errors.js";
import { Random } from "../../../dist/base/random.js";
import { currentDevice } from "../../../dist/runtime/device.js";
import { loadRuntime } from "../../../dist/runtime/load.js";

export async function draw(scale, { seed, progress }) {
  progress(0.5);
  return scale * new Random(seed).uniform();
}

export async function whichThread() {
  return threadId;
}

export async function whichDevice() {
  return currentDevice();
}

export async function useRuntime() {
  return typeof loadRuntime().InferenceSession;
}

export async function misbehave(how, { check, progress }) {
  if (how === "refuse") throw new UserError("The cohort is too small.");
  if (how === "crash") throw new RangeError("Our own fault.");
  if (how === "exit") process.exit(7);
  if (how === "uncloneable") return () => {};
  progress(0.5);
  for (;;) check();
}

export const kinds = Object.fromEntries(
  [draw, whichThread, whichDevice, useRuntime, misbehave].map((run) => [run.name, { module: import.meta.url, run }]),
);
