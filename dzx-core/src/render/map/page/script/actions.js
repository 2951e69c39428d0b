// What the user can do.

const output = byId("output", HTMLInputElement);
const say = (/** @type {string} */ text) => Object.assign(byId("status", HTMLElement), { textContent: text, title: text });

/** @type {(select: HTMLSelectElement, choices: [string | number, string][]) => void} */
function offer(select, choices) {
  select.replaceChildren(new Option("All", ""), ...choices.map(([value, text]) => new Option(text, String(value))));
  select.disabled = choices.length === 0;
}

/** Brings all that is shown into line with the choices. */
function refresh() {
  const isShown = (/** @type {Mark} */ mark) =>
    !state.hiddenKinds.has(mark.kind) && inRoom(mark.rooms) && inLayer(mark.layers) && inStorey(mark.tier);
  state.marks = currentStage().marks.filter(isShown).sort((a, b) => rankOf(a.kind) - rankOf(b.kind));
  state.matches = controls.search.value.trim() ? new Set(matching(state.stage)) : undefined;
  showEntries();
  redraw();
}

/** @param {number} place */
function openStage(place) {
  const { rooms, storeys, layers } = stageAt(place);
  Object.assign(state, { stage: place, selected: undefined, moved: undefined, pin: undefined });
  controls.stage.value = String(place);
  offer(controls.room, rooms.map(([room, title]) => [room, title ? `${room} ${title}` : String(room)]));
  offer(controls.storey, storeys.map((storey, at) => /** @type {[number, string]} */ ([at, storey.name])).reverse());
  offer(controls.layer, (layers.length > 0 ? ["none", ...layers] : []).map((it) => [it, it === "none" ? "None" : String(it)]));
  light(state.flag);
  refresh();
  showLegend();
  showDetails();
  fit();
}

/** @param {Flag | undefined} flag */
function light(flag) {
  /** @type {Map<Mark, string[]>} */
  const access = new Map();
  for (const user of flag?.users ?? []) {
    const mark = user.to?.[0] === state.stage && currentStage().marks[user.to[1]];
    if (mark) access.set(mark, [...new Set([...(access.get(mark) ?? []), ...user.access])]);
  }
  Object.assign(state, { flag, lit: new Map([...access].map(([mark, deeds]) => [mark, deedOf(deeds)])) });
  redraw();
}

/** @param {Mark | undefined} mark */
function choose(mark) {
  Object.assign(state, { selected: mark, moved: undefined, pin: undefined });
  if (!mark || !state.lit.has(mark)) light(undefined);
  showDetails();
  showEntries();
  byId("details", HTMLElement).parentElement?.scrollTo(0, 0);
  history.replaceState(null, "", hashOf(state.stage, mark && currentStage().marks.indexOf(mark)));
  redraw();
}

/** @type {(stage: number, mark?: number) => string} */
const hashOf = (stage, mark) => `#${stage}${mark === undefined ? "" : `/${mark}`}`;

/**
 * Goes to an entry, in a way that the browser's Back button undoes.
 * @param {Address} address
 */
function visit([stage, mark]) {
  history.pushState(null, "", hashOf(stage, mark));
  followHash();
  byId("details", HTMLElement).focus();
}

/** Shows the stage and entry that the address names, undoing whatever choice hides the entry. */
function followHash() {
  const [wanted, place] = (location.hash.match(/\d+/g) ?? []).map(Number);
  const stage = wanted < index.stages.length ? wanted : 0;
  const isElsewhere = stage !== state.stage || controls.room.length === 0;
  if (isElsewhere) openStage(stage);
  /** @type {Mark | undefined} */
  const mark = currentStage().marks[place];
  if (mark) {
    const room = String(mark.rooms.find((own) => currentStage().rooms.some((it) => it[0] === own)) ?? "");
    const changesRoom = !inRoom(mark.rooms) || (isElsewhere && room !== "");
    if (changesRoom) controls.room.value = room;
    if (!inLayer(mark.layers)) controls.layer.value = "";
    if (!inStorey(mark.tier)) controls.storey.value = "";
    if (state.hiddenKinds.delete(mark.kind)) showLegend();
    refresh();
    if (changesRoom) fit();
    if (mark.pos) [view.x, view.z] = flat(mark.pos);
    say(`Selected ${mark.name}, ${mark.address}.`);
  }
  choose(mark);
}

/**
 * Shows a position or a command, and copies it.
 * @type {(text: string, note: string) => Promise<void>}
 */
async function give(text, note) {
  output.value = text;
  try {
    await navigator.clipboard.writeText(text);
    say(`Copied. ${note}`);
  } catch {
    say(`The browser would not copy this; copy it from below. ${note}`);
  }
}

/** @type {(pixel: Point) => Point} */
function wholePlace(pixel) {
  const [x, z] = toWorld(pixel);
  return [Math.round(x), Math.round(z)];
}

/**
 * Copies the position of the top floor that is shown at a pixel.
 * @param {Point} pixel
 */
function copyFloor(pixel) {
  const [place, top] = [wholePlace(pixel), currentStorey()?.top ?? Infinity];
  const floors = floorsAt(place);
  const floor = floors.find((it) => it.height < top);
  const away = (/** @type {Placed} */ mark) => distance(flat(mark.pos), place);
  const nearest = state.marks.filter(isPlaced).sort((a, b) => away(a) - away(b)).at(0);
  const others = floors.filter((it) => it !== floor && !it.isVoid).map((it) => floatText(it.height));
  const notes = [
    !floor && `No floor is known here, so y is ${nearest ? `that of the nearest entry, ${nearest.name}` : "0"}.`,
    floor && (floor.isVoid ? "This floor is a void." : "It lies on the floor."),
    others.length > 0 && `Other floors here: y ${others.join(", ")}.`,
  ];
  state.pin = [place[0], floor?.height ?? nearest?.pos[1] ?? 0, place[1]];
  void give(`pos: ${positionText(state.pin, currentStage().marks.some((it) => it.isWhole))}`, notes.filter(Boolean).join(" "));
  redraw();
}

/**
 * Selects the mark at a pixel, or the next if several are there; or else copies the floor.
 * @param {Point} pixel
 */
function activate(pixel) {
  const marks = marksAt(pixel);
  if (marks.length === 0) return copyFloor(pixel);
  const mark = marks[(marks.findIndex((it) => it === state.selected) + 1) % marks.length];
  choose(mark);
  say(`Selected ${mark.name}, ${mark.address}.${marks.length > 1 ? ` Again for the next of the ${marks.length} here.` : ""}`);
}

/**
 * Gives the command that moves the selected actor to a place.
 * @param {Point} place
 */
function moveSelected(place) {
  const mark = state.selected;
  if (!mark?.pos || !mark.query) return void say("Select an entry that has a pos to move it.");
  const { pos, hasFloor } = landing(mark.pos, place);
  const { command } = currentStage().files[mark.file];
  const text = positionText(pos, mark.isWhole);
  const height = hasFloor ? "It keeps its height above the floor." : "No floor is known there, so it keeps its y.";
  state.moved = pos;
  if (command) void give(`${command[0]} ${mark.query} "pos=${text}" ${command[1]}`, `Run it where you ran dzx map. ${height}`);
  else void give(`pos: ${text}`, `A command cannot name this source. ${height}`);
  redraw();
}
