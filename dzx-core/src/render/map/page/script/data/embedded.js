// The data that a written page carries. A stage's is only parsed when it is needed.

import { block, index } from "dzx/data/index.js";
import { readStage, refOf } from "dzx/data/stage.js";
import { readGround } from "dzx/data/unpack.js";
import { grouped, remembered } from "dzx/util.js";

/** @typedef {[number, number]} Address The place of a stage, and of a mark in it. */
/** @typedef {Mark & {links?: [string, Address | null][], flags?: number[]}} WrittenMark */

const placeOf = (/** @type {string} */ id) => index.stages.findIndex((it) => it.id === id);

const stageAt = remembered((/** @type {number} */ place) => {
  const { fields, own } = block("fields");
  return readStage(index.stages[place].id, block(`stage-${place}`), own[place].map((/** @type {number} */ at) => fields[at]));
});
const groundAt = remembered((/** @type {number} */ place) => readGround(block(`ground-${place}`)));

/** @type {(address: Address | null) => Ref | null} */
const refAt = (address) => address && refOf(stageAt(address[0]), stageAt(address[0]).marks[address[1]]);

/** @type {(place: number) => Flag} */
const flagAt = remembered((place) => {
  const { name, scope, users } = block("flags")[place];
  return { name, scope, users: async () => users.map((/** @type {any} */ user) => ({ ...user, to: refAt(user.to) })) };
});

/** @type {(mark: WrittenMark) => {links: Link[], flags: Flag[]}} */
export const relationsOf = ({ links = [], flags = [] }) => ({
  links: links.map(([text, to]) => ({ text, to: refAt(to) })),
  flags: flags.map(flagAt),
});

/** @type {(stage: Stage) => FileChanges[]} */
function changesOf(stage) {
  const files = grouped(stage.marks.filter((mark) => mark.change), (mark) => mark.chunk.file);
  return [...files].map(([{ path, kind, room }, marks]) => ({
    stage: stage.id,
    path,
    kind,
    room,
    count: marks.length,
    changes: marks.map((mark) => ({ change: mark.change ?? "", text: mark.difference ?? "", to: refOf(stage, mark) })),
  }));
}

/** @type {Source} */
export const embedded = {
  stage: async (id) => stageAt(placeOf(id)),
  ground: async (id) => groundAt(placeOf(id)),
  isAtHand: true,
  changes: index.isCompared ? async () => index.stages.flatMap((it, place) => (it.changes > 0 ? changesOf(stageAt(place)) : [])) : undefined,
};
