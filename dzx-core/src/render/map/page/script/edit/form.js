// The form of the selected entries: their fields, and their lists to any depth.

import { fieldsOf, refOf } from "dzx/data/stage.js";
import { element, iconButton, linkButton, small } from "dzx/dom.js";
import { nameOf } from "dzx/edit/actions.js";
import { explain, fieldRow } from "dzx/edit/field.js";
import { ask } from "dzx/edit/server.js";
import { act, edit } from "dzx/edit/sync.js";
import { complain } from "dzx/panel/status.js";
import { state } from "dzx/state.js";

/** @typedef {{marks: Mark[], entries: Ref[], items: Items}} Subject */

/** A longer list starts closed. */
const SHORT = 24;
/** These differ between any two entries, so a form of several leaves them out. */
const OWN = ["pos", "params"];

/** @type {Map<string, boolean>} The groups that the user has opened or closed. */
const opened = new Map();

/**
 * A group whose content is only made once it is open.
 * @type {(key: string, isOpenAtFirst: boolean, head: (Node | string)[], content: () => Promise<Node[]>) => Promise<HTMLElement>}
 */
export async function group(key, isOpenAtFirst, head, content) {
  const made = element("details", { open: opened.get(key) ?? isOpenAtFirst }, element("summary", { id: `group-${key}` }, ...head));
  let isOpen = made.open;
  if (isOpen) made.append(...(await content()));
  made.ontoggle = async () => {
    if (made.open === isOpen) return;
    opened.set(key, (isOpen = made.open));
    made.ariaBusy = "true";
    if (made.children.length === 1) await content().then((nodes) => made.append(...nodes), complain);
    made.ariaBusy = "false";
  };
  return made;
}

/** @type {(owner: import("dzx/edit/field.js").Owner, fields: FieldForm[]) => Promise<HTMLElement[]>} */
export async function fieldRows(owner, fields) {
  const rows = (/** @type {boolean} */ isRaw) => fields.filter((it) => it.isRaw === isRaw).map((field) => fieldRow(owner, field));
  const [plain, raw] = [rows(false), rows(true)];
  if (plain.length === 0 || raw.length === 0) return [...plain, ...raw];
  return [...plain, await group(`${owner.id}-raw`, false, [small("More fields")], async () => [element("div", { className: "form" }, ...raw)])];
}

const idOf = (/** @type {Items} */ items) => ["field", ...items.flat()].join("-");

/**
 * An edit that names entries of the stage as it is now. It is dropped if an edit before it renumbers them.
 * @type {(subject: Subject, label: string, action: Action) => Promise<Error | undefined>}
 */
function send({ marks, entries }, label, action) {
  const count = (/** @type {Mark[]} */ all) => all.filter((it) => marks.some(({ chunk }) => chunk.key === it.chunk.key && chunk.file.path === it.chunk.file.path)).length;
  const before = count(state.stage.marks);
  return act(() => (state.stage.id === entries[0][0] && count(state.stage.marks) >= before ? edit(label, action) : undefined));
}

/** @type {(subject: Subject, list: ListForm) => Promise<HTMLElement>} */
async function listGroup(subject, { name, doc, count, isPlain, items: summaries }) {
  const { marks, entries, items } = subject;
  const add = (/** @type {number | null} */ after) => () => send(subject, `new item of ${nameOf(marks)}`, { type: "addItem", entry: entries[0], items, list: name, after });
  /** @type {(summary: string, at: number) => Promise<HTMLElement>} */
  const itemGroup = async (summary, at) => {
    /** @type {Subject} */
    const own = { marks, entries, items: [...items, [name, at]] };
    const remove = () => send(own, `removal from ${nameOf(marks)}`, { type: "remove", entries, items: own.items });
    if (isPlain && count <= SHORT) return element("div", { className: "inline plain" }, await formOf(own), iconButton("close", `Remove from ${name}`, remove));
    const actions = element("div", { className: "actions" }, linkButton("Duplicate", add(at)), linkButton("Remove", remove));
    const isChosen = items.length === 0 && at === state.point;
    const [key, ...rest] = summary.split(" · ");
    const head = [small(String(at)), ` ${key} `, small(rest.join(" · "))];
    return group(`${entries[0]}-${idOf(own.items)}${isChosen ? "-chosen" : ""}`, isChosen, head, async () => [await formOf(own), actions]);
  };
  const content = async () => {
    const rest = count > summaries.length && element("p", {}, small(`The other ${count - summaries.length} are for the text.`));
    return [element("div", {}, ...(await Promise.all(summaries.map(itemGroup))), rest, linkButton(`Add to ${name}`, add(null)))];
  };
  const isOpen = (count > 0 && count <= SHORT) || (items.length === 0 && state.point !== undefined);
  const made = await group(`${entries[0]}-${idOf(items)}-${name}`, isOpen, [element("strong", {}, name.replaceAll("_", " ")), " ", small(String(count))], content);
  made.firstElementChild?.addEventListener("pointerover", () => explain(name, doc));
  return made;
}

/** @param {Subject} subject */
export async function formOf(subject) {
  const { marks, entries, items } = subject;
  /** @type {Form} */
  const form = await ask("form", { entry: entries[0], items });
  const valueIn = (/** @type {Mark} */ mark, /** @type {string} */ label) => fieldsOf(mark).find(([name]) => name === label)?.[2];
  const isShared = (/** @type {FieldForm} */ { label }) => !OWN.includes(label) && marks.every((mark) => valueIn(mark, label) !== undefined);
  /** @type {import("dzx/edit/field.js").Owner} */
  const owner = {
    id: idOf(items),
    set: (field, text) => send(subject, `${field.replace(/^(params|properties)\./, "")} of ${nameOf(marks)}`, { type: "set", entries, items, field, text }),
    choices: (field) => ask("choices", { entry: entries[0], items, field }),
    isMixed: (label) => marks.some((mark) => valueIn(mark, label) !== valueIn(marks[0], label)),
    findings: items.length === 0 ? marks[0].findings : undefined,
  };
  const rows = await fieldRows(owner, marks.length > 1 ? form.fields.filter(isShared) : form.fields);
  const lists = marks.length > 1 ? [] : await Promise.all(form.lists.map((list) => listGroup(subject, list)));
  if (items.length === 0 && !document.activeElement?.closest(".form")) explain(marks[0].title, form.doc);
  return element("div", { className: "form" }, ...rows, ...lists);
}

/** @type {(marks: Mark[]) => Subject} */
export const subjectOf = (marks) => ({ marks, entries: marks.map((mark) => refOf(state.stage, mark)), items: [] });
