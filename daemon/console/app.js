// Ties the address to a page, and the page to live data. Each page module has `load` and `render`,
// and may have `measure`, for what takes the brokers a while.

import { byId, h, show } from "./dom.js";
import * as health from "./health.js";
import * as changes from "./history.js";
import { Live } from "./live.js";
import * as overview from "./overview.js";
import { note, notice } from "./parts.js";
import * as place from "./place.js";
import * as retention from "./retention.js";
import { currentRoute, topicsAddress } from "./route.js";
import * as signIn from "./sign-in.js";
import * as toolbar from "./toolbar.js";
import * as topic from "./topic.js";
import * as topics from "./topics.js";
import * as trash from "./trash.js";

const PAGES = { overview, topics, topic, history: changes, trash };
const TITLES = { overview: "Overview", topics: "Topics", history: "History", trash: "Trash" };
const live = new Live(draw);
/** @type {import("./route.js").Route | undefined} */
let route;

/**
 * @param {import("./live.js").State} state
 * @returns {import("./dom.js").Child}
 */
function content(state) {
  if (state.link === "locked") return null;
  if (!state.data) return state.link !== "gone" && h("div.waiting", note("Loading…"));
  if (state.data.error) return notice("plain", "This page cannot be shown.", [state.data.error]);
  return PAGES[route.page].render(state);
}

/** @param {import("./live.js").State} state */
function draw(state) {
  health.draw(state);
  signIn.draw(state.link === "locked");
  toolbar.draw(route.page === "topics" && state.link !== "locked", state.keys);
  changes.drawFilters(route.page === "history" && state.link !== "locked");
  show(byId("view"), content(state));
  place.restore();
}

function navigate() {
  const previous = route;
  const next = currentRoute();
  const page = PAGES[next.page];
  const samePage = previous?.page === next.page && previous.topic === next.topic;
  route = next;
  const returns = place.arrive();

  document.title = `${next.topic ?? TITLES[next.page]} · topicconf`;
  for (const name of Object.keys(TITLES))
    byId(`to-${name}`).ariaCurrent = name === (next.topic ? "topics" : next.page) ? "page" : null;
  toolbar.reflect(next);
  changes.reflect(next);
  if (!samePage) retention.forget();
  live.follow(() => page.load(next), samePage, page.measure && (() => page.measure(next)));
  if (!previous) return;
  // As after a real navigation, the keyboard starts again from the top of the content.
  if (!samePage) document.querySelector("main").focus({ preventScroll: true });
  // The pager is under the list, and whoever is on it by keyboard stays there.
  const isPaging = document.activeElement.matches("#topics footer a:focus-visible");
  const isTurned = previous.query.offset !== next.query.offset || previous.query.before !== next.query.before;
  if (!returns && (!samePage || (isTurned && !isPaging))) scrollTo(0, 0);
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  if (
    event.key !== "/" ||
    event.ctrlKey ||
    event.metaKey ||
    event.target.matches("input:not([type=range]), select")
  )
    return;
  event.preventDefault();
  if (route.page !== "topics") {
    history.pushState(null, "", topicsAddress());
    navigate();
  }
  toolbar.focusSearch();
}

place.attach();
signIn.attach(
  () => live.refresh(),
  () => live.lock(),
);
changes.attach();
retention.attach(() => draw(live.state));
toolbar.attach();
addEventListener("hashchange", navigate);
addEventListener("keydown", searchOnSlash);
navigate();
