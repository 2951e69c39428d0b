// The plain search: every word has to be somewhere in an entry, a stage's name or a room's.

import { index, summaryOf } from "dzx/data/index.js";
import { fieldsOf } from "dzx/data/stage.js";
import { remembered } from "dzx/util.js";

/** Whether a search is written as a query, which only dzx can run. */
export const isQuery = (/** @type {string} */ text) => /^[\s(]*[\w.&\s]+(?:[=~]|[!<>]=?\s*[-\d]|!=|\bin\s*\()|\bnear\s*\(/i.test(text);

/** `field: value` counts as one word. */
const wordsOf = (/** @type {string} */ text) => text.toLowerCase().match(/[^\s:]+:\s*\S*|\S+/g) ?? [];

const textOf = remembered((/** @type {Mark} */ mark) =>
  [mark.name, mark.title, mark.label, mark.kind, `${mark.chunk.key} ${mark.index}`, mark.change, mark.values].join("\n").toLowerCase());

/**
 * A number has to be equal, however it is written. Text only has to be there.
 * @type {(mark: Mark, name: string, wanted: string) => boolean}
 */
function hasField(mark, name, wanted) {
  const number = wanted === "" ? NaN : Number(wanted);
  const fits = (/** @type {string} */ value) =>
    Number.isNaN(number) ? value.toLowerCase().includes(wanted) : value.split(/[(), ]+/).some((part) => part !== "" && Number(part) === number);
  const isNamed = (/** @type {string} */ own) => own === name || own.startsWith(`${name}_`) || own.endsWith(`_${name}`);
  return mark.fields.some(([own]) => isNamed(own)) && fieldsOf(mark).some(([own, , value]) => isNamed(own) && fits(value));
}

/**
 * The entries of a stage that hold every word, those with just that name or title first.
 * @type {(stage: Stage, text: string) => Mark[]}
 */
export function matchingMarks(stage, text) {
  const tests = wordsOf(text).map((word) => {
    const [, name, value] = word.match(/^([^:]+):\s*"?(.*?)"?$/) ?? [];
    if (name) return (/** @type {Mark} */ mark) => hasField(mark, name, value);
    const rooms = stage.rooms.filter(([, title]) => title?.toLowerCase().includes(word)).map(([room]) => room);
    return (/** @type {Mark} */ mark) =>
      textOf(mark).includes(word) || mark.rooms.some((room) => rooms.includes(room)) || mark.findings?.some((it) => it.level === word || it.code.includes(word));
  });
  const whole = text.trim().toLowerCase();
  const rank = (/** @type {Mark} */ mark) => {
    const names = [mark.name, mark.title, mark.label ?? ""].map((it) => it.toLowerCase());
    return names.includes(whole) ? 0 : names.some((it) => it.includes(whole)) ? 1 : 2;
  };
  const found = stage.marks.filter((mark) => tests.every((test) => test(mark)));
  return found.map((mark) => ({ mark, rank: rank(mark) })).sort((a, b) => a.rank - b.rank).map((it) => it.mark);
}

/**
 * The rooms and stages whose names hold every word.
 * @type {(text: string) => {stage: string, room?: number, title: string, where: string}[]}
 */
export function matchingPlaces(text) {
  const words = wordsOf(text);
  const fits = (/** @type {string} */ name) => words.every((word) => name.toLowerCase().includes(word));
  const rooms = index.stages.flatMap(({ id, name, rooms }) =>
    rooms.filter(([, title]) => fits(title)).map(([room, title]) => ({ stage: id, room, title, where: `${name} room ${room}` })));
  const stages = index.stages.filter(({ name, title }) => fits(`${name} ${title ?? ""}`));
  return [...rooms, ...stages.map(({ id, name, title }) => ({ stage: id, title: title ?? name, where: name }))];
}

/** `Dragon Roost Cavern`, or else the stage's folder. */
export const stageTitle = (/** @type {string} */ id) => summaryOf(id)?.title ?? summaryOf(id)?.name ?? id;
