// The pieces that several pages are made of.

import { h } from "./dom.js";
import { ago, exactly } from "./format.js";
import { topicAddress } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** Where a value may come from, highest layer first. */
export const LAYERS = {
  topic: { name: "Topic", place: "Set on this topic" },
  broker: { name: "Broker", place: "This broker’s dynamic default" },
  cluster: { name: "Cluster", place: "The cluster-wide dynamic default" },
  file: { name: "File", place: "This broker’s server.properties" },
  default: { name: "Built-in", place: "Kafka’s built-in default" },
};

const SEVERITY_TONES = { advice: "info", warning: "warn", error: "bad" };

/**
 * @param {Tone} tone
 * @param {string} text
 * @returns {HTMLElement}
 */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, text);
}

/**
 * @param {string} severity
 * @param {string} [text]
 * @returns {HTMLElement}
 */
export function severityBadge(severity, text = severity) {
  return badge(SEVERITY_TONES[severity], text);
}

/**
 * @param {string} state A topic's.
 * @returns {HTMLElement}
 */
export function stateBadge(state) {
  return state === "ok" ? badge("good", "valid") : badge("bad", state);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child} aside Shown opposite the title.
 * @param {...Child} body
 * @returns {HTMLElement}
 */
export function card(id, title, aside, ...body) {
  return h("section.card", { id }, h("header", h("h2", title), h("span.muted", aside)), body);
}

/**
 * @param {...Child} text
 * @returns {HTMLElement}
 */
export function note(...text) {
  return h("p.note", text);
}

/**
 * @param {string} text The daemon puts code between backticks.
 * @param {string} [selector]
 * @returns {Child}
 */
export function withCode(text, selector = "code") {
  return text.split("`").map((part, i) => (i % 2 === 1 ? h(selector, part) : part));
}

/**
 * @param {string} id
 * @param {HTMLElement[]} items
 * @param {number} most
 * @returns {Child} A list of that many, with the rest folded away.
 */
export function boundedList(id, items, most) {
  return [
    h("ul.rows", items.slice(0, most)),
    items.length > most &&
      h("details", { id }, h("summary", `See all ${items.length}`), h("ul.rows", items.slice(most))),
  ];
}

/**
 * @param {{broker_id: ?number, agent: ?string, reason: string}[]} gaps
 * @param {string} opening
 * @returns {Child} One line for each reason.
 */
export function gapNotes(gaps, opening) {
  const place = ({ broker_id, agent }) =>
    broker_id === null ? (agent ?? "the cluster") : `broker ${broker_id}`;
  return [...new Set(gaps.map(({ reason }) => reason))].map((reason) =>
    h(
      "p.note.warn",
      `${opening} ${gaps
        .filter((gap) => gap.reason === reason)
        .map(place)
        .join(", ")}: ${reason}.`,
    ),
  );
}

/**
 * @param {Tone} tone
 * @param {string} title
 * @param {Child[]} [lines]
 * @param {boolean} [folded] Whether only the title shows until it is opened.
 * @returns {HTMLElement}
 */
export function notice(tone, title, lines = [], folded = false) {
  const heading = h("strong", title);
  const paragraphs = lines.map((line) => h("p", typeof line === "string" ? withCode(line) : line));
  if (folded && lines.length > 0) return h(`details.notice.${tone}`, h("summary", heading), paragraphs);
  return h(`div.notice.${tone}`, heading, paragraphs);
}

/**
 * @param {(string | HTMLElement)[]} headings Text, or whole `th` elements.
 * @param {Child[][]} rows The first cell of each names it.
 * @param {string[]} [ids] What each row is about, so that it stays the same row as others come and go.
 * @returns {HTMLElement}
 */
export function table(headings, rows, ids = []) {
  const heads = headings.map((heading) =>
    typeof heading === "string" ? h("th", { scope: "col" }, heading) : heading,
  );
  // On a narrow screen the rows stack, and each cell shows its own label.
  const cell = (content, i) =>
    i === 0
      ? h("th", { scope: "row" }, content)
      : h("td", { "data-label": heads[i].textContent }, h("div", content));
  return h(
    "table",
    h("thead", h("tr", heads)),
    h(
      "tbody",
      rows.map((row, i) => h("tr", { "data-id": ids[i] }, row.map(cell))),
    ),
  );
}

/**
 * @param {string} topic
 * @returns {HTMLElement}
 */
export function topicLink(topic) {
  return h("a.name", { href: topicAddress(topic) }, topic);
}

/**
 * @param {string} time RFC 3339.
 * @param {string} [text]
 * @returns {HTMLElement}
 */
export function when(time, text = ago(new Date(time))) {
  return h("time", { datetime: time, title: exactly(new Date(time)) }, text);
}

/**
 * @param {object[]} findings
 * @param {boolean} withTopics
 * @returns {HTMLElement}
 */
export function findingList(findings, withTopics) {
  const item = ({ topic, rule, severity, cause, remedy }) =>
    h(
      "li",
      { "data-id": `${topic} ${rule}` },
      h(
        "div.line",
        severityBadge(severity),
        withTopics && topicLink(topic),
        h("code.muted", { title: "The rule" }, rule),
      ),
      h("p", cause, h("span.muted", "; ", withCode(remedy))),
    );
  return h("ul.rows", findings.map(item));
}
