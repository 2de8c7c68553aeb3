import { expect, test } from "vitest";
import { cappedAudit, OVERSIZED } from "../support/oversized.js";
import { start } from "../support/started.js";
import { temporaryFolders } from "../temporary-folder.js";

const newFolder = temporaryFolders();

test.each(OVERSIZED)("$name is refused within 1 GB of memory", async (input) => {
  const cwd = newFolder();
  const { status, stderr } = await start(await cappedAudit(input, cwd), { cwd });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(`the limit is ${input.limit}`) });
});

test("the cap is real", async () => {
  const [prlimit, cap, node] = await cappedAudit(OVERSIZED[2], newFolder());
  const allocate = async (bytes) => (await start([prlimit, cap, node, "-e", `Buffer.alloc(${bytes})`], {})).status;
  expect([await allocate(5e8), await allocate(1e9)]).toEqual([0, 1]);
});
