// The form of the floor or wall that has been clicked: its exit, its material and the rest.

import { element, small } from "dzx/dom.js";
import { explain } from "dzx/edit/field.js";
import { fieldRows } from "dzx/edit/form.js";
import { Refusal, ask } from "dzx/edit/server.js";
import { act, edit } from "dzx/edit/sync.js";
import { state, update } from "dzx/state.js";

/** Half the side of each square that is offered. */
const RADII = [50, 100, 150, 250, 500, 1000];

/** @type {number | null} Without one, an edit is for the whole face. */
let radius = null;

/** @type {(side: string, pin: Spot) => HTMLElement} */
function extent(side, pin) {
  const select = element("select", { id: "extent", ariaLabel: "How much of it changes" });
  select.append(new Option(`This flat part of the ${side}`, ""), ...RADII.map((it) => new Option(`A square of ${2 * it} units`, String(it))));
  select.value = String(radius ?? "");
  select.onchange = () => {
    radius = select.value ? Number(select.value) : null;
    update({ pin: { ...pin } });
  };
  return select;
}

/** @type {NonNullable<Mode["inspectFloor"]>} */
export async function inspectFloor(pin) {
  const [stage, area] = [state.stage.id, { pos: pin.pos, room: pin.room, radius }];
  /** @type {SurfaceForm | undefined} */
  const surface = pin.hasFloor ? await ask("surface", { stage, area }).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error))) : undefined;
  if (state.pin === pin) update({ area: surface?.canEdit ? surface.triangles : undefined });
  if (!surface) return [];
  const { side, words, canEdit, form } = surface;
  const head = [element("h2", {}, `Surface of the ${side}`), element("p", {}, words)];
  if (!canEdit) return [element("section", {}, ...head, small("The collision of this game's scenes cannot be changed."))];

  /** @type {(label: string, action: Action, after?: Parameters<typeof act>[1]) => Promise<Error | undefined>} */
  const send = (label, action, after) => act(() => (state.stage.id === stage ? edit(label, { ...action, area }) : undefined), after);
  const rows = await fieldRows({
    id: "surface",
    set: (field, text) => send(`${field} of the ${side}`, { type: "setSurface", field, text }),
    choices: (field) => ask("surfaceChoices", { stage, area, field }),
  }, form.fields);
  const addExit = () => send("new exit", { type: "addExit" }, () => ["Now say where it leads.", []]);
  const button = side === "floor" && element("button", { id: "add-exit", title: "Add an exit that Link takes by standing here", onclick: addExit }, "New exit");
  if (!document.activeElement?.closest(".form")) explain("", "");
  return [element("section", { className: "surface" }, ...head, element("div", { className: "inline" }, extent(side, pin), button), element("div", { className: "form" }, ...rows))];
}
