// History entries, as a timeline of diffs.

import { h } from "./dom.js";
import { count, inWords } from "./format.js";
import { badge, note, topicLink, when } from "./parts.js";

const EVENT_TONES = { created: "good", changed: "info", deleted: "plain", invalid: "bad" };
const CAUSES = {
  sweep: "unannounced, and found by a sweep",
  resync: "found on reading everything again",
  defaults: "a broker default changed",
};

/**
 * @param {object} entry
 * @returns {import("./dom.js").Child} Who made the change, or else how it came to light.
 */
export function authorOf({ author, cause, event, skipped }) {
  if (author) return ["by ", h("bdi.author", author)];
  return (
    CAUSES[cause] ?? (event === "changed" && (skipped > 0 ? "several writes at once" : "no author recorded"))
  );
}

/**
 * @param {{key: string, old: ?string, new: ?string}} change
 * @param {Map<string, object>} keys
 * @returns {import("./dom.js").Child}
 */
function diffLines(change, keys) {
  const line = (tag, value) =>
    value !== null &&
    h(tag, { title: value }, h("span.key", change.key), " ", h("bdi", inWords(keys.get(change.key), value)));
  return [line("del", change.old), line("ins", change.new)];
}

/**
 * @param {object[]} entries Newest first.
 * @param {Map<string, object>} keys
 * @param {boolean} withTopics
 * @returns {HTMLElement}
 */
export function timeline(entries, keys, withTopics) {
  if (entries.length === 0)
    return note("This agent has seen no changes. Its history begins after its first load.");
  const item = (entry) =>
    h(
      `li.${EVENT_TONES[entry.event]}`,
      h(
        "div.line",
        withTopics && topicLink(entry.topic),
        badge(EVENT_TONES[entry.event], entry.event),
        h("span.muted", authorOf(entry)),
        when(entry.time),
      ),
      entry.reason && h("p.reason", h("q", h("bdi", entry.reason))),
      entry.problem && h("p.bad", entry.problem),
      entry.changes.length > 0 &&
        h(
          "div.diff",
          entry.changes.map((change) => diffLines(change, keys)),
        ),
      entry.skipped > 0 &&
        h("p.muted", `The agent never saw the ${count(entry.skipped, "version")} before this.`),
    );
  return h("ol.timeline", entries.map(item));
}
