// The keys that work in every view, and the help that lists them.

import { byId, element, takesText } from "dzx/dom.js";
import { say } from "dzx/panel/status.js";
import { select, state, update } from "dzx/state.js";
import { currentView, fit, frameSelection } from "dzx/views.js";

/**
 * @typedef {object} Shortcut
 * @property {string} does
 * @property {string} shown How the help writes its keys.
 * @property {Record<string, () => void>} keys Such as `f`, `Control+z` and `Shift+ArrowUp`.
 * @property {"always" | "untouched"} [inText] It also works in a box of text, or in one that has not been typed in.
 */

/** @type {Shortcut[]} */
const shortcuts = [];

/** @param {Shortcut[]} more */
export function addShortcuts(...more) {
  shortcuts.push(...more);
}

/** Command counts as Control. Shift is left out where it only picks the sign. */
function nameOf(/** @type {KeyboardEvent} */ event) {
  const isAltGraph = event.getModifierState("AltGraph");
  const isSign = event.key.length === 1 && event.key.toLowerCase() === event.key.toUpperCase();
  const held = [(event.ctrlKey || event.metaKey) && !isAltGraph && "Control", event.altKey && !isAltGraph && !isSign && "Alt", event.shiftKey && !isSign && "Shift"];
  return [...held.filter(Boolean), event.key.length === 1 ? event.key.toLowerCase() : event.key].join("+");
}

function showHelp() {
  const rows = [...currentView().help, ...shortcuts.map(({ does, shown }) => [does, shown])];
  byId("keys").replaceChildren(...rows.map(([does, how]) => element("tr", {}, element("th", { scope: "row" }, does), element("td", {}, how))));
  byId("help", HTMLDialogElement).showModal();
}

function escape() {
  say("");
  if (state.placing) update({ placing: undefined });
  else select([]);
  currentView().element.focus();
}

/** @param {Mode} mode */
export function startKeys(mode) {
  const nudge = (/** @type {Point} */ direction) => () => mode.commit({ slide: currentView().step(direction) });
  shortcuts.unshift(
    { does: "Show everything, or the selection", shown: "0, F", keys: { 0: fit, f: frameSelection } },
    { does: "Search", shown: "/", keys: { "/": () => byId("search", HTMLInputElement).select() } },
    { does: "Go to the selection's fields", shown: "I", keys: { i: () => byId("details").focus() } },
    { does: "Clear the selection", shown: "Escape", keys: { Escape: escape } },
    {
      does: "Move the selection a step",
      shown: "Shift with an arrow",
      keys: { "Shift+ArrowLeft": nudge([-1, 0]), "Shift+ArrowRight": nudge([1, 0]), "Shift+ArrowUp": nudge([0, -1]), "Shift+ArrowDown": nudge([0, 1]) },
    },
  );
  addShortcuts({ does: "This help", shown: "?", keys: { "?": showHelp } });
  byId("show-help").onclick = showHelp;
  byId("close-help").onclick = () => byId("help", HTMLDialogElement).close();
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !event.key || document.querySelector("dialog[open]")) return;
    const name = nameOf(event);
    const shortcut = shortcuts.find((it) => Object.hasOwn(it.keys, name));
    const { target } = event;
    const isTypedIn = target instanceof HTMLInputElement && target.value !== target.defaultValue;
    const isFree = !takesText(target) || shortcut?.inText === "always" || (!isTypedIn && (shortcut?.inText === "untouched" || name === "Escape"));
    if (!shortcut || !isFree || (name === "Escape" && document.querySelector(":popover-open"))) return;
    event.preventDefault();
    shortcut.keys[name]();
  });
}
