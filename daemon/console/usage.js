// What the brokers hold on their disks.

import { h } from "./dom.js";
import { aboutDuration, aboutSize } from "./format.js";
import { boundedList, card, gapNotes, note, table, topicLink } from "./parts.js";

/** The fullest come first. */
const MOST_DISKS = 3;

/**
 * @param {{brokers: object[]}} usage
 * @returns {string}
 */
export function placeOf({ brokers }) {
  const ids = brokers.map(({ broker_id }) => broker_id).filter((id) => id !== null);
  return ids.length === 0 ? "on this host" : `on broker ${ids.join(", ")}`;
}

/**
 * @param {object} [usage] From /v1/cluster/usage or /v1/cluster/logs, or `{error}`.
 * @returns {import("./dom.js").Child} Says why there are no figures; nothing if there are.
 */
export function whyNothing(usage) {
  if (!usage) return note("Measuring…");
  if (usage.error) return note(`Not measured: ${usage.error}.`);
  return usage.brokers.length === 0 && gapNotes(usage.unmeasured, "Not measured on");
}

/**
 * @param {object} [usage] From /v1/cluster/usage.
 * @returns {HTMLElement}
 */
export function largestCard(usage) {
  const nothing = whyNothing(usage);
  if (nothing) return card("largest", "Largest topics", "", nothing);
  const growth = (bytes, window) =>
    bytes === null
      ? "unknown"
      : `${bytes < 0 ? "−" : "+"}${aboutSize(Math.abs(bytes))} in ${aboutDuration(window)}`;
  const row = ({ topic, bytes, oldest_ms, growth_bytes, growth_window_ms }) => [
    topicLink(topic),
    aboutSize(bytes),
    oldest_ms === null ? "–" : aboutDuration(oldest_ms),
    growth(growth_bytes, growth_window_ms),
  ];
  const disks = usage.brokers.flatMap(({ broker_id, directories }) =>
    directories.filter(({ total_bytes }) => total_bytes > 0).map((disk) => ({ ...disk, broker_id })),
  );
  const disk = ({ broker_id, path, free_bytes, total_bytes, trash_bytes }) =>
    h(
      "small",
      broker_id !== null && `Broker ${broker_id}, `,
      h("code", path),
      `: ${aboutSize(free_bytes)} free of ${aboutSize(total_bytes)}`,
      trash_bytes > 0 && `, and ${aboutSize(trash_bytes)} of trash`,
    );
  disks.sort((a, b) => a.free_bytes / a.total_bytes - b.free_bytes / b.total_bytes);
  return card(
    "largest",
    "Largest topics",
    `all replicas, ${placeOf(usage)}`,
    gapNotes(usage.unmeasured, "Not measured on"),
    usage.topics.length > 0
      ? table(["Topic", "Size", "Oldest", "Growth"], usage.topics.map(row))
      : note("No log was found."),
    boundedList(
      "all-disks",
      disks.map((one) => h("li", disk(one))),
      MOST_DISKS,
    ),
  );
}
