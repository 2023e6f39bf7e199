// Keeps the reader's place in the browser's own history, so that a reload or a step back comes to it again.

import { byId } from "./dom.js";

/** Cards come in one by one, and each may move the place. */
const PATIENCE_MS = 5000;
/** Browsers limit how often a page may write to their history. */
const SAVING_PAUSE_MS = 100;

/** @type {{top: number, open: string[], link?: {hash: string, index: number}, until: number} | undefined} */
let wanted;
let saving;

/**
 * @param {string} hash
 * @returns {HTMLAnchorElement[]}
 */
function linksTo(hash) {
  return [...byId("view").querySelectorAll("a")].filter((link) => link.hash === hash);
}

/** @param {?HTMLAnchorElement} [link] The one by which the reader is leaving. */
function save(link) {
  clearTimeout(saving);
  const open = [...byId("view").querySelectorAll("details[open][id]")].map(({ id }) => id);
  history.replaceState(
    { top: scrollY, open, link: link && { hash: link.hash, index: linksTo(link.hash).indexOf(link) } },
    "",
  );
}

function saveSoon() {
  clearTimeout(saving);
  if (!wanted || performance.now() > wanted.until) saving = setTimeout(save, SAVING_PAUSE_MS);
}

export function attach() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", saveSoon);
  addEventListener("toggle", saveSoon, true);
  addEventListener("click", ({ target }) => target.closest("a[href]") && save(target.closest("a")));
  for (const input of ["wheel", "keydown", "pointerdown"])
    addEventListener(input, () => (wanted = undefined));
}

/** @returns {boolean} Whether the reader has been at this step of the history before. */
export function arrive() {
  clearTimeout(saving);
  wanted = history.state ? { ...history.state, until: performance.now() + PATIENCE_MS } : undefined;
  return wanted !== undefined;
}

/** After each drawing, until the reader moves. */
export function restore() {
  if (!wanted || performance.now() > wanted.until) return;
  for (const id of wanted.open ?? []) byId(id)?.setAttribute("open", "");
  if (wanted.link) linksTo(wanted.link.hash)[wanted.link.index]?.focus({ preventScroll: true });
  scrollTo(0, wanted.top ?? 0);
}
