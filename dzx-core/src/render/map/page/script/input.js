// The pointer, the keyboard and the controls; then the start.

/** A press that moves fewer pixels than this is a click. */
const SLIP = 4;
/** @type {Map<number, Point>} Where each finger or button that is down was last. */
const pointers = new Map();
/** @type {{start: Point, mark: Placed | undefined, isDrag: boolean} | undefined} */
let press;

/** @type {(event: MouseEvent) => Point} */
function pixelOf(event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** @type {(mark: Placed, from: Point, to: Point) => Point} */
function draggedPlace(mark, from, to) {
  const [x, y] = toPixel(flat(mark.pos));
  return wholePlace([x + to[0] - from[0], y + to[1] - from[1]]);
}

/** @param {Point} pixel */
function showHover(pixel) {
  const [mark, [x, z]] = [marksAt(pixel).at(0), wholePlace(pixel)];
  canvas.style.cursor = !mark ? "" : mark.query ? "grab" : "pointer";
  byId("hover", HTMLElement).textContent = mark ? `${mark.name} · ${mark.label ?? mark.title}` : `x ${x}, z ${z}`;
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button > 1) return;
  const start = pixelOf(event);
  const movable = event.button === 0 ? marksAt(start).filter((mark) => mark.query) : [];
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, start);
  const mark = movable.find((it) => it === state.selected) ?? movable[0];
  press = pointers.size > 1 || event.button === 1 ? { start, mark: undefined, isDrag: true } : { start, mark, isDrag: false };
});

canvas.addEventListener("pointermove", (event) => {
  const [pixel, last] = [pixelOf(event), pointers.get(event.pointerId)];
  if (!press || !last) return showHover(pixel);
  press.isDrag ||= distance(pixel, press.start) >= SLIP;
  if (!press.isDrag) return;
  pointers.set(event.pointerId, pixel);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  if (other) {
    zoom(distance(pixel, other) / Math.max(distance(last, other), 1), other);
  } else if (press.mark) {
    if (press.mark !== state.selected) choose(press.mark);
    const [x, z] = draggedPlace(press.mark, press.start, pixel);
    state.moved = [x, press.mark.pos[1], z];
    redraw();
  } else {
    pan([pixel[0] - last[0], pixel[1] - last[1]]);
  }
});

canvas.addEventListener("pointerup", (event) => {
  if (!pointers.delete(event.pointerId) || !press) return;
  if (!press.isDrag) activate(press.start);
  else if (press.mark) moveSelected(draggedPlace(press.mark, press.start, pixelOf(event)));
});
canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));

canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 300)), pixelOf(event));
  },
  { passive: false },
);

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  "+": () => zoom(1.5),
  "=": () => zoom(1.5),
  "-": () => zoom(1 / 1.5),
  0: fit,
  Enter: () => activate(middle()),
  " ": () => activate(middle()),
};

canvas.addEventListener("keydown", (event) => {
  const [arrow, action] = [ARROWS[event.key], KEYS[event.key]];
  if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || action)) return;
  event.preventDefault();
  if (arrow && event.shiftKey) {
    const [[x, , z], step] = [state.moved ?? state.selected?.pos ?? [0, 0, 0], roundStep(8)];
    moveSelected([x + arrow[0] * step, z + arrow[1] * step]);
  } else if (arrow) {
    pan([-20 * arrow[0], -20 * arrow[1]]);
  }
  action?.();
});

document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement && event.target.type !== "checkbox") return;
  if (event.key === "Escape") {
    choose(undefined);
    canvas.focus();
  } else if (event.key === "/") {
    event.preventDefault();
    controls.search.select();
  }
});

controls.search.addEventListener("input", refresh);
controls.search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("entries", HTMLElement).querySelector("button")?.click();
});
controls.stage.addEventListener("change", () => {
  history.pushState(null, "", hashOf(Number(controls.stage.value)));
  followHash();
});
for (const control of [controls.room, controls.storey, controls.layer]) control.addEventListener("change", refresh);
controls.room.addEventListener("change", fit);
byId("zoom-in", HTMLElement).addEventListener("click", () => zoom(1.5));
byId("zoom-out", HTMLElement).addEventListener("click", () => zoom(1 / 1.5));
byId("fit", HTMLElement).addEventListener("click", fit);
byId("copy", HTMLElement).addEventListener("click", () => output.value && give(output.value, ""));
output.addEventListener("focus", () => output.select());
for (const name of ["focus", "blur"]) canvas.addEventListener(name, redraw);
addEventListener("popstate", followHash);
dark.addEventListener("change", () => {
  showLegend();
  redraw();
});
new ResizeObserver(() => {
  Object.assign(view, { width: canvas.clientWidth, height: canvas.clientHeight });
  redraw();
}).observe(canvas);

controls.stage.append(
  ...index.stages.map(({ name, title, errors }, place) => {
    const words = [name, title, errors > 0 && `${errors} ${errors === 1 ? "error" : "errors"}`];
    return new Option(words.filter(Boolean).join(" · "), String(place));
  }),
);
Object.assign(view, { width: canvas.clientWidth, height: canvas.clientHeight });
followHash();
