// All about what is selected: an entry, several, a place on the floor, or else the stage.

import { styleOf, summaryOf } from "dzx/data/index.js";
import { fieldsOf, markAt } from "dzx/data/stage.js";
import { byId, element, item, linkButton, present, released, section, small } from "dzx/dom.js";
import { floorsAt } from "dzx/floor.js";
import { fileTitle, kindIcon, linkTo, signNamed, wordsFor } from "dzx/panel/rows.js";
import { complain, give } from "dzx/panel/status.js";
import { state, update, watch } from "dzx/state.js";
import { counted, dotted, flat, floatText, grouped, positionText, turns } from "dzx/util.js";
import { deedOf } from "dzx/views.js";

/** @typedef {import("dzx/dom.js").Child} Child */

const panel = byId("details");
const startShowing = turns();
/** @type {Mode} */
let mode;
/** What was shown last, so that another thing starts at the top. */
let subject = "";

/** @param {Mark} mark */
export function fieldTable(mark) {
  const rows = fieldsOf(mark).map(([name, doc, value]) => element("tr", { title: doc }, element("th", { scope: "row" }, name), element("td", {}, value)));
  return element("section", {}, element("h2", {}, "Fields"), element("table", {}, ...rows));
}

/** @param {Finding} finding */
const findingItem = ({ level, code, message, effect, cure }) =>
  element("li", { className: `finding ${level}` }, element("strong", {}, `${level} ${code}`), " ", message, element("p", {}, small(`${effect} ${cure}`)));

/** @type {(flag: Flag, at: number) => HTMLElement} */
function flagItem(flag, at) {
  const name = `${flag.name} ${flag.scope}`;
  const lit = state.flag?.name === name ? state.flag : undefined;
  const toggle = () => (lit ? update({ flag: undefined }) : flag.users().then((users) => update({ flag: { name, users } }), complain));
  const button = Object.assign(linkButton(flag.name, toggle), { id: `flag-${at}`, ariaPressed: String(Boolean(lit)), title: "Show all who use it" });
  const users = lit?.users.map((user) => item(element("strong", {}, deedOf(user.access)), " ", linkTo(user)));
  return item(button, " ", small(dotted([flag.scope, users && counted(users.length, "use")])), users && element("ul", {}, ...users));
}

/** @type {(title: Child[], ...lines: string[]) => HTMLElement} */
const heading = (title, ...lines) => element("header", {}, element("h1", {}, ...title), ...lines.map((line) => line && element("p", {}, small(line))));

/** @type {(marks: Mark[]) => Promise<Child[]>} */
async function aboutMarks(marks) {
  const [mark] = marks;
  const { actions, fields, links, flags } = await mode.inspect(marks);
  if (marks.length > 1) {
    const sorts = [...grouped(marks, (it) => it.title || it.name)].map(([title, own]) => (own.length > 1 ? `${own.length} × ${title}` : title));
    return [heading([`${marks.length} entries`], sorts.join(", ")), actions, ...fields];
  }
  const head = heading([kindIcon(styleOf(mark)), mark.name, small(dotted([mark.title !== mark.chunk.title && mark.title, wordsFor(mark)]))], `${mark.chunk.key} ${mark.index} in ${mark.chunk.file.path}`);
  const findings = section("Findings", (mark.findings ?? []).map(findingItem));
  return [
    head,
    actions,
    section("Links", links.map((link) => item(linkTo(link)))),
    ...fields,
    section("Flags", flags.map(flagItem)),
    section(mark.change ?? "", mark.difference?.split("\n").map((line) => item(element("code", {}, line))) ?? []),
    // They come and go as a form is filled in, which must not move its fields.
    findings && Object.assign(findings, { id: "own-findings" }),
  ];
}

/** @type {(spot: Spot) => Promise<Child[]>} */
async function aboutFloor(spot) {
  const text = positionOf(spot);
  const copy = element("button", { id: "copy-position", onclick: () => give(text, floorNote(spot)) }, "Copy");
  const place = element("section", { className: "inline" }, element("code", {}, text), copy);
  const title = spot.room === null ? "" : fileTitle({ room: spot.room, path: "" });
  return [heading([spot.hasFloor ? "Floor" : "No floor"], title, floorNote(spot)), place, ...((await mode.inspectFloor?.(spot)) ?? [])];
}

const positionOf = (/** @type {Spot} */ { pos }) => `pos: ${positionText(pos, state.stage.marks.some((it) => it.isWhole))}`;

/** @param {Spot} spot */
function floorNote({ pos, hasFloor }) {
  const floors = floorsAt(flat(pos));
  const own = floors.find((it) => Math.abs(it.height - pos[1]) < 1);
  const others = floors.filter((it) => it !== own && !it.isVoid).map((it) => floatText(it.height));
  const notes = [!hasFloor && "No floor is known here, so y is that of the nearest entry.", own?.isVoid && "This floor is a void.", others.length > 0 && `Other floors here: y ${others.join(", ")}.`];
  return notes.filter(Boolean).join(" ");
}

/** @returns {Child[]} */
function aboutStage() {
  const { stage } = state;
  const { name = "", title, game = "" } = summaryOf(stage.id) ?? {};
  const sizes = dotted([counted(stage.rooms.length, "room"), counted(stage.marks.length, "entry", "entries"), stage.layers.length > 0 && counted(stage.layers.length, "layer")]);
  const hints = mode.canEdit
    ? ["Click an entry to edit it, then drag it to move it.", "Click the floor for its position and its surface.", "Press N to add something, and ? for all the keys."]
    : ["Click an entry to see its fields.", "Drag a selected actor for the command that moves it.", "Click the floor to copy a position."];
  return [
    heading([title ?? name], dotted([title && name, game]), sizes),
    element("section", { className: "empty" }, ...hints.map((hint) => element("p", {}, hint))),
    section("Findings", stage.findings.filter((it) => !it.to || !markAt(stage, it.to)).slice(0, 50).map(findingItem)),
  ];
}

async function show() {
  const [isLatest, { selected, pin, stage }] = [startShowing(), state];
  panel.ariaBusy = "true";
  const parts = await (selected.length > 0 ? aboutMarks(selected) : pin ? aboutFloor(pin) : Promise.resolve(aboutStage()))
    .catch((error) => [element("section", { className: "error" }, signNamed("error"), error.message)]);
  await released();
  if (!isLatest()) return;
  const now = selected.map(({ chunk, index }) => [chunk.file.path, chunk.key, index]).join() || `${stage.id} ${pin?.pos}`;
  keepingFocus(now === subject, () => panel.replaceChildren(...present(parts)));
  if (now !== subject) panel.scrollTo(0, 0);
  subject = now;
  panel.ariaBusy = "false";
}

/**
 * Gives the focus, and what was being typed, to the new control with the same id.
 * @type {(isSame: boolean, replace: () => void) => void}
 */
function keepingFocus(isSame, replace) {
  const old = panel.contains(document.activeElement) ? document.activeElement : null;
  if (old instanceof HTMLElement) old.onblur = null;
  replace();
  if (!old) return;
  const next = (isSame && document.getElementById(old.id)) || panel;
  next.focus({ preventScroll: true });
  if (old instanceof HTMLInputElement && next instanceof HTMLInputElement && old.type === "text") {
    if (old.value === old.defaultValue) return next.select();
    next.value = old.value;
    next.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

/** @param {Mode} chosen */
export function startInspector(chosen) {
  mode = chosen;
  watch(["selected"], () => {
    const isUser = (/** @type {FlagUser} */ { to }) => to !== null && state.selected.includes(/** @type {Mark} */ (markAt(state.stage, to)));
    if (!state.flag?.users.some(isUser)) update({ flag: undefined });
  });
  watch(["stage", "selected", "point", "pin", "flag"], show);
  watch(["pin"], () => state.pin && !mode.canEdit && give(positionOf(state.pin), floorNote(state.pin)));
}
