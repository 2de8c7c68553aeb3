import { setImmediate } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Holds back Ctrl-C until a short piece of work has ended, then raises it again so that the shell sees it. */
export async function uninterrupted(work: () => Promise<void>): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    await work();
  } finally {
    // A signal is delivered in the event loop's poll phase, which surely lies between two immediates.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}
