// One topic: what its retention is, where that comes from, who changed it, and which agents have it.

import { rolloutCard } from "./agents.js";
import { get, orError, orRefusal } from "./api.js";
import { topicAttentionCard } from "./attention.js";
import { h } from "./dom.js";
import { inWords } from "./format.js";
import {
  badge,
  card,
  findingList,
  LAYERS,
  note,
  notice,
  stateBadge,
  table,
  when,
  withCode,
} from "./parts.js";
import { agesCard } from "./retention.js";
import { revertsCard } from "./reverts.js";
import { pageAddress } from "./route.js";
import { authorOf, timeline } from "./timeline.js";

const MOST_CHANGES = 200;
const OPEN_CHANGES = 8;
const HEADLINES = {
  "retention.ms": "Retention",
  "retention.bytes": "Size limit per partition",
  "cleanup.policy": "Cleanup",
};
const STATE_NOTICES = {
  invalid: "ZooKeeper holds an unusable config. This agent keeps the last good one, shown here.",
  untrusted: "ZooKeeper holds an unusable config, and no good one is known. These values are only defaults.",
};

/** The newest history entry of the open topic, and when that last changed. */
let latest = {};

/**
 * @param {import("./route.js").Route} route
 * @returns {Promise<object>}
 */
export async function load({ topic: name }) {
  const path = `v1/topics/${encodeURIComponent(name)}`;
  const [topic, policy, defaults, changes] = await Promise.all([
    orRefusal(get(path)),
    orRefusal(get(`${path}/findings`)),
    get("v1/defaults"),
    get("v1/history", { topic: name, limit: MOST_CHANGES, everything: "true" }),
  ]);
  const id = changes.history[0]?.id;
  if (latest.name !== name) latest = { name, id, changed: -Infinity };
  if (latest.id !== id) latest = { name, id, changed: performance.now() };
  return { name, topic, policy, defaults, changes, changed: latest.changed };
}

/**
 * @param {import("./route.js").Route} route
 * @returns {Promise<object>}
 */
export function measure(route) {
  return orError(get("v1/cluster/logs", { topics: route.topic }));
}

/**
 * @param {string} key
 * @param {import("./live.js").State} state
 * @returns {HTMLElement}
 */
function headline(key, { keys, status, data: { topic, changes } }) {
  const { value, source } = topic.effective[key];
  const layer = ([id, { name, place }]) =>
    h("li", { title: place, "aria-current": id === source ? "true" : undefined }, name);
  // Only an override has an author. Neither an earlier topic of the same name counts, nor what lies behind a gap.
  const last = changes.history.find(
    (entry) =>
      entry.subject === "gap" ||
      (entry.subject === "topic" &&
        (entry.event === "deleted" || entry.changes.some((change) => change.key === key))),
  );
  const credited = source === "topic" && last?.subject === "topic" && last.event !== "deleted";
  const temporary = status?.reverts.next.some(
    (revert) => revert.topic === topic.topic && revert.keys.some((one) => one.key === key && !one.superseded),
  );
  const idle = key.startsWith("retention.") && !topic.effective["cleanup.policy"].value.includes("delete");
  return h(
    "div.card.tile",
    { "data-key": key },
    h("span.label", HEADLINES[key], h("code", key)),
    h("strong", { title: value }, inWords(keys.get(key), value)),
    h("ol.layers", { "aria-label": "Layers, highest first" }, Object.entries(LAYERS).map(layer)),
    h(
      "small",
      LAYERS[source].place,
      credited && [" ", (last.author || last.requester) && [authorOf(last), ", "], when(last.time)],
      ".",
      source === "default" && status?.defaults_assumed && " Assumed: the agent has no server.properties.",
      temporary && " It is temporary.",
      idle && " It has no effect, because the cleanup policy does not delete.",
    ),
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {HTMLElement[]}
 */
function valueCards({ keys, status, data: { topic, defaults } }) {
  const name = (key) => [
    h("span.name", key),
    h("small", withCode(keys.get(key)?.doc ?? "An unknown key, which this agent ignores.")),
  ];
  const amount = (key, value) => {
    const words = inWords(keys.get(key), value);
    return [h("bdi.value", words), words !== value && h("small", h("code", value))];
  };
  const overridden = ([key, stored]) => {
    const inherited = defaults.effective[key];
    return [
      name(key),
      amount(key, topic.effective[key]?.value ?? stored),
      inherited
        ? [h("bdi", inWords(keys.get(key), inherited.value)), h("small", LAYERS[inherited.source].name)]
        : "–",
    ];
  };
  const inheritedRow = ([key, { value, source }]) => [
    name(key),
    amount(key, value),
    source === "default" ? h("span.muted", LAYERS.default.name) : badge("info", LAYERS[source].name),
  ];

  const overrides = Object.entries(topic.overrides);
  const rest = Object.entries(topic.effective).filter(([key]) => !Object.hasOwn(topic.overrides, key));
  const isBuiltIn = ([, { source }]) => source === "default";
  const inherited = [...rest.filter((entry) => !isBuiltIn(entry)), ...rest.filter(isBuiltIn)];
  return [
    card(
      "overrides",
      "Set on this topic",
      "",
      overrides.length > 0
        ? table(["Key", "Value", "Instead of"], overrides.map(overridden))
        : note("Nothing: it inherits every value."),
    ),
    card(
      "inherited",
      "Inherited",
      status?.defaults_assumed ? "the broker’s own file may set others" : "as this agent’s broker sees them",
      table(["Key", "Value", "Layer"], inherited.map(inheritedRow)),
    ),
  ];
}

/**
 * @param {import("./live.js").State} state
 * @returns {HTMLElement}
 */
function changesCard({ keys, data: { name, changes } }) {
  const older = changes.history.slice(OPEN_CHANGES);
  return card(
    "changes",
    "Changes",
    "as this agent saw them",
    timeline(changes.history.slice(0, OPEN_CHANGES), keys, false),
    older.length > 0 &&
      h(
        "details",
        { id: "older-changes" },
        h("summary", `${older.length} older`),
        timeline(older, keys, false),
        changes.next !== null &&
          note(
            h("a", { href: pageAddress("history", { topic: name, before: changes.next }) }, "See the rest"),
          ),
      ),
  );
}

/**
 * @param {object} topic
 * @returns {HTMLElement | false}
 */
function problemsOf({ state, problems }) {
  if (state !== "ok") return notice("bad", STATE_NOTICES[state], problems);
  return problems.length > 0 && notice("warn", "The config is in force, with remarks.", problems);
}

/**
 * @param {import("./live.js").State} state
 * @returns {import("./dom.js").Child}
 */
export function render(state) {
  const { name, topic, policy, changes } = state.data;
  if (topic.error) {
    return [
      h("div.heading", h("h1", name)),
      notice("plain", `${topic.error}.`),
      h("div", topicAttentionCard(state)),
      changes.history.length > 0 && changesCard(state),
    ];
  }
  const findings = policy.error
    ? note(`None can be given: ${policy.error}.`)
    : policy.findings.length > 0 && findingList(policy.findings, false);
  return [
    h(
      "div.heading",
      h("h1", name),
      stateBadge(topic.state),
      state.status?.marked_for_deletion.includes(name) && badge("bad", "marked for deletion"),
      topic.state !== "untrusted" &&
        h("span.muted", topic.version < 0 ? "no stored config" : `config version ${topic.version}`),
    ),
    h("div", problemsOf(topic)),
    h("div", topicAttentionCard(state)),
    h(
      "div.tiles.headlines",
      Object.keys(HEADLINES).map((key) => headline(key, state)),
    ),
    h(
      "div.columns.topic",
      h(
        "div",
        h("div", findings && card("findings", "Policy findings", "", findings)),
        agesCard(state),
        valueCards(state),
      ),
      h(
        "div",
        h("div", state.status && revertsCard(state, name)),
        rolloutCard(state.roster, name, state.data.changed),
        changesCard(state),
      ),
    ),
  ];
}
