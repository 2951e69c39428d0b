// What a search finds: places, and then entries, those of this stage first.

import { index, summaryOf } from "dzx/data/index.js";
import { markAt } from "dzx/data/stage.js";
import { element } from "dzx/dom.js";
import { visitPlace } from "dzx/navigate.js";
import { markRow, paged, row, rowText } from "dzx/panel/rows.js";
import { isQuery, matchingMarks, matchingPlaces } from "dzx/search.js";
import { inShownRoom, state } from "dzx/state.js";
import { counted, grouped } from "dzx/util.js";

/** @typedef {{stage: Stage, mark: Mark}} Match */

const MOST_PLACES = 12;

/** @type {string | undefined} The search for which the other stages have been asked for. Reading them all is slow. */
let widened;

/** @type {(source: Source, id: string) => Promise<Stage>} */
const stageOf = async (source, id) => (id === state.stage.id ? state.stage : source.stage(id));

/** @type {(source: Source, text: string) => Promise<Match[]>} */
async function matches(source, text) {
  const ownFirst = (/** @type {string[]} */ ids) => ids.toSorted((a, b) => Number(b === state.stage.id) - Number(a === state.stage.id));
  /** @type {Match[][]} */
  const found = [];
  if (source.find && isQuery(text)) {
    const refs = grouped(await source.find(text, widened === text ? undefined : state.stage.id), (ref) => ref[0]);
    for (const id of ownFirst([...refs.keys()])) {
      const stage = await stageOf(source, id);
      found.push((refs.get(id) ?? []).flatMap((ref) => markAt(stage, ref) ?? []).map((mark) => ({ stage, mark })));
    }
  } else {
    for (const id of source.isAtHand || widened === text ? ownFirst(index.stages.map((it) => it.id)) : [state.stage.id]) {
      // A stage that cannot be read says so when it is opened.
      const stage = await stageOf(source, id).catch(() => undefined);
      if (stage) found.push(matchingMarks(stage, text).map((mark) => ({ stage, mark })));
    }
  }
  const isElsewhere = (/** @type {Match} */ { stage, mark }) => stage.id !== state.stage.id || !inShownRoom(mark);
  return found.flat().sort((a, b) => Number(isElsewhere(a)) - Number(isElsewhere(b)));
}

/**
 * @param {Source} source
 * @param {() => void} again Searches anew.
 * @returns {Promise<{rows: Node[], count: string, own: Set<Mark> | undefined}>}
 */
export async function results(source, again) {
  const text = state.search;
  /** @type {Match[]} */
  let found;
  try {
    found = await matches(source, text);
  } catch (error) {
    return { rows: [element("p", { className: "error" }, /** @type {Error} */ (error).message)], count: "The query has a mistake", own: undefined };
  }
  const places = matchingPlaces(text).slice(0, MOST_PLACES).map(({ stage, room, title, where }) =>
    row(() => visitPlace(stage, room), element("span", { className: "tag" }, room === undefined ? "Stage" : "Room"), rowText(title, where)));
  const entries = paged(found, ({ stage, mark }) => {
    const where = [stage.id !== state.stage.id && summaryOf(stage.id)?.name, mark.rooms.length === 1 && `room ${mark.rooms}`, mark.chunk.layer !== null && `layer ${mark.chunk.layer}`];
    return markRow(stage, mark, where.filter(Boolean).join(" "));
  });
  const widen = row(() => {
    widened = text;
    again();
  }, element("span", { className: "link" }, "Search every stage"));
  const isNarrow = !source.isAtHand && widened !== text && index.stages.length > 1;
  const own = found.filter((it) => it.stage.id === state.stage.id).map((it) => it.mark);
  return {
    rows: [...places, ...entries, ...(isNarrow ? [widen] : [])],
    count: `${counted(found.length, "match", "matches")}${isNarrow ? " in this stage" : ""}`,
    // With nothing to stand out, the rest need not fade.
    own: own.some((mark) => mark.pos) ? new Set(own) : undefined,
  };
}
