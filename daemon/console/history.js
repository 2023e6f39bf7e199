// Every change that the agent has seen, with filters. Those stay outside the live view, so that no update
// disturbs typing.

import { get } from "./api.js";
import { byId, h } from "./dom.js";
import { grouped } from "./format.js";
import { card, note } from "./parts.js";
import { currentRoute, pageAddress } from "./route.js";
import { timeline } from "./timeline.js";

const PAGE_SIZE = 30;
const TYPING_PAUSE_MS = 150;
const form = byId("filters");
let typing;

function apply() {
  clearTimeout(typing);
  const filters = [...form.elements].map(({ name, value }) => [name, value.trim()]);
  if (currentRoute().page === "history")
    location.replace(pageAddress("history", Object.fromEntries(filters)));
}

export function attach() {
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(apply, TYPING_PAUSE_MS);
  });
  for (const list of form.querySelectorAll("select")) list.addEventListener("change", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
}

/** @param {import("./route.js").Route} route */
export function reflect({ query }) {
  for (const control of form.elements) {
    if (control.value.trim() !== (query[control.name] ?? "")) control.value = query[control.name] ?? "";
  }
}

/** @param {boolean} visible */
export function drawFilters(visible) {
  form.hidden = !visible;
}

/**
 * @param {import("./route.js").Route} route
 * @returns {Promise<object>}
 */
export async function load({ query }) {
  const { topic, author, key, since, keeps_less, before } = query;
  const filters = { topic, author, key, since, keeps_less };
  return {
    ...(await get("v1/history", { ...filters, before, limit: PAGE_SIZE, everything: "true" })),
    filters,
    before,
  };
}

/**
 * @param {import("./live.js").State} state
 * @returns {HTMLElement}
 */
export function render({ keys, status, data: { history, next, filters, before } }) {
  const step = (id, label, query) =>
    h("a.button", { id, href: query ? pageAddress("history", query) : undefined }, label);
  return card(
    "changes",
    "Changes",
    "as this agent saw them, from any tool",
    history.length === 0 && Object.values(filters).some(Boolean)
      ? note("No change matches.")
      : timeline(history, keys, true),
    next === null &&
      status?.history_dropped > 0 &&
      note(
        `To stay within its limits, the agent has dropped ${grouped(status.history_dropped)} older changes.`,
      ),
    h(
      "footer",
      h("span"),
      h(
        "nav.line",
        { "aria-label": "Pages" },
        step("newest", "Newest", before && filters),
        step("older", "Older", next !== null && { ...filters, before: next }),
      ),
    ),
  );
}
