// The controls of one field.

import { byId, element, iconButton, small } from "dzx/dom.js";
import { choicesKey, closeChoices, isOpening, openChoices } from "dzx/edit/combobox.js";
import { sentence } from "dzx/panel/status.js";
import { dotted } from "dzx/util.js";
import { currentView } from "dzx/views.js";

/**
 * What the fields of a form belong to.
 * @typedef {object} Owner
 * @property {string} id No other form on the page has it.
 * @property {(name: string, text: string) => Promise<Error | undefined>} set
 * @property {(name: string) => Promise<Choice[]>} choices
 * @property {(label: string) => boolean} [isMixed] Whether several entries differ in a field.
 * @property {Finding[]} [findings]
 */

/** @type {(title: string, doc: string) => void} Shows what something means, below the form. */
export function explain(title, doc) {
  byId("field-help").replaceChildren(element("strong", {}, title), " ", doc);
}

/** @type {(owner: Owner, field: FieldForm, part: PartForm, set: (text: string) => void) => HTMLElement} */
function textControl(owner, field, { name, text, control }, set) {
  const isMixed = owner.isMixed?.(field.label) ?? false;
  const input = element("input", { type: "text", id: `${owner.id}-${name}`, ariaLabel: name.replace(/^(params|properties)\./, ""), autocomplete: "off", spellcheck: false });
  Object.assign(input, { defaultValue: isMixed ? "" : text, placeholder: isMixed ? "mixed" : "", title: text });
  const send = (/** @type {string} */ value) => {
    closeChoices();
    // It counts as the field's own from now on, so that leaving the box does not send it again.
    if (value !== input.defaultValue) set((input.value = input.defaultValue = value));
    else input.value = value;
  };
  /** @type {Promise<Choice[]> | undefined} */
  let choices;
  const hooks = { pick: send, explain: (/** @type {Choice} */ it) => explain(dotted([it.value, it.label]), it.doc) };
  let offered = Promise.resolve();
  const offer = () => (offered = openChoices(input, (choices ??= owner.choices(name)), hooks));
  const hasChoices = control === "choice" || control === "flag";
  input.onfocus = () => input.select();
  input.onblur = () => send(input.value);
  input.onkeydown = (event) => {
    // Enter may come before the list that it picks from.
    if (event.key === "Enter" && isOpening()) void offered.then(() => choicesKey(event) || send(input.value));
    else if (choicesKey(event)) return;
    else if (event.key === "Enter") send(input.value);
    else if (event.key === "Escape" && input.value !== input.defaultValue) input.value = input.defaultValue;
    else if (event.key === "Escape") currentView().element.focus();
    else if (event.key === "ArrowDown" && hasChoices) void offer();
    else return;
    event.preventDefault();
  };
  if (!hasChoices) return element("span", { className: control }, input);

  // The list of flags takes the whole game to make, so it waits to be asked for.
  input.oninput = input.onclick = () => (control === "choice" || choices) && offer();
  Object.assign(input, { role: "combobox", ariaExpanded: "false" }).setAttribute("aria-controls", "choices");
  const button = iconButton("down", `Values of ${field.label}`, () => {
    input.focus();
    if (input.ariaExpanded === "true") closeChoices();
    else void offer();
  });
  Object.assign(button, { tabIndex: -1, onmousedown: (/** @type {Event} */ event) => event.preventDefault() });
  const free = { id: `${input.id}-free`, title: "Take a free flag", ariaLabel: `Take a free flag for ${field.label}`, onclick: () => set("Free()") };
  return element("span", {}, input, button, control === "flag" && element("button", free, "Free"));
}

/** @type {(owner: Owner, field: FieldForm) => HTMLElement} */
export function fieldRow(owner, field) {
  const { label, doc, parts } = field;
  const note = small(dotted(parts.map((it) => it.words !== it.text && it.words)));
  const controls = parts.map((part) => {
    const id = `${owner.id}-${part.name}`;
    const set = async (/** @type {string} */ text) => {
      const error = await owner.set(part.name, text);
      if (!error) return;
      Object.assign(note, { textContent: sentence(error.message), className: "error" });
      const input = document.getElementById(id);
      if (input instanceof HTMLInputElement) Object.assign(input, { ariaInvalid: "true", defaultValue: part.text, value: part.text, checked: part.text === "true" });
    };
    if (part.control !== "check") return textControl(owner, field, part, set);
    const box = element("input", { type: "checkbox", id, checked: part.text === "true", indeterminate: owner.isMixed?.(label) ?? false });
    box.onchange = () => set(String(box.checked));
    return element("span", {}, box);
  });
  const level = owner.findings?.find((it) => it.field?.split(".")[0] === label)?.level ?? "";
  const name = element("label", { htmlFor: `${owner.id}-${parts[0]?.name}` }, label.replaceAll("_", " "));
  const row = element("div", { className: `field ${level} ${parts.length > 2 ? "tuple" : ""}` }, name, element("div", {}, element("div", { className: "parts" }, ...controls), note));
  for (const type of ["focusin", "pointerover"]) row.addEventListener(type, () => explain(label, doc));
  return row;
}
