// The choices of stage, room, floor and layer.

import { index } from "dzx/data/index.js";
import { byId } from "dzx/dom.js";
import { visitPlace } from "dzx/navigate.js";
import { state, update, watch } from "dzx/state.js";
import { counted, dotted } from "dzx/util.js";

const [stage, room, storey, layer] = ["stage", "room", "storey", "layer"].map((id) => byId(id, HTMLSelectElement));

/** @type {(select: HTMLSelectElement, choices: (string | number)[][], chosen: string | number | undefined) => void} */
function offer(select, choices, chosen) {
  select.replaceChildren(new Option("All", ""), ...choices.map(([value, text]) => new Option(String(text), String(value))));
  select.disabled = choices.length === 0;
  select.value = String(chosen ?? "");
}

export function showStages() {
  const options = index.stages.map(({ id, name, title, errors, changes }) =>
    new Option(dotted([title, name, changes > 0 && counted(changes, "change"), errors > 0 && counted(errors, "error")]), id));
  stage.replaceChildren(...options.sort((a, b) => a.text.localeCompare(b.text)));
  stage.value = state.stage.id;
}

function showChoices() {
  const { rooms, layers } = state.stage;
  stage.value = state.stage.id;
  offer(room, rooms.map(([number, title]) => [number, title ? `${number} ${title}` : number]), state.room);
  offer(storey, state.ground.storeys.map(({ name }, at) => [at, name]).reverse(), state.storey);
  offer(layer, layers.length > 0 ? [["none", "None"], ...layers.map((it) => [it, it])] : [], state.layer === null ? "none" : state.layer);
}

export function startChoices() {
  const numberIn = (/** @type {HTMLSelectElement} */ { value }) => (value ? Number(value) : undefined);
  showStages();
  watch(["stage", "ground", "room", "storey", "layer"], showChoices);
  stage.onchange = () => visitPlace(stage.value);
  room.onchange = () => visitPlace(state.stage.id, numberIn(room));
  storey.onchange = () => update({ storey: numberIn(storey) });
  layer.onchange = () => update({ layer: layer.value === "none" ? null : numberIn(layer) });
}
