/** Runs `fit` again and again, stopping it after each save, so that every saved state is resumed from. */
export async function inPieces(fit) {
  const [saved, stop] = [new Map(), new Error("stop")];
  for (let stops = 0; stops < 100; stops++) {
    let fits = 0;
    const checkpoint = (name) => {
      const key = `${name}/${fits++}`;
      const save = (state) => {
        saved.set(key, structuredClone(state));
        throw stop;
      };
      return { load: () => structuredClone(saved.get(key)), isDue: () => true, save };
    };
    try {
      return { outcome: await fit({ seed: 5, check() {}, checkpoint }), stops };
    } catch (error) {
      if (error !== stop) throw error;
    }
  }
  throw new Error("The fit makes no progress.");
}
