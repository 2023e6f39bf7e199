// Keeps what the page knows up to date. A hidden tab asks for nothing.

import { get, hasToken, orError, orRefusal, Refusal, watch } from "./api.js";

/** No event tells of staleness or of other agents, so those are polled. */
const POLL_MS = 2000;
/** The least pause between two rounds, however fast changes come. A slow round earns a longer one. */
const REST_MS = 200;
/** How long the daemon may reuse a roster. */
const ROSTER_LIFETIME_MS = 1000;
/** How often the brokers are measured for an open page, unless something changes. */
const MEASURE_LIFETIME_MS = 30_000;
/** Whatever changes, they rest for this many times as long as that took. */
const MEASURE_REST_FACTOR = 20;

/**
 * @typedef {object} State
 * @property {"connecting" | "up" | "gone" | "locked"} link
 * @property {Date} [heard] When the agent last answered.
 * @property {object} [status] From /v1/status.
 * @property {object} [roster] From /v1/agents, with the earliest time that it may be from as `asOf`; or `{error}`.
 * @property {Map<string, object>} keys From /v1/keys.
 * @property {object} [cuts] From /v1/cuts; or `{error}`.
 * @property {object} [measured] From the current page's `measure`.
 * @property {object} [data] From the current page's loader, or `{error}`.
 */

/**
 * @param {object} status
 * @returns {string} Differs when a page's data may have changed without an event.
 */
function fingerprint({ loaded, in_sync, topics, changes_applied, deleted_topics, problems, policy, damage }) {
  return JSON.stringify([loaded, in_sync, topics, changes_applied, deleted_topics, problems, policy, damage]);
}

export class Live {
  /** @type {State} */
  state = { link: "connecting", keys: new Map() };

  #draw;
  #load;
  #outdated = true;
  #round = 0;
  #timer;
  #due = Infinity;
  #busy = false;
  #restUntil = 0;
  #readingRoster = false;
  #measure;
  #measureDue = 0;
  #measureRested = 0;
  #hasChanged = false;
  /** @type {AbortController | undefined} */
  #stream;

  /** @param {(state: State) => void} draw */
  constructor(draw) {
    this.#draw = draw;
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  /**
   * @param {() => Promise<object>} load Fetches the data of the page that is now open.
   * @param {boolean} keep Whether the old data may stay on show until then.
   * @param {() => Promise<object>} [measure] Fetches what it wants of the brokers, and never fails.
   */
  follow(load, keep, measure) {
    this.#load = load;
    this.#measure = measure;
    this.#measureDue = this.#measureRested = 0;
    if (!keep) this.state.measured = undefined;
    if (!keep) this.state.data = undefined;
    this.#draw(this.state);
    this.refresh();
  }

  /** Drops all that it knows, whether or not the daemon can be asked. */
  lock() {
    this.#round++;
    clearTimeout(this.#timer);
    this.#stream?.abort();
    this.#busy = true; // Nothing is scheduled until the next refresh.
    this.#measureDue = this.#measureRested = 0;
    this.state = { link: "locked", keys: new Map() };
    this.#draw(this.state);
  }

  /** Reads everything again now. */
  refresh() {
    this.#outdated = true;
    this.#runRound();
  }

  async #runRound() {
    const round = ++this.#round;
    clearTimeout(this.#timer);
    this.#due = Infinity;
    this.#busy = !document.hidden;
    if (document.hidden) {
      this.#stream?.abort();
      return;
    }

    const began = performance.now();
    const news = await this.#read().catch((failure) => ({
      link: failure instanceof Refusal && failure.status === 401 ? "locked" : "gone",
    }));
    if (round !== this.#round) return; // The reader has moved on.
    this.#busy = false;
    this.#restUntil = performance.now() + Math.max(REST_MS, 2 * (performance.now() - began));
    if (news.link === "locked" || (news.link === "gone" && this.state.link === "locked" && !hasToken()))
      return this.lock();
    if (news.data) this.#hasChanged = true;
    Object.assign(this.state, news);

    if (news.link === "up") {
      if (news.status.loaded) this.#listen();
      this.#readRoster();
      this.#readMeasured();
    } else {
      this.#stream?.abort();
    }
    this.#schedule(news.link === "up" && this.#outdated ? 0 : POLL_MS);
    this.#draw(this.state);
  }

  /** @returns {Promise<Partial<State>>} */
  async #read() {
    const { link, status: previous, keys, data } = this.state;
    const outdated = this.#outdated || link !== "up" || data?.status === 503;
    this.#outdated = false;
    const status = await get("v1/status");
    const news = { link: "up", heard: new Date(), status };
    if (keys.size === 0) news.keys = new Map((await get("v1/keys")).keys.map((key) => [key.name, key]));
    if (outdated || fingerprint(status) !== fingerprint(previous)) news.data = await orRefusal(this.#load());
    return news;
  }

  /** @param {number} delay In milliseconds. An earlier appointment stands. */
  #schedule(delay) {
    const now = performance.now();
    const due = Math.max(now + delay, Math.min(this.#restUntil, now + POLL_MS));
    if (this.#busy || due >= this.#due) return;
    clearTimeout(this.#timer);
    this.#due = due;
    this.#timer = setTimeout(() => this.#runRound(), due - now);
  }

  async #listen() {
    if (this.#stream) return;
    this.#stream = new AbortController();
    const onEvents = () => {
      this.#outdated = true;
      this.#schedule(0);
    };
    // If it fails, the next round finds out why, and opens another.
    await watch(this.#stream.signal, onEvents).catch(() => {});
    this.#stream = undefined;
  }

  /** Apart from the round, because it waits for the brokers' disks. */
  async #readMeasured() {
    const [measure, state, began] = [this.#measure, this.state, performance.now()];
    if (!measure || began < (this.#hasChanged ? this.#measureRested : this.#measureDue)) return;
    this.#hasChanged = false;
    this.#measureDue = this.#measureRested = began + MEASURE_LIFETIME_MS;
    const measured = await measure();
    if (measure !== this.#measure) return; // The reader has moved on.
    this.#measureRested = began + MEASURE_REST_FACTOR * (performance.now() - began);
    this.#measureDue = Math.max(this.#measureDue, this.#measureRested);
    state.measured = measured;
    this.#draw(this.state);
  }

  /** Apart from the round, because it waits for ZooKeeper. */
  async #readRoster() {
    if (this.#readingRoster) return;
    this.#readingRoster = true;
    const state = this.state; // If the page is locked meanwhile, the answers go nowhere.
    const asOf = performance.now() - ROSTER_LIFETIME_MS;
    state.roster = state.status.connected
      ? { ...(await orError(get("v1/agents"))), asOf }
      : { error: "this agent is not connected to ZooKeeper" };
    this.#draw(this.state);
    const before = JSON.stringify(state.cuts?.listed?.map(({ undo }) => undo));
    if (state === this.state) state.cuts = await orError(get("v1/cuts"));
    if (before && before !== JSON.stringify(state.cuts?.listed?.map(({ undo }) => undo)))
      this.#hasChanged = true;
    this.#readingRoster = false;
    this.#draw(this.state);
  }
}
