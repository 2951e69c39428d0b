// What the editor puts in the inspector.

import { index } from "dzx/data/index.js";
import { element, iconButton } from "dzx/dom.js";
import { addPoint, dropToFloor, duplicate, remove, setLayer, setRoom } from "dzx/edit/actions.js";
import { formOf, subjectOf } from "dzx/edit/form.js";
import { ask } from "dzx/edit/server.js";
import { fieldTable } from "dzx/panel/inspector.js";
import { state } from "dzx/state.js";

/**
 * A choice of layer or of room. `null` is none.
 * @type {(name: string, choices: [number | null, string][], own: (number | null)[], set: (to: number | null) => Promise<unknown>) => HTMLElement}
 */
function choice(name, choices, own, set) {
  const select = element("select", { id: `own-${name.toLowerCase()}`, ariaLabel: `${name} of the selection`, title: `Move to another ${name.toLowerCase()}` });
  const chosen = new Set(own).size === 1 ? String(own[0]) : "";
  select.append(...(chosen ? [] : [new Option(`${name}: mixed`, "")]), ...choices.map(([value, text]) => new Option(text, String(value))));
  select.value = chosen;
  select.onchange = async () => {
    if (select.value && (await set(select.value === "null" ? null : Number(select.value)))) select.value = chosen;
  };
  return select;
}

/** @param {Mark[]} marks */
function actions(marks) {
  const [{ rooms, files }, isPoint] = [state.stage, state.point !== undefined];
  /** @type {[number | null, string][]} */
  const layers = Array.from({ length: index.layers }, (_, layer) => [layer, `Layer ${layer}`]);
  /** @type {[number | null, string][]} */
  const homes = [...(files.some((it) => it.kind === "Stage") ? [/** @type {[null, string]} */ ([null, "Stage file"])] : []), ...rooms.map(([room]) => /** @type {[number, string]} */ ([room, `Room ${room}`]))];
  const canTravel = homes.length > 1 && marks.every((mark) => ["Room", "Stage"].includes(mark.chunk.file.kind ?? ""));
  return element(
    "section",
    { className: "actions" },
    marks.every((mark) => mark.chunk.canLayer) && choice("Layer", [[null, "No layer"], ...layers], marks.map((it) => it.chunk.layer), setLayer),
    canTravel && choice("Room", homes, marks.map((it) => it.chunk.file.room), setRoom),
    marks.some((mark) => mark.canMove) && iconButton("floor", "Drop onto the floor (G)", dropToFloor),
    marks.length === 1 && marks[0].points && iconButton("add", "Add a point", addPoint),
    !isPoint && iconButton("copy", "Duplicate (Ctrl+D)", duplicate),
    iconButton("remove", isPoint ? "Delete the point (Delete)" : "Delete (Delete)", remove),
  );
}

/** @type {Mode["inspect"]} */
export async function inspect(selected) {
  const marks = selected.filter((mark) => mark.change !== "Removed");
  if (marks.length === 0) return { fields: selected.length === 1 ? [fieldTable(selected[0])] : [], links: [], flags: [] };
  const subject = subjectOf(marks);
  const [entry] = subject.entries;
  const [form, { links, flags }] = await Promise.all([formOf(subject), marks.length > 1 ? { links: [], flags: [] } : ask("relations", { entry })]);
  return {
    actions: actions(marks),
    fields: form.hasChildNodes() ? [element("section", {}, form)] : [],
    links,
    flags: flags.map((/** @type {Flag} */ own, /** @type {number} */ flag) => ({ ...own, users: () => ask("flagUsers", { entry, flag }) })),
  };
}
