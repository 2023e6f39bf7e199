// A topic's data by age, on every broker, and what another retention would do to it. Trying one writes nothing.

import { get, orError } from "./api.js";
import { chart } from "./chart.js";
import { byId, h } from "./dom.js";
import { aboutSize, count, inWords } from "./format.js";
import { badge, boundedList, card, gapNotes, note } from "./parts.js";
import { currentRoute } from "./route.js";
import { placeOf, whyNothing } from "./usage.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** The slider's stops, the longest first, as on the chart. */
const STOPS = [
  ...[1, 5, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12, 18].map((n) => n * HOUR),
  ...[1, 2, 3, 4, 5, 6, 7, 10, 14, 21, 30, 45, 60, 90, 180, 365, 730, 1825].map((n) => n * DAY),
].reverse();
const SETTLING_MS = 200;
const MOST_READERS = 5;

/** @type {{ms: number, forecast?: object} | undefined} */
let trial;
/** Those of the stops that are on show. The slider's first position, before them, is the retention as it is. */
let stops = [];
let asking;

/**
 * @param {number | undefined} ms
 * @param {() => void} redraw
 */
function tryRetention(ms, redraw) {
  const mine = (trial = ms && { ms });
  clearTimeout(asking);
  redraw();
  if (!mine) return;
  asking = setTimeout(async () => {
    mine.forecast = await orError(
      get("v1/cluster/forecast", { topic: currentRoute().topic, retention_ms: ms }),
    );
    redraw();
  }, SETTLING_MS);
}

/** @param {() => void} redraw */
export function attach(redraw) {
  byId("view").addEventListener(
    "input",
    ({ target }) => target.id === "try" && tryRetention(stops[target.value - 1], redraw),
  );
  byId("view").addEventListener("click", ({ target }) => {
    const age = target.closest("[data-age]")?.dataset.age;
    if (age === undefined || !byId("try")) return;
    const stop = stops.find((ms) => ms <= Number(age)) ?? stops.at(-1);
    byId("try").value = stops.indexOf(stop) + 1;
    tryRetention(stop, redraw);
  });
}

export function forget() {
  clearTimeout(asking);
  trial = undefined;
}

/**
 * @param {object} [forecast] From /v1/cluster/forecast, or `{error}`.
 * @param {string} words The retention that is tried.
 * @returns {import("./dom.js").Child}
 */
function outcome(forecast, words) {
  if (!forecast) return note("Asking the brokers…");
  if (forecast.error) return h("p.note.warn", `There is no forecast: ${forecast.error}.`);
  const { bytes, complete, readers, sentences, command } = forecast;
  const reader = ({ group, unread_records, abandoned }) =>
    h(
      "li.split",
      h("bdi.name", group),
      h(
        "span",
        abandoned && [badge("plain", "abandoned"), " "],
        h("strong.bad", `${count(unread_records, "record")} unread`),
      ),
    );
  const freed =
    bytes === null
      ? "What it frees is not known."
      : `It frees ${complete ? "about" : "at least"} ${aboutSize(bytes)}.`;
  return [
    h("p.note", h("strong", `With ${words}: ${freed}`)),
    boundedList("all-readers", readers.map(reader), MOST_READERS),
    h(
      "div.note",
      sentences
        .filter((line) => !line.startsWith("NOT YET READ"))
        .map((line) => h("p", `${line[0].toUpperCase()}${line.slice(1)}.`)),
      h("code.command", command),
    ),
  ];
}

/**
 * @param {object} key Of retention.ms.
 * @returns {import("./dom.js").Child}
 */
function slider(key) {
  const words = trial ? inWords(key, String(trial.ms)) : "as it is";
  return [
    h(
      "div.trial",
      h("label", { for: "try" }, "Try a retention: ", h("strong", words)),
      h("input", {
        id: "try",
        type: "range",
        min: 0,
        max: stops.length,
        value: stops.indexOf(trial?.ms) + 1,
        "aria-valuetext": words,
      }),
    ),
    h("div", { id: "forecast", role: "status" }, trial && outcome(trial.forecast, words)),
  ];
}

/**
 * @param {import("./live.js").State} state Of a topic's page.
 * @returns {HTMLElement}
 */
export function agesCard({ measured: usage, keys, data: { topic, name } }) {
  const nothing = whyNothing(usage);
  if (nothing) return card("ages", "Data by age", "", nothing);
  const gaps = gapNotes(usage.unmeasured, "Not measured on");
  const logsOn = (broker) => broker.topics.find((one) => one.topic === name)?.partitions ?? [];
  const segments = usage.brokers
    .flatMap(logsOn)
    .flatMap((log) => log.segments ?? [])
    .filter(([bytes]) => bytes > 0);
  if (segments.length === 0)
    return card("ages", "Data by age", placeOf(usage), gaps, note("No data was found."));

  const limit = topic.effective["retention.ms"].value;
  const words = inWords(keys.get("retention.ms"), limit);
  const deletes = topic.effective["cleanup.policy"].value.includes("delete");
  const retention = deletes && words !== "unlimited" ? Number(limit) : null;
  const total = (counts) => segments.reduce((sum, [bytes, age]) => sum + (counts(age) ? bytes : 0), 0);
  const future = total((age) => age < -MINUTE);
  const oldest = segments.reduce((most, [, age]) => Math.max(most, age), 0);
  if (!trial) stops = STOPS.filter((ms, i) => ms < (retention ?? Infinity) && (STOPS[i + 1] ?? 0) < oldest);
  return card(
    "ages",
    "Data by age",
    `${aboutSize(total(() => true))} ${placeOf({ brokers: usage.brokers.filter((broker) => logsOn(broker).length > 0) })}`,
    h("div", gaps),
    chart(segments, retention, trial?.ms),
    note(
      deletes ? `The retention is ${words}. ` : "Retention does not apply, as the topic is only compacted. ",
      "A segment counts at the age of its newest record",
      retention === null ? "." : ", and a red bar is past the retention.",
      future > 0 &&
        ` ${aboutSize(future)} is dated in the future; it is drawn as new, and holds back all that follows.`,
    ),
    deletes && stops.length > 0 && slider(keys.get("retention.ms")),
  );
}
