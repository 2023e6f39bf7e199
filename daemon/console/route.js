// The address of each page. It lies in the fragment, so the daemon serves one document for all of them.

/**
 * @typedef {object} Route
 * @property {"overview" | "topics" | "topic" | "history" | "trash"} page
 * @property {string} [topic]
 * @property {Record<string, string>} query
 */

/** @returns {Route} */
export function currentRoute() {
  const [, path, search] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const query = Object.fromEntries(new URLSearchParams(search));
  const topic = path.match(/^\/topics\/(.+)$/)?.[1]; // A legal name needs no decoding.
  if (topic) return { page: "topic", topic, query };
  return { page: path.match(/^\/(topics|history|trash)\/?$/)?.[1] ?? "overview", query };
}

/**
 * @param {string} page
 * @param {Record<string, string | number | undefined>} [query] Empty values are left out.
 * @returns {string}
 */
export function pageAddress(page, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return search ? `#/${page}?${search}` : `#/${page}`;
}

/**
 * @param {Record<string, string | number | undefined>} [query]
 * @returns {string}
 */
export function topicsAddress(query) {
  return pageAddress("topics", query);
}

/**
 * @param {string} topic
 * @returns {string}
 */
export function topicAddress(topic) {
  return `#/topics/${encodeURIComponent(topic)}`;
}
