// What the guards hold of the records that Kafka has deleted early, and the commands that bring them back.

import { get, orError } from "./api.js";
import { h } from "./dom.js";
import { aboutDuration, aboutSize } from "./format.js";
import { badge, boundedList, card, gapNotes, note, topicLink, when } from "./parts.js";

const MOST_OPEN = 25;

/** @returns {Promise<object>} */
export async function load() {
  return {};
}

/** @returns {Promise<object>} */
export function measure() {
  return orError(get("v1/cluster/trash"));
}

/**
 * @param {object} entry From /v1/cluster/trash.
 * @returns {HTMLElement}
 */
function item({ topic, id, cause, since, until, bytes, dropped_bytes, brokers, command }) {
  return h(
    "li",
    { "data-id": `${topic} ${id}` },
    h(
      "div.line",
      topicLink(topic),
      badge(cause === "deletion" ? "bad" : "warn", cause),
      h("span.muted", when(since)),
    ),
    h(
      "p",
      bytes > 0 ? `${aboutSize(bytes)} is held` : "Whatever Kafka deletes early will be held",
      ` on broker ${brokers.join(", ")}, `,
      when(until, `for another ${aboutDuration(Math.max(new Date(until) - Date.now(), 0))}`),
      ".",
      dropped_bytes > 0 && h("strong.bad", ` ${aboutSize(dropped_bytes)} was dropped for want of room.`),
    ),
    command && h("p", h("code.command", command)),
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {import("./dom.js").Child}
 */
export function render({ measured: trash }) {
  const heading = h("div.heading", h("h1", "Trash"));
  if (!trash?.entries)
    return [
      heading,
      card(
        "trash",
        "Deleted records",
        "",
        note(trash ? `What is held is not known: ${trash.error}.` : "Asking the guards…"),
      ),
    ];
  const endingFirst = [...trash.entries].sort((a, b) => new Date(a.until) - new Date(b.until));
  const nothing =
    trash.brokers.length === 0
      ? "No guard answered, and only guards keep a trash."
      : `The trash on broker ${trash.brokers.join(", ")} holds nothing.`;
  return [
    heading,
    card(
      "trash",
      "Deleted records",
      endingFirst.length > 1 && "those that end soonest first",
      gapNotes(trash.silent, "What is held is not known for"),
      gapNotes(trash.unprotected, "A cut or a deletion cannot be undone on"),
      endingFirst.length > 0 ? boundedList("all-trash", endingFirst.map(item), MOST_OPEN) : note(nothing),
    ),
  ];
}
