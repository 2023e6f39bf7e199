// Asks for the token when the daemon wants one.

import { hasToken, setToken } from "./api.js";
import { byId } from "./dom.js";

const [form, token, refused, forget] = ["sign-in", "token", "refused", "forget"].map(byId);

/**
 * @param {() => void} onGiven
 * @param {() => void} onForgotten
 */
export function attach(onGiven, onForgotten) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setToken(token.value.trim());
    form.reset();
    onGiven();
  });
  forget.addEventListener("click", () => {
    setToken(null);
    onForgotten();
  });
}

/** @param {boolean} locked */
export function draw(locked) {
  const appears = locked && form.hidden;
  form.hidden = !locked;
  refused.hidden = !hasToken();
  forget.hidden = locked || !hasToken();
  if (appears) token.focus();
}
