import { expect, test } from "vitest";
import * as twoview from "../../../dist/index.js";
import { Random } from "../../../src/base/random.js";
import { pairedViews } from "../../support/matrices.js";

const { raw, expert } = pairedViews(new Random(1), 60, [0.9, 0.2]);

const { fitSccr, fitTopCca, fitDcca, fitJive, fitAjive, fitVcca } = twoview;
test.each(Object.entries({ fitSccr, fitTopCca, fitDcca, fitJive, fitAjive, fitVcca }))(
  "%s refuses options that it would ignore",
  async (_, fit) => {
    await expect(fit(raw, expert, { rnak: 1 })).rejects.toThrow('Unknown option "rnak"');
    for (const options of [0.9, null]) await expect(fit(raw, expert, options)).rejects.toThrow("must be an object");
  },
);

test("a fit is applied only by its own function, and only with its arrays", async () => {
  const [sccr, ols] = [await twoview.fitSccr(raw, expert), await twoview.fitOls(raw, expert)];
  expect(() => twoview.applySccr(ols, raw)).toThrow("Give this one to applyRemoval");
  expect(() => twoview.applyRemoval(sccr, raw)).toThrow("Give this one to applySccr");
  await expect(twoview.applySharedPrivate(Promise.resolve(sccr), raw)).rejects.toThrow("Await the fit");
  expect(() => twoview.applySccr(JSON.parse(JSON.stringify(sccr)), raw)).toThrow("lost its typed arrays");
  expect(twoview.applySccr(structuredClone(sccr), raw)).toEqual(twoview.applySccr(sccr, raw));
});
