// The first page: is anything wrong, and what has changed?

import { agentsCard } from "./agents.js";
import { get, orError } from "./api.js";
import { attentionCard } from "./attention.js";
import { deletedCard } from "./deleted.js";
import { h } from "./dom.js";
import { count, grouped } from "./format.js";
import { card, findingList, note, notice, severityBadge, stateBadge, topicLink } from "./parts.js";
import { revertsCard } from "./reverts.js";
import { topicsAddress } from "./route.js";
import { timeline } from "./timeline.js";
import { largestCard } from "./usage.js";

const MOST_LISTED = 6;
const MOST_DELETED = 100;
const ALARMING_VANISHED = 3;
const POLICY_STATES = {
  unknown: "not read yet",
  builtin: "built-in policy",
  stored: "the cluster’s policy",
  unreadable: "the stored policy is unreadable",
};

/** @returns {Promise<object>} */
export async function load() {
  const [changes, deleted] = await Promise.all([
    get("v1/history", { limit: MOST_LISTED, everything: "true" }),
    get("v1/deleted", { limit: MOST_DELETED, gravest_first: "true" }),
  ]);
  return { ...changes, deleted };
}

/** @returns {Promise<object>} */
export async function measure() {
  const [losses, usage] = await Promise.all([
    orError(get("v1/cluster/losses")),
    orError(get("v1/cluster/usage", { top: MOST_LISTED })),
  ]);
  return { losses, usage };
}

/**
 * @param {{label: string, figure: string, detail: string, tone?: string, href?: string}} tile
 * @returns {HTMLElement}
 */
function tile({ label, figure, detail, tone, href }) {
  return h(
    href ? "a.card.tile" : "div.card.tile",
    { href },
    h("span.label", label),
    h(tone ? `strong.${tone}` : "strong", figure),
    h("small", detail),
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {HTMLElement}
 */
function tiles({ status, roster }) {
  const invalid = Object.keys(status.invalid_topics).length;
  const expected = roster?.agents?.filter(({ state }) => state !== "stopped");
  const caughtUp = expected?.filter(({ state, lag }) => state === "live" && lag === 0);
  const isJudged = ["builtin", "stored"].includes(status.policy.state) || status.policy.topics > 0;
  const known = (number) => (status.loaded ? grouped(number) : "–");
  return h(
    "div.tiles",
    [
      {
        label: "Topics",
        figure: known(status.topics),
        detail: `${count(status.changes_applied, "change")} applied`,
        href: topicsAddress(),
      },
      {
        label: "Invalid topics",
        figure: known(invalid),
        detail: "with an unusable config",
        tone: invalid > 0 && "bad",
        href: topicsAddress({ filter: "invalid" }),
      },
      {
        label: "Policy findings",
        figure: isJudged
          ? known(status.policy.counts.reduce((sum, rule) => sum + rule.findings, 0))
          : "Unknown",
        detail: isJudged ? `on ${count(status.policy.topics, "topic")}` : POLICY_STATES[status.policy.state],
        tone: status.policy.topics > 0 && (status.policy.counts[0].severity === "error" ? "bad" : "warn"),
        href: topicsAddress({ filter: "findings" }),
      },
      {
        label: "Agents",
        figure: expected ? `${caughtUp.length} of ${expected.length}` : "–",
        detail: "live and caught up",
        tone: caughtUp?.length < expected?.length && "warn",
      },
      {
        label: "Change backlog",
        figure: status.in_sync ? grouped(status.backlog) : "Unknown",
        detail: !status.in_sync
          ? "this agent is out of sync"
          : status.lag === 0
            ? "none left to apply here"
            : `${grouped(status.lag)} left to apply here`,
      },
    ].map(tile),
  );
}

/**
 * @param {Record<string, string>} states By topic.
 * @returns {HTMLElement | false}
 */
function invalidCard(states) {
  const topics = Object.entries(states);
  const item = ([topic, state]) =>
    h(
      "li.split",
      { "data-id": topic },
      h(
        "div",
        topicLink(topic),
        h(
          "small",
          state === "invalid" ? "This agent keeps its last good config." : "No good config is known.",
        ),
      ),
      stateBadge(state),
    );
  const all = h("a", { href: topicsAddress({ filter: "invalid" }) }, "See all");
  return (
    topics.length > 0 &&
    card("invalid", "Invalid topics", all, h("ul.rows", topics.slice(0, MOST_LISTED).map(item)))
  );
}

/**
 * @param {object} policy From the status.
 * @returns {HTMLElement}
 */
function policyCard({ state, topics, counts, findings }) {
  const tally = ({ rule, severity, findings }) =>
    h(
      "a",
      { href: topicsAddress({ filter: "findings", rule }) },
      severityBadge(severity, `${rule} · ${grouped(findings)}`),
    );
  return card(
    "findings",
    "Policy findings",
    POLICY_STATES[state],
    topics === 0
      ? note(
          state === "builtin" || state === "stored"
            ? "Every topic’s name and config is within the policy."
            : "None is known.",
        )
      : [
          findingList(findings.slice(0, MOST_LISTED), true),
          h(
            "footer",
            h("div.line", counts.map(tally)),
            h("a", { href: topicsAddress({ filter: "findings" }) }, "See all"),
          ),
        ],
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {import("./dom.js").Child}
 */
export function render(state) {
  const { status, roster, keys, data } = state;
  return [
    h("div.heading", h("h1", "Overview"), h("span.muted", "ZooKeeper ", h("code", status.ensemble))),
    // While the agent is out of sync, the banner lists them.
    h(
      "div",
      status.in_sync &&
        status.problems.length > 0 &&
        notice(
          status.vanished_topics >= ALARMING_VANISHED || status.failures.length > 0 ? "bad" : "warn",
          `This agent reports ${count(status.problems.length, "problem")}.`,
          status.problems,
        ),
    ),
    attentionCard(state),
    tiles(state),
    h(
      "div.columns",
      h("div", agentsCard(roster), invalidCard(status.invalid_topics), policyCard(status.policy)),
      h(
        "div",
        h("div", revertsCard(state)),
        h("div", deletedCard(data.deleted)),
        largestCard(state.measured?.usage),
        card(
          "changes",
          "Latest changes",
          h("a", { href: "#/history" }, "See all"),
          timeline(data.history, keys, true),
        ),
      ),
    ),
  ];
}
