// The list of topics. The daemon searches, sorts and pages it, so only one page ever travels.

import { get } from "./api.js";
import { h } from "./dom.js";
import { count, grouped, inWords } from "./format.js";
import { badge, LAYERS, note, severityBadge, stateBadge, table, topicLink } from "./parts.js";
import { topicsAddress } from "./route.js";

const PAGE_SIZE = 50;
export const FIXED_COLUMNS = {
  "retention.ms": "Retention",
  "retention.bytes": "Size limit",
  "cleanup.policy": "Cleanup",
};
export const DEFAULT_COLUMN = "min.insync.replicas";

/**
 * @param {Record<string, string>} query
 * @returns {string}
 */
function defaultSort({ filter }) {
  return filter === "findings" ? "gravity" : "name";
}

/**
 * @param {import("./route.js").Route} route
 * @returns {Promise<object>} With the query that it answers, which the address may since have left.
 */
export async function load({ query }) {
  const { search, filter, rule, sort = defaultSort(query), order, offset, column = DEFAULT_COLUMN } = query;
  const columns = [...new Set([...Object.keys(FIXED_COLUMNS), column])];
  const parameters = {
    search,
    filter,
    rule,
    sort,
    order,
    offset,
    limit: PAGE_SIZE,
    values: columns.join(","),
  };
  // Without a readable policy there are no findings, but there is still a list.
  const page = await get("v1/topics", { ...parameters, findings: "true" }).catch((failure) => {
    if (failure.status === 503) return get("v1/topics", parameters);
    throw failure;
  });
  return { findings: [], ...page, query, columns };
}

/**
 * @param {Record<string, string>} query
 * @param {string} sort
 * @param {string} label
 * @returns {HTMLElement}
 */
function sortHeading(query, sort, label) {
  const direction = query.order === "desc" ? "descending" : "ascending";
  const current = (query.sort ?? defaultSort(query)) === sort ? direction : undefined;
  const href = topicsAddress({ ...query, sort, order: current === "ascending" && "desc", offset: 0 });
  return h("th", { scope: "col", "aria-sort": current }, h("a", { href, "data-sort": sort }, label));
}

/**
 * @param {object} page
 * @returns {HTMLElement}
 */
function pager({ query, topics, matched, total }) {
  const offset = Number(query.offset ?? 0);
  const lastOffset = Math.max(0, Math.ceil(matched / PAGE_SIZE) - 1) * PAGE_SIZE;
  const step = (id, label, to, possible) =>
    h(
      "a.button",
      {
        id,
        tabindex: possible ? undefined : "-1",
        href: possible ? topicsAddress({ ...query, offset: to }) : undefined,
      },
      label,
    );
  const range =
    topics.length < matched &&
    topics.length > 0 &&
    `${grouped(offset + 1)}–${grouped(offset + topics.length)} of `;
  return h(
    "footer",
    h(
      "span.muted",
      { id: "range", role: "status" },
      range,
      count(matched, "topic"),
      query.filter === "findings" && query.rule && [" with a finding of ", h("code", query.rule)],
      matched < total && `, out of ${grouped(total)}`,
    ),
    h(
      "nav.line",
      { "aria-label": "Pages" },
      step("previous", "Previous", Math.min(lastOffset, Math.max(0, offset - PAGE_SIZE)), offset > 0),
      step("next", "Next", offset + PAGE_SIZE, offset + PAGE_SIZE < matched),
    ),
  );
}

/**
 * @param {import("./live.js").State} state
 * @returns {import("./dom.js").Child}
 */
export function render({ keys, status, data }) {
  const { query, columns, topics, findings, total } = data;
  const valueCell = (key, { value, source }) =>
    h(
      source === "topic" ? "strong" : "span.muted",
      { title: `${value} · ${LAYERS[source].place}` },
      inWords(keys.get(key), value),
    );
  const row = ({ topic, state, effective }) => [
    topicLink(topic),
    h(
      "div.line",
      state === "ok" ? h("span.muted", "valid") : stateBadge(state),
      status?.marked_for_deletion.includes(topic) && badge("bad", "marked for deletion"),
      findings
        .filter((finding) => finding.topic === topic)
        .map(({ severity, rule }) => severityBadge(severity, `policy: ${rule}`)),
    ),
    ...columns.map((key) => valueCell(key, effective[key])),
  ];
  const headings = [
    ["name", "Name"],
    ["state", "State"],
    ...columns.map((key) => [key, FIXED_COLUMNS[key] ?? key]),
  ];
  return [
    h(
      "section.card",
      { id: "topics" },
      table(
        headings.map(([sort, label]) => sortHeading(query, sort, label)),
        topics.map(row),
        topics.map(({ topic }) => topic),
      ),
      h("div", topics.length === 0 && note(total === 0 ? "The cluster has no topics." : "No topic matches.")),
      pager(data),
    ),
    h(
      "p.muted.legend",
      "Values in ",
      h("strong", "bold"),
      " are set on the topic; the others are inherited.",
    ),
  ];
}
