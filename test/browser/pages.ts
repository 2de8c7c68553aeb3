import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { temporaryFolders } from "../temporary-folder.js";
import { launchChromium } from "./chromium.js";

export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 375, height: 667 };

/** Call once at the top of a test file. Returns a function that shows markup in an offline browser. */
export function pageOpener() {
  const newFolder = temporaryFolders();
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (markup, viewport) => {
    const file = join(newFolder(), "report.html");
    writeFileSync(file, markup);
    const url = pathToFileURL(file).href;
    const page = await browser.newPage({ viewport, offline: true });
    onTestFinished(() => page.close());
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url() !== url && complaints.push(`request: ${request.url()}`));
    await page.goto(url);
    return { page, complaints };
  };
}

export const unfold = (page) =>
  page.$$eval("details", (folded) => {
    for (const details of folded) details.open = true;
  });
