import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { answerOf } from "../../src/report/answer.js";
import { renderReport } from "../../src/report/render.js";
import { explainedResult } from "../unit/explain/results.js";
import { fuseResult, renamed, withSuspect } from "../unit/report/fuse-results.js";
import { auditResult, HOSTILE, resultNamed, site, siteWithoutEvents, withSites } from "../unit/report/results.js";
import { layoutFaults } from "./layout.js";
import { DESKTOP, PHONE, pageOpener, unfold } from "./pages.js";

/** A4 less the report's margins, in CSS pixels. */
const PAPER = { width: 680, height: 1000 };

const RESULTS = {
  "a plain audit": auditResult(),
  "three classes": auditResult("sufficient", ["mild", "moderate", "severe"]),
  "external sites": withSites(
    auditResult(),
    site("St Mary’s", -0.2, -0.05),
    site("North", 0.03, 0.12),
    siteWithoutEvents("South"),
  ),
  "hostile names": resultNamed(HOSTILE),
  "very long names": resultNamed("Unbroken_Name_".repeat(40)),
  "an explanation with hostile names": explainedResult(HOSTILE),
  "an explanation with very long names": explainedResult("Unbroken_Name_".repeat(40), ["a", "b", "c"]),
  "a fusion": fuseResult(),
  "a fusion with a shortcut and hostile names": renamed(withSuspect(fuseResult()), HOSTILE),
  "a fusion with very long names": renamed(fuseResult(), "Unbroken_Name_".repeat(40)),
};

const open = pageOpener();

const bottomOf = (page, selector) => page.$eval(selector, (element) => element.getBoundingClientRect().bottom);

describe.each(Object.entries(RESULTS))("%s", (_, result) => {
  const markup = renderReport(result);

  test.each([DESKTOP, PHONE])("reads cleanly at $width px, with the answer on the first screen", async (viewport) => {
    const { page, complaints } = await open(markup, viewport);
    expect(await page.textContent("h1")).toBe(answerOf(result).headline);
    for (const selector of viewport === DESKTOP ? ["h1", ".chips", "#gain"] : ["h1", ".chips"]) {
      expect(await bottomOf(page, selector)).toBeLessThan(viewport.height);
    }
    await unfold(page);
    expect(await page.evaluate(layoutFaults)).toEqual([]);
    expect(await page.locator("script, img").count()).toBe(0);
    expect(complaints).toEqual([]);
  });

  test("prints on A4 with its text", async () => {
    const { page } = await open(markup, PAPER);
    const pdf = await page.pdf({ preferCSSPageSize: true });
    const squeezed = (text) => text.normalize("NFKC").replace(/\s/g, "");
    const pages = execFileSync("pdftotext", ["-raw", "-", "-"], { input: pdf, encoding: "utf8" }).split("\f");
    expect(squeezed(pages[0])).toContain(squeezed(answerOf(result).headline));
    const printed = squeezed(pages.join(""));
    for (const title of [...(await page.locator("h2").allTextContents()), "Predicted risk"]) {
      expect(printed).toContain(squeezed(title));
    }
    await page.emulateMedia({ media: "print" });
    expect((await page.evaluate(layoutFaults)).filter((fault) => !fault.startsWith("tiny"))).toEqual([]);
  });
});

describe("the checks can fail", () => {
  const spoilt = (addition) => renderReport(auditResult()).replace("</main>", `${addition}</main>`);

  test.each([
    ["overflow", "<style>h1 { white-space: nowrap }</style>"],
    ["clipped", "<style>h1 { height: 1em; overflow: hidden }</style>"],
    ["clipped", '<svg width="40" height="30"><text y="20">a label that is too long</text></svg>'],
    ["overlap", '<svg width="99" height="30"><text y="20">one</text><text x="9" y="22">two</text></svg>'],
    ["tiny", "<style>.plot { max-width: 200px }</style>"],
  ])("%s: %s", async (fault, addition) => {
    const { page } = await open(spoilt(addition), PHONE);
    expect(await page.evaluate(layoutFaults)).toContainEqual(expect.stringMatching(`^${fault}`));
  });

  test("the page's policy stops a script, and the console says so", async () => {
    const { page, complaints } = await open(spoilt('<script>document.title = "ran"</script>'), PHONE);
    expect(await page.title()).not.toBe("ran");
    expect(complaints.join()).toContain("Content Security Policy");
  });
});
