/** Runs in the page. Lists text that is cut off, out of its cell, on top of other text, or too small to read. */
export function layoutFaults(): string[] {
  const SLACK = 1;
  const SMALLEST_TYPE = 11;
  const faults: string[] = [];
  const { clientWidth, scrollWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push(`overflow: the page is ${scrollWidth} px wide`);

  const lines: Array<{ box: DOMRect; text: string; node: Node }> = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const text = node.textContent.trim().slice(0, 40);
    const element = node.parentElement;
    if (!text || !element.checkVisibility()) continue;
    const svg = element.closest("svg");
    const size = Number.parseFloat(getComputedStyle(element).fontSize) * (svg?.getScreenCTM().a ?? 1);
    if (size < SMALLEST_TYPE) faults.push(`tiny: ${text}`);

    const range = document.createRange();
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter(({ width }) => width > 0);
    lines.push(...boxes.map((box) => ({ box, text, node })));
    for (let frame = element; frame; frame = frame.parentElement) {
      if (!frame.matches("svg, td, th, body") && getComputedStyle(frame).overflow === "visible") continue;
      const { left, right, top, bottom } = frame.getBoundingClientRect();
      const beyond = (box: DOMRect) => Math.max(left - box.left, box.right - right, top - box.top, box.bottom - bottom);
      if (boxes.some((box) => beyond(box) > SLACK)) faults.push(`clipped: ${text}`);
    }
  }

  lines.sort((a, b) => a.box.top - b.box.top);
  lines.forEach((upper, i) => {
    for (let j = i + 1; j < lines.length && lines[j].box.top < upper.box.bottom; j++) {
      const { box, text, node } = lines[j];
      const across = Math.min(upper.box.right, box.right) - Math.max(upper.box.left, box.left);
      // A line's box is taller than its letters, so neighbouring lines may share a little of it.
      const down = (upper.box.bottom - box.top) / Math.min(upper.box.height, box.height);
      if (node !== upper.node && across > SLACK && down > 0.25) faults.push(`overlap: ${upper.text} | ${text}`);
    }
  });
  return faults;
}
