// Temporary changes, and when each is undone.

import { h } from "./dom.js";
import { aboutDuration, grouped, inWords } from "./format.js";
import { badge, boundedList, card, note, topicLink, when } from "./parts.js";

const MOST_OPEN = 4;

/**
 * @param {object} key Of a revert.
 * @param {Map<string, object>} keys
 * @returns {HTMLElement}
 */
function keyLine({ key, temporary, original, due, superseded }, keys) {
  const words = (value) => h("bdi", value === null ? "no override" : inWords(keys.get(key), value));
  const left = new Date(due) - Date.now();
  if (superseded) return h("p.muted", h("code", key), " has changed since, and will not be put back.");
  return h(
    "p",
    [h("code", key), " goes from ", words(temporary), " back to ", words(original), " "],
    when(due, left > 0 ? `in ${aboutDuration(left)}` : "as soon as an agent can"),
    ".",
  );
}

/**
 * @param {import("./live.js").State} state
 * @param {string} [topic] Only that topic's.
 * @returns {HTMLElement | false}
 */
export function revertsCard({ status, keys }, topic) {
  const { next, pending, damaged } = status.reverts;
  const isTrouble = ({ overdue, damage }) => Boolean(overdue || damage);
  const shown = next
    .filter((revert) => !topic || revert.topic === topic)
    .sort((a, b) => isTrouble(b) - isTrouble(a));
  const item = (revert) =>
    h(
      "li",
      h(
        "div.line",
        !topic && topicLink(revert.topic),
        revert.overdue && badge("bad", "overdue"),
        revert.damage && badge("bad", "damaged"),
        revert.author && h("span.muted", "by ", h("bdi.author", revert.author)),
      ),
      revert.damage && h("p", `Nobody will act on its record: ${revert.damage}.`),
      revert.keys.map((key) => keyLine(key, keys)),
      revert.reason && h("p.reason", h("q", h("bdi", revert.reason))),
    );
  const unlisted = pending + damaged - next.length;
  return (
    (shown.length > 0 || unlisted > 0) &&
    card(
      "reverts",
      "Temporary changes",
      "",
      boundedList("all-reverts", shown.map(item), MOST_OPEN),
      unlisted > 0 &&
        note(
          `Those of ${grouped(unlisted)} topics are not shown here; run `,
          h("code", "topicconf reverts"),
          ".",
        ),
    )
  );
}
