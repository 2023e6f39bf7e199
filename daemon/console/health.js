// Says on every page whether what it shows can be believed.

import { byId, h, show } from "./dom.js";
import { exactly } from "./format.js";
import { badge, notice, topicLink } from "./parts.js";
import { topicsAddress } from "./route.js";

const MOST_DAMAGE_SHOWN = 3;
const NARROW = matchMedia("(max-width: 680px)");

/**
 * @param {import("./live.js").State} state
 * @returns {{tone: import("./parts.js").Tone, label: string, title?: string, lines?: string[]}}
 */
function assess({ link, status, heard, roster }) {
  if (link === "connecting") return { tone: "plain", label: "Connecting" };
  if (link === "locked") return { tone: "plain", label: "Locked" };
  if (link === "gone") {
    const age = heard ? `What you see is from ${exactly(heard)}. ` : "";
    return {
      tone: "bad",
      label: "Unreachable",
      title: "The agent does not answer.",
      lines: [`${age}This page keeps trying.`],
    };
  }
  if (status.migration === "dual-write" && status.in_sync)
    return {
      tone: "warn",
      label: "Migrating",
      title: "This is ZooKeeper’s copy of what KRaft holds.",
      lines: status.problems,
    };
  // The session outlasts a short silence, but the roster's card has just found that there is one.
  if (status.in_sync && roster?.error?.includes("did not answer"))
    return {
      tone: "warn",
      label: "No answer",
      title: "ZooKeeper does not answer, so these values may be out of date.",
    };
  if (status.in_sync) return { tone: "good", label: "In sync" };
  if (!status.loaded)
    return {
      tone: "warn",
      label: "Loading",
      title: "The agent has not loaded the topics yet.",
      lines: status.problems,
    };
  return {
    tone: "warn",
    label: "Stale",
    title: `The agent has been out of sync with ZooKeeper since ${exactly(new Date(status.stale_since))}.`,
    lines: ["These are its last good values, and may be out of date.", ...status.problems],
  };
}

/**
 * @param {object[]} damage
 * @returns {HTMLElement | false}
 */
function damageNotice(damage) {
  const critical = damage.filter(({ level }) => level === "critical");
  const title = "Critical: a damaged config can harm Kafka’s brokers.";
  const links = critical
    .slice(0, MOST_DAMAGE_SHOWN)
    .map(({ subject }, i) => [i > 0 && ", ", topicLink(subject)]);
  const more = critical.length > links.length && [
    " and ",
    h("a", { href: topicsAddress({ filter: "invalid" }) }, "more"),
  ];
  return (
    critical.length > 0 &&
    notice(
      "bad",
      title,
      [["Each topic’s page has the command that mends it: ", links, more, "."]],
      NARROW.matches,
    )
  );
}

/** @param {import("./live.js").State} state */
export function draw(state) {
  const { tone, label, title, lines } = assess(state);
  document.body.dataset.link = state.link;
  show(byId("agent"), state.status?.id && `agent ${state.status.id}`);
  show(byId("health"), badge(tone, label));
  show(byId("banner"), [
    title && notice(tone, title, lines, NARROW.matches),
    damageNotice(state.status?.damage ?? []),
  ]);
  // Or it would cover what the keyboard moves to.
  document.documentElement.style.scrollPaddingTop = `${byId("banner").offsetHeight + 8}px`;
}
