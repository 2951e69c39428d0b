// The page that `dzx map` writes. It changes no file: a move gives the command that makes it.

import { embedded, relationsOf } from "dzx/data/embedded.js";
import { fieldsOf } from "dzx/data/stage.js";
import { layersText, movable, posesAfter, remarksOn } from "dzx/gesture.js";
import { fieldTable } from "dzx/panel/inspector.js";
import { give, say } from "dzx/panel/status.js";
import { start } from "dzx/start.js";
import { state, update } from "dzx/state.js";
import { mapView } from "dzx/top/view.js";
import { positionText } from "dzx/util.js";
import { addView } from "dzx/views.js";

/** @type {Map<Mark, Set<string>>} The positions that earlier commands may have given each entry. */
const offered = new Map();
/** A disc's first command makes a mod, and later ones add to it. */
let hasMod = false;
/** @type {{preview: Map<Mark, Pose>, by: Point} | undefined} The last move. Steps with the keys add to it. */
let last;

/**
 * The command that moves an entry. It misses, and so changes nothing, if another has taken its index.
 * @type {(mark: Mark, pos: string, addsToMod: boolean) => string | undefined}
 */
function commandFor(mark, pos, addsToMod) {
  const command = mark.chunk.file.commands.at(addsToMod ? -1 : 0);
  if (!command || mark.chunk.query === null) return undefined;
  const original = fieldsOf(mark).find(([name]) => name === "pos")?.[2];
  const places = [original, ...(offered.get(mark) ?? [])].map((it) => `pos = ${it}`);
  const where = `${mark.chunk.query} and index = ${mark.index}${mark.query} and ${places.length > 1 ? `(${places.join(" or ")})` : places[0]}`;
  return `${command[0]} "${where}" "pos=${pos}" ${command[1]}`;
}

/** @type {(mark: Mark, to: Position, addsToMod: boolean) => void} */
function offerMove(mark, to, addsToMod) {
  const pos = positionText(to, mark.isWhole);
  const [command, { floor, room, copies }] = [commandFor(mark, pos, addsToMod), remarksOn(mark, to)];
  const notes = [
    command ? "Run it where you ran dzx map." : "A command cannot name this source.",
    floor ? "It keeps its height above the floor." : "No floor is known there, so it keeps its y.",
    room !== undefined && `It lands in room ${room}, but stays in room ${mark.chunk.file.room}'s file.`,
    copies.length > 0 && `Its copies on ${layersText(copies)} stay.`,
  ];
  /** @type {[string, () => void][]} */
  const other = [[addsToMod ? "There is no mod yet" : "The mod exists already", () => offerMove(mark, to, !addsToMod)]];
  void give(command ?? `pos: ${pos}`, notes.filter(Boolean).join(" "), mark.chunk.file.commands.length > 1 ? other : []);
  offered.set(mark, new Set([...(offered.get(mark) ?? []), pos]));
  hasMod = true;
}

/** @param {Gesture} gesture */
function commit(gesture) {
  const [mark, ...others] = movable();
  if (!mark || others.length > 0 || mark.points || !("slide" in gesture)) {
    update({ preview: new Map() });
    return say("Select one entry that has a pos to move it.");
  }
  // A drag makes a preview of its own, so if that of the last move is still shown, this is a key.
  const before = last?.preview === state.preview ? last.by : [0, 0];
  /** @type {Point} */
  const by = [before[0] + gesture.slide[0], before[1] + gesture.slide[1]];
  last = { by, preview: posesAfter({ slide: by }) };
  update({ preview: last.preview });
  offerMove(mark, state.preview.get(mark)?.pos ?? mark.pos, hasMod);
}

addView("map", "Map", mapView);
await start({
  source: embedded,
  canEdit: false,
  commit,
  inspect: async ([mark, ...others]) => (others.length > 0 ? { fields: [], links: [], flags: [] } : { fields: [fieldTable(mark)], ...relationsOf(mark) }),
});
