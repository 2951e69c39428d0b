// The line under the view. It says what just happened, and each new action replaces it.

import { byId, element, linkButton } from "dzx/dom.js";

/** @typedef {[text: string, act: () => void]} Offer */

const output = byId("output", HTMLInputElement);

/** @type {(text: string, offers?: Offer[], level?: string) => void} */
export function say(text, offers = [], level = "") {
  byId("status").className = level;
  byId("status").replaceChildren(element("span", {}, text), ...offers.map(([words, act]) => linkButton(words, act)));
  byId("given").hidden = true;
  output.value = "";
}

/** dzx's messages are clauses. One that starts with a name or a path keeps its letter case. */
export const sentence = (/** @type {string} */ text) => text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");

/** @type {(error: unknown, offers?: Offer[]) => void} */
export function complain(error, offers = []) {
  say(sentence(error instanceof Error ? error.message : String(error)), offers, "error");
}

/**
 * Shows a position or a command, and copies it.
 * @type {(text: string, note: string, offers?: Offer[]) => Promise<void>}
 */
export async function give(text, note, offers) {
  const show = (/** @type {string} */ words) => {
    say(words, offers);
    output.value = text;
    byId("given").hidden = false;
  };
  show(note);
  const outcome = await navigator.clipboard?.writeText(text).then(() => "Copied.", () => undefined);
  if (output.value === text) show(`${outcome ?? "The browser would not copy this; copy it from below."} ${note}`);
}

byId("copy").onclick = () => give(output.value, "");
output.onfocus = () => output.select();
