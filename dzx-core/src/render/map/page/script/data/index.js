// The blocks of JSON that dzx wrote into the page.

import { byId } from "dzx/dom.js";
import { remembered } from "dzx/util.js";

export const block = remembered((/** @type {string} */ id) => JSON.parse(byId(id, HTMLScriptElement).text));

/** @type {Index} */
export const index = block("index");

export const summaryOf = (/** @type {string} */ id) => index.stages.find((it) => it.id === id);
export const rankOf = remembered((/** @type {string} */ kind) => index.kinds.findIndex((it) => it.kind === kind));
export const styleOf = (/** @type {{kind: string}} */ { kind }) => index.kinds[rankOf(kind)];
