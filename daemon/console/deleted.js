// The deleted topics that the agent remembers.

import { h } from "./dom.js";
import { aboutDuration, count } from "./format.js";
import { badge, boundedList, card, note, topicLink, when } from "./parts.js";
import { authorOf } from "./timeline.js";

const MOST_OPEN = 4;
const DELETIONS = {
  requested: ["plain", "deleted on request"],
  vanished: ["bad", "vanished"],
  unknown: ["warn", "cause unknown"],
};

/**
 * @param {object} deleted From /v1/deleted.
 * @returns {HTMLElement | false}
 */
export function deletedCard({ topics, total, kept_for_ms }) {
  const item = ({ topic, time, deletion, author, requester, replaced, command }) =>
    h(
      "li.split",
      { "data-id": topic },
      h(
        "div",
        topicLink(topic),
        h(
          "small",
          when(time),
          (author || requester) && [" ", authorOf({ author, requester })],
          replaced && ", and there again",
        ),
        command && h("code.command", command),
      ),
      badge(...DELETIONS[deletion]),
    );
  return (
    total > 0 &&
    card(
      "deleted",
      "Deleted topics",
      `${count(total, "topic")}, each kept for ${aboutDuration(kept_for_ms)}`,
      boundedList("all-deleted", topics.map(item), MOST_OPEN),
      total > topics.length && note(h("a", { href: "#/history?keeps_less=true" }, "See the rest")),
    )
  );
}
