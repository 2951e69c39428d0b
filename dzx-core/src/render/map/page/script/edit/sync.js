// Sends actions to dzx one at a time, and keeps the page up with what they, or others, have changed.

import { keyOf, markAt, refOf } from "dzx/data/stage.js";
import { byId } from "dzx/dom.js";
import { Disconnected, Refusal, ask, forgetStages, server, takeStage } from "dzx/edit/server.js";
import { reveal, visit, visitPlace } from "dzx/navigate.js";
import { complain, say, sentence } from "dzx/panel/status.js";
import { state, update } from "dzx/state.js";

/** How often to look for changes outside, in milliseconds. */
const POLL = 1500;

/** @type {Status} */
export let status = await ask("status");
/** @type {string | undefined} Why the status cannot be had. */
export let trouble;
/** Sends `change` with each new status. */
export const statuses = new EventTarget();

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let waiting = 0;

/**
 * @template T
 * @param {() => Promise<T>} job
 */
function inTurn(job) {
  const done = queue.then(job);
  queue = done.catch(() => {});
  return done;
}

/** @type {(next: Status, why?: string) => void} */
function takeStatus(next, why) {
  [status, trouble] = [next, why];
  statuses.dispatchEvent(new Event("change"));
}

/** @type {(stage: Stage, refs: Ref[], ground?: Ground) => void} */
function showStage(stage, refs, ground = state.ground) {
  const selected = refs.flatMap((ref) => markAt(stage, ref) ?? []);
  const point = selected.length === 1 && (state.point ?? Infinity) < (selected[0].points?.length ?? 0) ? state.point : undefined;
  update({ stage, ground, selected, point, preview: new Map(), flag: undefined, pin: selected.length > 0 ? undefined : state.pin });
}

const selectedRefs = () => state.selected.map((mark) => refOf(state.stage, mark));

/** Reads the stage again. An index may mean another entry by now, so only what is in its place stays selected. */
async function reload() {
  forgetStages();
  const { id } = state.stage;
  const [stage, ground] = await Promise.all([server.stage(id), server.ground(id)]);
  const isInPlace = (/** @type {Mark} */ mark) => {
    const now = markAt(stage, refOf(stage, mark));
    return now?.name === mark.name && `${now.pos}` === `${mark.pos}`;
  };
  if (state.stage.id === id) showStage(stage, state.selected.filter(isInPlace).map((mark) => refOf(stage, mark)), ground);
}

/** @type {(action: Action) => Promise<string[]>} */
async function send(action) {
  const [before, selected] = [state.stage, selectedRefs()];
  const answer = await ask("do", { revision: status.revision, stage: before.id, selected, action });
  const { done } = answer;
  if (done.isReopened || done.stage !== before.id || state.stage !== before) forgetStages();
  if (done.stage !== before.id) {
    await (done.selected.length > 0 ? visit(done.selected[0]) : visitPlace(done.stage));
  } else if (state.stage === before) {
    let stage = takeStage(before.id, answer.update, before);
    // Which choices show an entry depends on the layers of all the files.
    if (`${stage.layers}` !== `${before.layers}`) stage = takeStage(before.id, await ask("stage", { stage: before.id }));
    const ground = done.hasNewGround ? await server.ground(before.id) : undefined;
    const isSelectionKept = selectedRefs().map(keyOf).join() === selected.map(keyOf).join();
    if (state.stage === before) showStage(stage, isSelectionKept ? done.selected : selectedRefs(), ground);
    if (isSelectionKept && state.selected[0]) reveal(state.selected[0]);
  }
  takeStatus(answer.status);
  return done.notes;
}

/**
 * Words for a finding that an edit has caused outside the selection, where the user would not see it.
 * @type {(before: Stage) => [string, import("dzx/panel/status.js").Offer[]]}
 */
function findingElsewhere(before) {
  const { stage, selected } = state;
  // A message may change with any index, so only a code that has become more frequent is news.
  const count = (/** @type {Stage} */ { findings }, /** @type {string} */ code) => findings.filter((it) => it.code === code).length;
  const isNew = (/** @type {Finding} */ { code, message }) => count(stage, code) > count(before, code) && !before.findings.some((it) => it.message === message);
  const found = stage.findings.find((it) => isNew(it) && !selected.some((mark) => mark.findings?.includes(it)));
  if (!found || stage.id !== before.id) return ["", []];
  const { level, message, to } = found;
  return [`New ${level}: ${message}.`, to ? [["Show it", () => visit(to)]] : []];
}

/**
 * Does an action once those before it are done, so that `make` sees what they have left. It shows what
 * dzx says of it, and gives the error if it is refused.
 * @param {() => Action | undefined} make
 * @param {() => [string, import("dzx/panel/status.js").Offer[]] | void} [after] It has more to say.
 * @returns {Promise<Error | undefined>}
 */
export async function act(make, after) {
  byId("keep").ariaBusy = String(++waiting > 0);
  /** @type {Action | undefined} */
  let action;
  try {
    await inTurn(async () => {
      action = make();
      if (!action) return;
      const before = state.stage;
      const [notes, [more, offers] = ["", []]] = [await send(action), after?.() ?? undefined];
      const [warning, shows] = action.type === "edit" ? findingElsewhere(before) : ["", []];
      say([...notes.map(sentence), more, warning].filter(Boolean).join(" "), [...offers, ...shows]);
    });
  } catch (error) {
    const { revision } = status;
    const insist = () => act(() => (action && status.revision === revision ? { ...action, anyway: true } : undefined), after);
    update({ preview: new Map() });
    await poll();
    complain(error, error instanceof Refusal && error.remedy === "assume_complete" ? [["Do it anyway", insist]] : []);
    return /** @type {Error} */ (error);
  } finally {
    byId("keep").ariaBusy = String(--waiting > 0);
  }
}

/** @type {(label: string, edit: Action) => Action} `label` is what Undo calls it. */
export const edit = (label, edit) => ({ type: "edit", label, edit, anyway: false });

function poll() {
  return inTurn(async () => {
    try {
      /** @type {Status} */
      const next = await ask("status");
      if (next.revision !== status.revision && state.stage.id) await reload();
      takeStatus(next);
      if (next.news.length > 0) say(next.news.join(" "));
    } catch (error) {
      takeStatus(status, error instanceof Disconnected ? error.message : `The source cannot be read as it is now: ${sentence(/** @type {Error} */ (error).message)}`);
    }
  });
}

export function startPolling() {
  const again = () => setTimeout(() => (document.hidden ? again() : poll().then(again)), POLL);
  if (status.news.length > 0) say(status.news.join(" "));
  addEventListener("focus", poll);
  again();
}
