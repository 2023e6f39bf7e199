// What is costing records, or is about to, the gravest first; each with the command that sees to it.

import { h } from "./dom.js";
import { aboutSize, grouped } from "./format.js";
import { badge, boundedList, card, note, topicLink, withCode } from "./parts.js";

const MOST_OPEN = 5;
const LEVELS = ["critical", "serious", "warning", "advice"];
const TITLES = {
  "damaged-config": "damaged config",
  "recent-cut": "cut",
  "state-topic": "state is being deleted",
  "expired-on-arrival": "records arrive expired",
  "short-replica": "short replica",
  "group-falling-behind": "group falls behind",
  "group-outrun": "group missed records",
  "restart-cuts": "a restart will cut",
  "trash-dropped": "trash dropped early",
};

/**
 * @param {object} problem
 * @param {boolean} withTopic
 * @returns {HTMLElement}
 */
function problemItem(
  { code, title = TITLES[code] ?? code, level, subject, cause, consequence, remedy, topic },
  withTopic,
) {
  return h(
    "li",
    { "data-code": code },
    h(
      "div.line",
      badge(level === "critical" || level === "serious" ? "bad" : "warn", title),
      withTopic && (topic ? topicLink(topic) : h("span.name", subject)),
    ),
    // Anybody may name a group or a client, so only a remedy's backticks make a command.
    h("p", h("bdi", cause), consequence && h("strong", `; ${consequence}`), "."),
    h("p.muted", withCode(remedy.replaceAll(/`[;,] /g, "`"), "code.command")),
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {object[]} All that it knows of.
 */
function problemsIn({ status, cuts, roster, measured }) {
  const ofTopic = (problem) => ({ ...problem, topic: problem.code !== "restart-cuts" && problem.subject });
  const ofCut = ({ problem, topic, is_deletion }) => ({
    ...problem,
    topic,
    subject: "The brokers’ defaults",
    title: is_deletion ? "deleted" : "cut",
  });
  const dropped = ({ id, guard }) =>
    guard.trash_dropped_bytes > 0 && {
      code: "trash-dropped",
      level: "warning",
      subject: id,
      cause: `its trash had no room for ${aboutSize(guard.trash_dropped_bytes)}`,
      remedy: "the Trash page names the topics; restore what you need of them now, and free some space",
    };
  const ofGuard = (agent) => [
    dropped(agent),
    ...agent.guard.problems.map((problem) => ({ ...problem, level: "serious", subject: agent.id })),
  ];
  return [
    ...(cuts?.listed ?? []).map(ofCut),
    ...(status?.damage ?? []).map(ofTopic),
    ...(measured?.losses?.findings ?? []).map(ofTopic),
    ...(roster?.agents ?? [])
      .filter(({ guard }) => guard)
      .flatMap(ofGuard)
      .filter(Boolean),
  ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

/**
 * @param {import("./live.js").State} state
 * @returns {string[]} What is not known.
 */
function unchecked({ cuts, measured: { losses } = {} }) {
  return [
    ...(cuts?.error || cuts?.complete === false ? ["cuts that only other agents have seen"] : []),
    ...(losses?.error ? [`the brokers’ logs and groups: ${losses.error}`] : (losses?.unchecked ?? [])),
  ];
}

/**
 * @param {import("./live.js").State} state
 * @returns {HTMLElement}
 */
export function attentionCard(state) {
  const problems = problemsIn(state);
  const gaps = unchecked(state);
  const isChecking = !state.cuts || !state.measured;
  const unlisted = state.cuts?.total - state.cuts?.listed?.length;
  return card(
    "attention",
    "Needs attention",
    isChecking ? "checking…" : problems.length > 0 && grouped(problems.length),
    h(
      "div",
      boundedList(
        "all-problems",
        problems.map((problem) => problemItem(problem, true)),
        MOST_OPEN,
      ),
    ),
    problems.length === 0 &&
      !isChecking &&
      note(
        gaps.length > 0
          ? "No loss was found in what could be checked."
          : "No records were found to be at risk.",
      ),
    unlisted > 0 &&
      note(
        `At least ${grouped(unlisted)} earlier cuts are open too; `,
        h("a", { href: "#/history?keeps_less=true" }, "see all"),
        ".",
      ),
    gaps.map((gap) => h("p.note.warn", `Not checked: ${gap}.`)),
  );
}

/**
 * @param {import("./live.js").State} state Of a topic's page.
 * @returns {HTMLElement | false}
 */
export function topicAttentionCard({ cuts, data: { name, topic } }) {
  const own = problemsIn({ cuts, status: { damage: topic.damage ? [topic.damage] : [] } }).filter(
    (problem) => problem.topic === name,
  );
  return (
    own.length > 0 &&
    card(
      "attention",
      "Needs attention",
      "",
      h(
        "ul.rows",
        own.map((problem) => problemItem(problem, false)),
      ),
    )
  );
}
