import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { type Content, Html, html } from "../html.js";
import { legend, type Series } from "./series.js";

/** Plots are drawn at the width of a phone and only ever enlarged, so their labels never become tiny. */
const WIDTH = 340;

/**
 * A plot as static SVG. `description` is for readers who cannot see it; without one it counts as decoration.
 * SVG text cannot wrap, so users' names belong in the legend or caption around it.
 */
export function draw(description: string | null, options: Plot.PlotOptions): Html {
  const { document } = parseHTML("<!doctype html><html><body></body></html>");
  const svg = Plot.plot({
    document: document as unknown as Document,
    className: "plot",
    width: WIDTH,
    height: 270,
    marginTop: 12,
    marginRight: 18,
    marginBottom: 42,
    marginLeft: leftMargin(options.y),
    ...options,
  });
  // The page's own style sheet covers every plot.
  svg.querySelector("style")?.remove();
  const drawing = Html.trusted(svg.outerHTML.replace(/(\d\.\d{3})\d+(?=[^<>]*>)/g, "$1"));
  return description === null
    ? html`<div aria-hidden="true">${drawing}</div>`
    : html`<div role="img" aria-label="${description}">${drawing}</div>`;
}

/** Small gains have long tick labels, which would run into the axis title. */
function leftMargin(y: Plot.ScaleOptions | undefined): number {
  const [low, high] = y?.domain ?? [];
  const decimals = y?.tickFormat ? 0 : Math.ceil(-Math.log10(Math.abs(high - low) / 5));
  const characters = decimals + (Math.min(low, high) < 0 ? 3 : 2);
  return 54 + (Number.isFinite(characters) ? 8 * Math.max(0, characters - 5) : 0);
}

/** A linear axis with a centred title. */
export function axis(label: string, domain: [number, number], options: Plot.ScaleOptions = {}): Plot.ScaleOptions {
  return { label, domain, ticks: 5, tickSize: 3, labelAnchor: "center", labelArrow: "none", grid: true, ...options };
}

/** Ticks for an axis of shares. */
export const PERCENT: Plot.ScaleOptions = { tickFormat: (share: number) => `${+(100 * share).toFixed(2)}%` };

export interface Figure {
  title: string;
  drawing: Content;
  series?: Series[];
  caption: Content;
}

export function figure({ title, drawing, series, caption }: Figure): Html {
  return html`<figure><p class="figure-title">${title}</p>${drawing}${series && legend(series)}
<figcaption>${caption}</figcaption></figure>`;
}
