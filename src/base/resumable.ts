/** Something with state that an interrupted fit must get back. */
export interface Resumable<State = unknown> {
  /** A value that survives structured cloning. It is written out at once, so it need not be a copy. */
  save(): State;
  restore(saved: State): void;
}

/** Where one fit keeps its state between runs. */
export interface Checkpoint {
  /** What an earlier run last saved, if anything. */
  load(): unknown;
  /** Whether enough work has been done since the last save to be worth another. */
  isDue(): boolean;
  save(state: unknown): void;
}

export function together(parts: Array<Resumable | undefined>): Resumable<unknown[]> {
  return {
    save: () => parts.map((part) => part?.save()),
    restore(saved) {
      for (const [index, part] of parts.entries()) part?.restore(saved[index]);
    },
  };
}

export function resumableMap<Key, Value>(map: Map<Key, Value>): Resumable<Map<Key, Value>> {
  return {
    save: () => map,
    restore(saved) {
      map.clear();
      for (const [key, value] of saved) map.set(key, value);
    },
  };
}
