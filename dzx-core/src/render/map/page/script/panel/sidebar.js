// The lists beside the view: entries or the search's results, findings, and changes.

import { summaryOf } from "dzx/data/index.js";
import { markAt } from "dzx/data/stage.js";
import { byId, element, small } from "dzx/dom.js";
import { visit, visitPlace } from "dzx/navigate.js";
import { openSelection, outline } from "dzx/panel/outline.js";
import { results } from "dzx/panel/results.js";
import { fileTitle, markSelectedRows, paged, refill, row, rowsOf, signNamed, useArrows } from "dzx/panel/rows.js";
import { stageTitle } from "dzx/search.js";
import { state, update, watch } from "dzx/state.js";
import { counted, dotted, grouped, turns } from "dzx/util.js";
import { currentView } from "dzx/views.js";

const [list, search] = [byId("list"), byId("search", HTMLInputElement)];
const TABS = ["entries", "findings", "changes"];

/** @type {Source} */
let source;
let tab = "entries";
let shown = Promise.resolve();
const startShowing = turns();

const note = (/** @type {string} */ text) => element("p", { className: "empty" }, text);

function findings() {
  const { stage } = state;
  const rows = paged(stage.findings.toSorted((a, b) => a.level.localeCompare(b.level)), ({ level, code, message, to }) => {
    const mark = to && markAt(stage, to);
    const head = dotted([mark?.name, mark && fileTitle(mark.chunk.file), code]);
    return row(() => to && visit(to), signNamed(level), element("span", { className: "lines" }, small(head), message));
  });
  return { rows: rows.length > 0 ? rows : [note("Nothing is known to be wrong in this stage.")], count: counted(stage.findings.length, "finding") };
}

async function changes() {
  const files = (await source.changes?.()) ?? [];
  const rows = [...grouped(files, (file) => file.stage)].flatMap(([stage, own]) => [
    element("h2", {}, stage === null ? "Other files" : dotted([stageTitle(stage), summaryOf(stage)?.name])),
    ...own.flatMap((file) => [
      element("h3", { title: file.path }, fileTitle(file, summaryOf(stage ?? "")?.rooms ?? [])),
      ...paged(file.changes, ({ change, text, to }) => {
        const go = () => (to ? visit(to) : stage !== null && visitPlace(stage, file.room ?? undefined));
        return row(go, signNamed(change), element("span", { className: "lines", title: text }, text.replace(/^[-+~>] /, "")));
      }),
      ...(file.count > file.changes.length ? [note(`And ${file.count - file.changes.length} more.`)] : []),
    ]),
  ]);
  const count = `${counted(files.reduce((sum, file) => sum + file.count, 0), "change")} in ${counted(files.length, "file")}`;
  return { rows: rows.length > 0 ? rows : [note("Nothing has been changed.")], count };
}

async function fill() {
  const isLatest = startShowing();
  list.ariaBusy = "true";
  const found = state.search.trim() ? await results(source, show) : undefined;
  const entries = () => found ?? { rows: outline(), count: counted(state.listed.length, "entry", "entries") };
  const { rows, count } = tab === "entries" ? entries() : tab === "findings" ? findings() : await changes().catch((error) => ({ rows: [note(error.message)], count: "" }));
  if (!isLatest()) return;
  refill(list, rows);
  list.ariaBusy = "false";
  byId("count").textContent = count;
  update({ matches: found?.own });
}

function show() {
  for (const name of TABS) byId(`tab-${name}`).ariaPressed = String(name === tab);
  const { findings: all } = state.stage;
  Object.assign(byId("finding-count"), { textContent: all.length || "", className: all.some((it) => it.level === "error") ? "badge error" : "badge" });
  shown = fill();
}

/** @param {string} name */
function choose(name) {
  tab = name;
  list.scrollTo(0, 0);
  show();
}

/** @param {KeyboardEvent} event */
async function searchKey({ key }) {
  if (key === "Escape") {
    update({ search: "" });
    currentView().element.focus();
  } else if (key === "ArrowDown" || key === "Enter") {
    await shown;
    const first = rowsOf(list).at(0);
    if (key === "ArrowDown") return first?.focus();
    first?.click();
    currentView().element.focus();
  }
}

/** @param {Source} chosen */
export function startSidebar(chosen) {
  source = chosen;
  byId("tab-changes").hidden = !source.changes;
  for (const name of TABS) byId(`tab-${name}`).onclick = () => choose(name);
  if (source.find) search.placeholder = "Search, or a query: item = RedRupee";
  search.oninput = () => update({ search: search.value });
  search.onkeydown = searchKey;
  useArrows(list, search);
  watch(["search"], () => {
    search.value = state.search;
    choose("entries");
  });
  watch(["listed"], show);
  watch(["selected"], async () => {
    if (openSelection() && tab === "entries" && !state.search.trim()) show();
    await shown;
    markSelectedRows(list);
  });
}
