// A topic's bytes by their age, with its retention drawn on them.

import { h } from "./dom.js";
import { aboutDuration, aboutSize } from "./format.js";

const BARS = 24;

/**
 * @param {[number, number][]} segments The bytes and the age of each.
 * @param {?number} retention In milliseconds; null if none applies.
 * @param {number} [tried] Another retention, which the reader is trying.
 * @returns {HTMLElement}
 */
export function chart(segments, retention, tried) {
  const oldest = segments.reduce((most, [, age]) => Math.max(most, age), 1);
  // A retention far beyond the data would squeeze all of that into one bar.
  const drawn = retention !== null && retention <= 8 * oldest;
  // The retention falls between two bars, so that each lies on one side of it.
  const reach = Math.max(oldest, drawn ? retention * 1.1 : 0) * 1.001;
  const kept = drawn ? Math.floor((retention / reach) * BARS) : 0;
  const step = kept > 0 ? retention / kept : reach / BARS;
  const bars = Array(Math.ceil(reach / step)).fill(0);
  const going = [...bars];
  for (const [bytes, age] of segments) {
    const i = Math.max(Math.floor(age / step), 0);
    bars[i] += bytes;
    if (age > tried) going[i] += bytes;
  }
  const [span, tallest] = [bars.length * step, Math.max(...bars)];

  const bar = (bytes, i) =>
    h(
      retention !== null && i * step >= retention - 0.5 ? "li.past" : "li",
      {
        title: `${aboutSize(bytes)}, ${aboutDuration(i * step)} to ${aboutDuration((i + 1) * step)} old`,
        "data-age": Math.round(i * step),
      },
      sized(
        h("span", going[i] > 0 && sized(h("b.going"), "height", going[i] / bytes)),
        "height",
        bytes === 0 ? 0 : Math.max(bytes / tallest, 0.02),
      ),
    );
  const mark = drawn && h(retention < span / 2 ? "div.limit.young" : "div.limit", h("span", "retention"));
  return h(
    "figure.ages",
    h("small", `The tallest bar is ${aboutSize(tallest)}.`),
    h(
      "div.plot",
      h("ol", { "aria-label": "Data by age, oldest first" }, bars.map(bar).reverse()),
      mark && sized(mark, "right", retention / span),
      tried <= span && sized(h("div.tried"), "right", tried / span),
    ),
    h("div.split.muted", h("span", `${aboutDuration(span)} old`), h("span", "now")),
  );
}

/**
 * The page's policy refuses a style that is set as an attribute.
 * @param {HTMLElement} element
 * @param {string} property
 * @param {number} share From 0 to 1.
 * @returns {HTMLElement}
 */
function sized(element, property, share) {
  element.style[property] = `${(share * 100).toFixed(2)}%`;
  return element;
}
