// History entries, as a timeline of diffs.

import { h } from "./dom.js";
import { aboutSize, count, inWords } from "./format.js";
import { badge, note, topicLink, when } from "./parts.js";

const EVENT_TONES = { created: "good", changed: "info", deleted: "plain", invalid: "bad" };
const SUBJECTS = {
  gap: ["warn", "gap"],
  "cluster-defaults": ["info", "cluster defaults"],
  "broker-defaults": ["info", "broker defaults"],
  "server-properties": ["info", "server.properties"],
  policy: ["info", "policy"],
  assignment: ["bad", "assignment"],
};
const DELETIONS = { vanished: "with no deletion marker", requested: "on request, with no author recorded" };
const CAUSES = {
  sweep: "unannounced, and found by a sweep",
  resync: "found on reading everything again",
  defaults: "a broker default changed",
};

/**
 * @param {object} entry
 * @returns {import("./dom.js").Child} Who made the change, or else how it came to light.
 */
export function authorOf({ author, requester, cause, event, skipped, subject, deletion, broker_id }) {
  if (author) return ["by ", h("bdi.author", author)];
  if (requester?.principal) {
    const title = `from ${requester.address}, with client ${requester.client_id ?? "(unnamed)"}`;
    return ["by ", h("bdi.author", { title }, requester.principal), `, says broker ${requester.broker_id}`];
  }
  if (requester) return `by a client of broker ${requester.broker_id}`;
  if (subject !== "topic") return broker_id !== undefined && `of broker ${broker_id}`;
  if (Object.hasOwn(DELETIONS, deletion)) return DELETIONS[deletion];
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
  const words = (value) => value !== null && inWords(keys.get(change.key), value);
  // Two values that round to the same words are shown exactly.
  const shown = words(change.old) === words(change.new) ? (value) => value : words;
  const line = (tag, value) =>
    value !== null && h(tag, { title: value }, h("span.key", change.key), " ", h("bdi", shown(value)));
  return [line("del", change.old), line("ins", change.new)];
}

/**
 * @param {object} cut Of an entry that keeps less.
 * @param {Map<string, object>} keys
 * @returns {HTMLElement} Its effective values, which the overrides alone may not show.
 */
function cutLine({ before, after, topics, shares, assumed }, keys) {
  const words = (key, value) => inWords(keys.get(key), value);
  const steps = Object.keys(before).map(
    (key) => `${key} from ${words(key, before[key])} to ${words(key, after[key])}`,
  );
  const sizes = shares.map(({ broker_id, bytes }) => `${aboutSize(bytes)} on broker ${broker_id}`);
  return h(
    "p.bad",
    [
      ...steps,
      assumed && "if the brokers’ defaults are Kafka’s own",
      topics > 1 && `for ${count(topics, "topic")}`,
      ...sizes,
    ]
      .filter(Boolean)
      .join("; "),
  );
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
  const look = (entry) =>
    entry.cut
      ? [
          "bad",
          entry.event === "deleted"
            ? "deleted"
            : `${entry.topic ? "" : `${SUBJECTS[entry.subject][1]}: `}cut`,
        ]
      : (SUBJECTS[entry.subject] ?? [EVENT_TONES[entry.event], entry.event]);
  const item = (entry) =>
    h(
      `li.${look(entry)[0]}`,
      { "data-id": entry.id },
      h(
        "div.line",
        withTopics && entry.topic && topicLink(entry.topic),
        badge(...look(entry)),
        h("span.muted", authorOf(entry)),
        when(entry.time),
      ),
      entry.reason && h("p.reason", h("q", h("bdi", entry.reason))),
      entry.problem && h(`p.${look(entry)[0]}`, entry.problem),
      entry.cut && cutLine(entry.cut, keys),
      entry.changes.length > 0 &&
        h(
          entry.cut ? "div.diff.cut" : "div.diff",
          entry.changes.map((change) => diffLines(change, keys)),
        ),
      entry.shadowed && h("p.muted", `On this broker, a higher layer hides ${entry.shadowed.join(", ")}.`),
      entry.skipped > 0 &&
        entry.subject !== "gap" &&
        h("p.muted", `The agent never saw the ${count(entry.skipped, "version")} before this.`),
    );
  return h("ol.timeline", entries.map(item));
}
