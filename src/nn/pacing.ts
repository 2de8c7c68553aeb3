import { setImmediate } from "node:timers/promises";
import type { FitContext } from "../base/context.js";

const INTERVAL_MS = 50;
let lastTurn = performance.now();

/** Checks for cancellation. Runs never return to the event loop, so now and then this lets signals and timers in. */
export async function pause(context: Pick<FitContext, "check"> | undefined): Promise<void> {
  if (performance.now() - lastTurn > INTERVAL_MS) {
    await setImmediate();
    lastTurn = performance.now();
  }
  context?.check();
}
