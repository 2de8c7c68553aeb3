import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** Call once at the top of a test file. Returns a maker of empty folders, all removed after that file's tests. */
export function temporaryFolders(): () => string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "twoview-test-")));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => mkdtempSync(join(root, "case-"));
}
