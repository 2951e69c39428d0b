// The side panel: the selection, the legend and the list of entries. Names are only ever text nodes.

const PAGE_OF_ENTRIES = 200;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, properties, ...children) {
  /** @type {HTMLElement} */
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {Record<string, string>[]} paths The attributes of each. */
function icon(...paths) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "-10 -10 20 20");
  svg.ariaHidden = "true";
  for (const attributes of paths) {
    const path = svg.appendChild(document.createElementNS(namespace, "path"));
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  }
  return svg;
}

const kindIcon = (/** @type {KindStyle} */ style) => icon({ d: style.glyph, fill: style.colour, stroke: "#fff" });
const small = (/** @type {string} */ text) => element("small", {}, text);
const item = (/** @type {(Node | string)[]} */ ...children) => element("li", {}, ...children);
/** @type {(title: string, items: Node[]) => Node[]} */
const section = (title, items) => (items.length > 0 ? [element("h2", {}, title), element("ul", {}, ...items)] : []);
const linkTo = (/** @type {Link} */ { text, to }) => (to ? element("button", { onclick: () => visit(to) }, text) : text);
const deedOf = (/** @type {string[]} */ access) => access.join(", ").toLowerCase() || "uses";

/** @param {Finding} finding */
function findingItem({ level, code, message, effect, cure }) {
  const head = element("strong", { className: level }, `${level} ${code}`);
  return item(head, " ", message, element("p", {}, small(`${effect} ${cure}`)));
}

/** @param {number} place */
function flagItem(place) {
  const flag = flagAt(place);
  const isLit = flag === state.flag;
  const onclick = () => {
    light(isLit ? undefined : flag);
    showDetails();
    byId(`flag-${place}`, HTMLElement).focus();
  };
  const button = element("button", { id: `flag-${place}`, ariaPressed: String(isLit), onclick }, flag.name);
  const users = isLit ? flag.users.map((user) => item(element("strong", {}, deedOf(user.access)), " ", linkTo(user))) : [];
  const count = flag.users.length === 1 ? "1 use" : `${flag.users.length} uses`;
  return item(button, " ", small(`${flag.scope}, ${count}`), ...(isLit ? [element("ul", {}, ...users)] : []));
}

function showDetails() {
  const [panel, mark, stage] = [byId("details", HTMLElement), state.selected, currentStage()];
  if (!mark) {
    const { name, title, game } = index.stages[state.stage];
    const marked = stage.marks.flatMap((it, place) =>
      (it.findings ?? []).map(({ level, code }) =>
        item(element("strong", { className: level }, level), " ", linkTo({ text: `${code}: ${it.name}`, to: [state.stage, place] })),
      ),
    );
    const findings = [...stage.findings.map(findingItem), ...marked];
    const list = element("details", { open: findings.length < 6 }, element("summary", {}, `Findings (${findings.length})`), element("ul", {}, ...findings.slice(0, 1000)));
    panel.replaceChildren(element("h1", {}, title ? `${title} (${name})` : name), small(game), ...(findings.length > 0 ? [list] : []));
    return;
  }
  const rows = fieldsOf(state.stage, mark).map(([name, doc, value]) =>
    element("tr", { title: doc }, element("th", { scope: "row" }, name), element("td", {}, value)),
  );
  panel.replaceChildren(
    element("h1", {}, kindIcon(styleOf(mark)), " ", mark.name),
    element("p", {}, [...new Set([mark.title, mark.label])].filter(Boolean).join(" · ")),
    small(`${mark.address} in ${stage.files[mark.file].path}`),
    ...section("Findings", (mark.findings ?? []).map(findingItem)),
    ...section(mark.change ?? "", mark.difference?.split("\n").map((line) => item(element("code", {}, line))) ?? []),
    ...section("Leads to", (mark.links ?? []).map(([text, to]) => item(linkTo({ text, to })))),
    ...section("Flags", (mark.flags ?? []).map(flagItem)),
    element("h2", {}, "Fields"),
    element("table", {}, ...rows),
  );
}

function showLegend() {
  const stage = currentStage();
  const kinds = index.kinds.filter(({ kind }) => stage.marks.some((mark) => mark.kind === kind)).map((style) => {
    const onchange = () => {
      if (!state.hiddenKinds.delete(style.kind)) state.hiddenKinds.add(style.kind);
      refresh();
    };
    const box = element("input", { type: "checkbox", checked: !state.hiddenKinds.has(style.kind), onchange });
    return item(element("label", {}, box, kindIcon(style), style.title));
  });
  const hatches = index.hatches.filter(({ paint }) => stage.regions.some((it) => it.paint === paint)).map((hatch) => {
    const strokes = { d: hatch.strokes, fill: "none", stroke: hatch.ink, transform: "translate(-8 -8)" };
    return item(icon({ d: "M-8-8h16v16h-16z", fill: hatch.fill[theme().side] }, strokes), hatch.title);
  });
  const signs = [
    ...index.changes.filter(() => index.isCompared).map((it) => ({ ...it, title: it.change })),
    ...LEVELS.filter(() => stage.marks.some((mark) => mark.findings)).map((it) => ({ ...it, title: it.level })),
  ].map(({ title, sign, colour }) =>
    item(icon({ d: circle(7), fill: colour }, { d: sign, fill: "none", stroke: "#fff", "stroke-width": "1.7" }), title),
  );
  const ramp = icon(...index.ramps[theme().side].map((colour, shade) => ({ d: `M${shade * 1.6 - 10}-8h2v16h-2z`, fill: colour })));
  byId("legend", HTMLElement).replaceChildren(...kinds, ...hatches, ...signs, ...(stage.heights ? [item(ramp, stage.heights)] : []));
}

/** Lists what is shown, or what the search finds in every stage, this one first. */
function showEntries(most = PAGE_OF_ENTRIES) {
  const others = index.stages.map((_, stage) => stage).filter((stage) => stage !== state.stage);
  const found = state.matches
    ? [state.stage, ...others].flatMap((stage) => matching(stage).map((mark) => ({ stage, mark })))
    : state.marks.map((mark) => ({ stage: state.stage, mark }));
  const rows = found.slice(0, most).map(({ stage, mark }) => {
    const where = [stage === state.stage ? "" : index.stages[stage].name, mark.rooms.length === 1 ? `room ${mark.rooms}` : ""];
    const words = [mark.label ?? mark.title, where.join(" ").trim(), mark.change, mark.findings?.[0].level].filter(Boolean);
    const onclick = () => visit([stage, stageAt(stage).marks.indexOf(mark)]);
    const text = element("span", {}, mark.name, " ", small(words.join(" · ")));
    return item(element("button", { onclick, ariaCurrent: String(mark === state.selected) }, kindIcon(styleOf(mark)), text));
  });
  const list = byId("entries", HTMLElement);
  const onclick = () => {
    showEntries(most + PAGE_OF_ENTRIES);
    list.children[most].querySelector("button")?.focus();
  };
  const more = found.length > most ? [item(element("button", { className: "more", onclick }, "Show more"))] : [];
  byId("count", HTMLElement).textContent = `${state.matches ? "Matches" : "Entries"} (${found.length})`;
  list.replaceChildren(...rows, ...more);
}
