// Every entry that is shown, by file and chunk. A group's rows are only made while it is open.

import { element, small } from "dzx/dom.js";
import { fileTitle, markRow, paged } from "dzx/panel/rows.js";
import { state } from "dzx/state.js";
import { grouped } from "dzx/util.js";

/** With no more entries than this, every group starts open. */
const FEW = 80;

/** @type {Map<string, boolean>} The groups that the user, or a selection, has opened or closed. */
const opened = new Map();

const groupKey = (/** @type {Chunk} */ { file, key }) => `${file.path}|${key}`;

/** @type {(key: string, isOpenAtFirst: boolean, head: (Node | string)[], count: number, content: () => Node[]) => HTMLElement} */
function group(key, isOpenAtFirst, head, count, content) {
  const summary = element("summary", { tabIndex: -1 }, element("span", {}, ...head), small(String(count)));
  const made = element("details", { open: opened.get(key) ?? isOpenAtFirst }, summary);
  let isFilled = made.open;
  if (isFilled) made.append(...content());
  made.ontoggle = () => {
    if (made.open === isFilled) return;
    opened.set(key, (isFilled = made.open));
    if (made.open) made.append(...content());
    else while (summary.nextSibling) summary.nextSibling.remove();
  };
  return made;
}

/** Opens the groups of the first selected entry, and says whether any was closed. */
export function openSelection() {
  const chunk = state.selected.at(0)?.chunk;
  const closed = (chunk ? [chunk.file.path, groupKey(chunk)] : []).filter((key) => !opened.get(key));
  for (const key of closed) opened.set(key, true);
  return closed.length > 0;
}

export function outline() {
  const [{ stage, listed }, isFew] = [state, state.listed.length <= FEW];
  const files = grouped(listed, (mark) => mark.chunk.file.path);
  const order = (/** @type {StageFile} */ { room }) => room ?? -1;
  return stage.files.filter((file) => files.has(file.path)).sort((a, b) => order(a) - order(b)).map((file) => {
    const marks = files.get(file.path) ?? [];
    const chunks = () => [...grouped(marks, (mark) => mark.chunk)].map(([chunk, own]) => {
      const isLayered = chunk.layer !== null && !chunk.key.includes("layer");
      const head = [chunk.title || chunk.key, " ", small(`${chunk.key}${isLayered ? ` (layer ${chunk.layer})` : ""}`)];
      const rows = () => paged(own, (mark) => markRow(stage, mark), own.indexOf(state.selected[0]) + 1);
      return group(groupKey(chunk), isFew && own.some((mark) => mark.pos), head, own.length, rows);
    });
    const isChosen = state.room !== undefined && file.room === state.room && file.kind === "Room";
    return group(file.path, isFew || isChosen || files.size === 1, [element("strong", {}, fileTitle(file))], marks.length, chunks);
  });
}
