// The legend, whose boxes hide kinds, layers and rooms.

import { index } from "dzx/data/index.js";
import { byId, element, item, picture, present, section } from "dzx/dom.js";
import { kindIcon, signIcon } from "dzx/panel/rows.js";
import { state, update, watch } from "dzx/state.js";
import { theme } from "dzx/top/brush.js";
import { LEVELS } from "dzx/top/marks.js";

/** @type {(key: string, ...words: (Node | string)[]) => HTMLElement} */
function box(key, ...words) {
  const onchange = () => {
    const hidden = new Set(state.hidden);
    if (!hidden.delete(key)) hidden.add(key);
    update({ hidden });
  };
  return item(element("label", {}, element("input", { type: "checkbox", checked: !state.hidden.has(key), onchange }), ...words));
}

function showLegend() {
  const { stage: { marks, layers, rooms }, ground: { regions, heights } } = state;
  const kinds = index.kinds.filter(({ kind }) => marks.some((mark) => mark.kind === kind));
  const hatches = index.hatches.filter(({ paint }) => regions.some((it) => it.paint === paint)).map((hatch) => {
    const strokes = { d: hatch.strokes, fill: "none", stroke: hatch.ink, transform: "translate(-8 -8)" };
    return item(picture({ d: "M-8-8h16v16h-16z", fill: hatch.fill[theme().side] }, strokes), hatch.title);
  });
  const signs = [
    ...index.changes.filter(() => marks.some((mark) => mark.change)).map((it) => item(signIcon(it), it.change)),
    ...LEVELS.filter(() => marks.some((mark) => mark.findings)).map((it) => item(signIcon(it), it.level)),
  ];
  const ramp = picture(...index.ramps[theme().side].map((colour, shade) => ({ d: `M${shade * 1.6 - 10}-8h2v16h-2z`, fill: colour })));
  byId("legend").replaceChildren(...present([
    section("Kinds", kinds.map((style) => box(`kind:${style.kind}`, kindIcon(style), style.title))),
    section("Layers", layers.length > 0 ? [box("layer:null", "None"), ...layers.map((layer) => box(`layer:${layer}`, String(layer)))] : []),
    section("Rooms", rooms.length > 1 && state.room === undefined ? rooms.map(([room]) => box(`room:${room}`, String(room))) : []),
    section("Legend", [...hatches, ...signs, ...(heights ? [item(ramp, heights)] : [])]),
  ]));
}

export function startLegend() {
  byId("legend").addEventListener("beforetoggle", showLegend);
  watch(["hidden"], () => (byId("hidden-count").textContent = state.hidden.size > 0 ? `${state.hidden.size} hidden` : ""));
}
