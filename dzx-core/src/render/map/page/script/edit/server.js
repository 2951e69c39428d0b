// Asks `dzx edit`. editor/request.rs lists the requests.

import { readStage } from "dzx/data/stage.js";
import { readGround } from "dzx/data/unpack.js";

/** A request that dzx has turned down. */
export class Refusal extends Error {
  /** @param {{error: string, remedy: string | null}} answer */
  constructor({ error, remedy }) {
    super(remedy === "name_dolphin" ? `${error}; set DZX_DOLPHIN to its program, and start the editor again` : error);
    this.remedy = remedy;
  }
}

export class Disconnected extends Error {
  message = "dzx edit has stopped. Start it again: unsaved edits come back.";
}

/** @param {object} request */
async function send(request) {
  const response = await fetch("api", { method: "POST", body: JSON.stringify(request) }).catch(() => undefined);
  if (!response || response.status === 403) throw new Disconnected();
  if (response.status === 422) throw new Refusal(await response.json());
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(ask: string, more?: object) => Promise<any>} */
export const ask = async (ask, more) => (await send({ ask, ...more })).json();

/** @type {(stage: string, file: string, part: "Model" | "Collision") => Promise<ArrayBuffer>} A room as binary glTF. */
export const roomScene = async (stage, file, part) => (await send({ ask: "scene", stage, file, part })).arrayBuffer();

/** @type {Map<string, Promise<Stage>>} */
const stages = new Map();

/** @type {(id: string, json: any, old?: Stage) => Stage} */
export function takeStage(id, { stage, fields, errors }, old) {
  const read = readStage(id, stage, fields, old);
  const unread = errors.map((/** @type {string} */ message) => ({ level: "error", code: "unreadable", message, effect: "", cure: "", field: null, to: null }));
  read.findings.unshift(...unread);
  stages.set(id, Promise.resolve(read));
  return read;
}

export const forgetStages = () => stages.clear();

/** @type {Source} */
export const server = {
  stage(id) {
    const stage = stages.get(id) ?? ask("stage", { stage: id }).then((json) => takeStage(id, json));
    stages.set(id, stage);
    stage.catch(() => stages.delete(id));
    return stage;
  },
  ground: async (stage) => readGround(await ask("ground", { stage })),
  isAtHand: false,
  find: (query, stage) => ask("find", { query, stage }),
  changes: () => ask("changes"),
};
