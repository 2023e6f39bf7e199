// The deleted topics that the agent remembers.

import { h } from "./dom.js";
import { aboutDuration, count } from "./format.js";
import { badge, card, note, topicLink, when } from "./parts.js";
import { authorOf } from "./timeline.js";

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
  const item = ({ topic, time, deletion, author, requester, replaced }) =>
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
      ),
      badge(...DELETIONS[deletion]),
    );
  return (
    total > 0 &&
    card(
      "deleted",
      "Deleted topics",
      `${count(total, "topic")}, each kept for ${aboutDuration(kept_for_ms)}`,
      h("ul.rows", topics.map(item)),
      note("To bring one back, run ", h("code", "topicconf restore --topic NAME"), "."),
    )
  );
}
