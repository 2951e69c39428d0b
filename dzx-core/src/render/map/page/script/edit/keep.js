// Undo, redo, save and play, and what the user must know of unsaved work.

import { byId, element, icon, iconButton, linkButton, present } from "dzx/dom.js";
import { act, status, statuses, trouble } from "dzx/edit/sync.js";
import { addShortcuts } from "dzx/keys.js";
import { sentence } from "dzx/panel/status.js";
import { counted } from "dzx/util.js";

const [dialog, folder] = [byId("new-project", HTMLDialogElement), byId("project-folder", HTMLInputElement)];

/** @type {(type: "undo" | "redo", words: string) => () => void} */
const travel = (type, words) => () => {
  let label = "";
  const make = () => {
    label = status[type] ?? "";
    return label ? { type } : undefined;
  };
  void act(make, () => [`${words}: ${label}.`, []]);
};
const [undo, redo] = [travel("undo", "Undone"), travel("redo", "Redone")];

/** A field that is being typed in gives its value when it is left. */
function finishTyping() {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.dispatchEvent(new Event("blur"));
}

function save() {
  finishTyping();
  if (status.keeping === "needsProject") offerProject();
  else void act(() => (status.unsaved.length > 0 ? { type: "save" } : undefined));
}

function play() {
  finishTyping();
  if (status.keeping === "project") void act(() => ({ type: "play" }));
  else offerProject(play);
}

/** @param {() => void} [then] */
function offerProject(then) {
  folder.value ||= status.folder ?? "";
  byId("project-error").textContent = "";
  byId("new-project-form").onsubmit = async (event) => {
    event.preventDefault();
    const error = await act(() => ({ type: "newProject", folder: folder.value }));
    if (error) return void (byId("project-error").textContent = sentence(error.message));
    dialog.close();
    then?.();
  };
  dialog.showModal();
}

const controls = {
  saved: element("span", { id: "saved" }),
  undo: iconButton("undo", "Undo", undo),
  redo: iconButton("redo", "Redo", redo),
  asProject: element("button", { onclick: () => offerProject(), title: "Keep the edits in a new project, and leave these files as they are" }, "Save as project…"),
  save: element("button", { id: "save", className: "primary", onclick: save }, "Save"),
  play: element("button", { id: "play", onclick: play, title: "Save, build and start Dolphin" }, icon("play"), "Play"),
};
const banner = element("div", { id: "banner", role: "alert" });

function show() {
  const { unsaved, keeping, source, conflicts } = status;
  Object.assign(controls.undo, { disabled: !status.undo, title: `Undo ${status.undo ?? ""} (Ctrl+Z)` });
  Object.assign(controls.redo, { disabled: !status.redo, title: `Redo ${status.redo ?? ""} (Ctrl+Y)` });
  Object.assign(controls.saved, { textContent: unsaved.length > 0 ? `${counted(unsaved.length, "file")} unsaved` : "", title: unsaved.join("\n") });
  const where = { project: `Save as text in the project ${source}`, files: `Save into ${source}`, needsProject: "Save in a new project" }[keeping];
  Object.assign(controls.save, { disabled: unsaved.length === 0, title: `${where} (Ctrl+S)` });
  controls.asProject.hidden = keeping !== "files" || status.folder === null;
  controls.play.hidden = !status.canPlay;
  document.title = `${unsaved.length > 0 ? "• " : ""}${source} · dzx edit`;
  const warnings = present([
    trouble && element("p", {}, trouble),
    conflicts.length > 0 && element("strong", {}, "Some unsaved edits no longer fit their files. They are kept, and tried again when those next change."),
    ...conflicts.map((text) => element("p", {}, text)),
    conflicts.length > 0 && linkButton("Discard those edits", () => act(() => ({ type: "dropConflicts" }))),
  ]);
  if (element("div", {}, ...warnings).textContent !== banner.textContent) banner.replaceChildren(...warnings);
}

export function startKeeping() {
  byId("keep").append(controls.saved, element("div", { className: "joined" }, controls.undo, controls.redo), controls.asProject, controls.save, controls.play);
  byId("main").append(banner);
  byId("cancel-project").onclick = () => dialog.close();
  addShortcuts(
    { does: "Undo, redo", shown: "Ctrl+Z, Ctrl+Y", keys: { "Control+z": undo, "Control+y": redo, "Control+Shift+z": redo }, inText: "untouched" },
    { does: "Save", shown: "Ctrl+S", keys: { "Control+s": save }, inText: "always" },
  );
  statuses.addEventListener("change", show);
  show();
}
