// What dzx wrote into the page, and what the user has chosen of it.
// The files of this folder are joined, in the order that page/mod.rs gives, into one script.

/** @typedef {[number, number]} Point An x and a z, or a pixel. */
/** @typedef {[number, number, number]} Position */
/** @typedef {[Point, Point]} Bounds */
/** @typedef {[number, number]} Address The place of a stage, and of a mark in it. */
/** @typedef {{text: string, to: Address | null}} Link */
/** @typedef {{level: string, code: string, message: string, effect: string, cure: string}} Finding */
/** @typedef {{name: string, scope: string, users: (Link & {access: string[]})[]}} Flag */
/** @typedef {{name: string, first: number, last: number, top: number | null}} Storey */
/** @typedef {{kind: string, title: string, glyph: string, colour: string}} KindStyle */
/** @typedef {{change: string, sign: string, colour: string}} ChangeStyle */
/** @typedef {{paint: string, title: string, fill: string[], opacity: number, strokes: string, ink: string}} Hatch */

/**
 * @typedef {object} Mark
 * @property {string} kind
 * @property {string} name
 * @property {string} title
 * @property {string} [label]
 * @property {number} [badge]
 * @property {Position} [pos]
 * @property {number} [heading]
 * @property {string} [shape]
 * @property {Position[]} [points]
 * @property {number[]} rooms
 * @property {(number | null)[] | null} [layers]
 * @property {number} [tier]
 * @property {string} [change]
 * @property {string} [difference]
 * @property {Position} [was]
 * @property {number} file
 * @property {string} address
 * @property {number[]} fields Places in the stage's list.
 * @property {string} values Those of the fields, with tabs between.
 * @property {string} [query]
 * @property {boolean} [isWhole]
 * @property {[string, Address | null][]} [links]
 * @property {number[]} [flags]
 * @property {Finding[]} [findings]
 */

/**
 * @typedef {object} Region
 * @property {string} paint
 * @property {number} shade
 * @property {Bounds} bounds
 * @property {number | null} room
 * @property {number | null} tier
 * @property {number | null} layer
 */

/**
 * @typedef {object} Stage
 * @property {Bounds} bounds
 * @property {{path: string, command: [string, string] | null}[]} files
 * @property {[number, string | null][]} rooms
 * @property {number[]} layers
 * @property {Storey[]} storeys
 * @property {string | null} heights
 * @property {Region[]} regions
 * @property {Mark[]} marks
 * @property {Finding[]} findings
 */

/**
 * @typedef {object} Index
 * @property {KindStyle[]} kinds From the most important down.
 * @property {Hatch[]} hatches
 * @property {ChangeStyle[]} changes
 * @property {string[][]} ramps
 * @property {number} tile
 * @property {Position} parts Into how many a mesh divides a unit.
 * @property {string} pointer
 * @property {boolean} isCompared
 * @property {{name: string, title: string | null, game: string, errors: number, fields: number[]}[]} stages
 * @property {[string, string][]} fields
 */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * `make`, called only once for each key.
 * @template K, V
 * @param {(key: K) => V} make
 * @returns {(key: K) => V}
 */
function remembered(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}

const block = remembered((/** @type {string} */ id) => JSON.parse(byId(id, HTMLScriptElement).text));

/** @type {Index} */
const index = block("index");
/** @type {(place: number) => Stage} */
const stageAt = remembered((place) => {
  const { marks, about } = block(`stage-${place}`);
  // A mark takes the rest from its sort and its chunk.
  for (const mark of marks) {
    const [sort, chunk, number] = [about.sorts[mark.at[0]], about.chunks[mark.at[1]], mark.at[2]];
    Object.assign(mark, { kind: sort.kind, title: sort.title, fields: sort.fields, isWhole: sort.isWhole });
    Object.assign(mark, { file: chunk.file, layers: chunk.layers, address: `${chunk.name} ${number}` });
    mark.rooms ??= chunk.room === null ? [] : [chunk.room];
    if (chunk.query && sort.query !== null) mark.query = `"${chunk.query} and index = ${number}${sort.query}"`;
  }
  return { ...about, marks };
});
/** @type {(place: number) => Flag} */
const flagAt = (place) => block("flags")[place];
/** @type {(stage: number, mark: Mark) => string[][]} Each field's name, meaning and value. */
const fieldsOf = (stage, mark) =>
  mark.values.split("\t", mark.fields.length).map((value, at) => [...index.fields[index.stages[stage].fields[mark.fields[at]]], value]);
const rankOf = remembered((/** @type {string} */ kind) => index.kinds.findIndex((it) => it.kind === kind));
const styleOf = (/** @type {Mark} */ mark) => index.kinds[rankOf(mark.kind)];
const flat = (/** @type {Position} */ [x, , z]) => /** @type {Point} */ ([x, z]);

const controls = {
  stage: byId("stage", HTMLSelectElement),
  room: byId("room", HTMLSelectElement),
  storey: byId("storey", HTMLSelectElement),
  layer: byId("layer", HTMLSelectElement),
  search: byId("search", HTMLInputElement),
};

/** @typedef {Mark & {pos: Position}} Placed */

const state = {
  stage: 0,
  /** @type {Mark | undefined} */
  selected: undefined,
  /** @type {Flag | undefined} The flag whose users are lit. */
  flag: undefined,
  /** @type {Map<Mark, string>} What each of them does to it. */
  lit: new Map(),
  /** @type {Position | undefined} Where the selected mark has been dragged to. */
  moved: undefined,
  /** @type {Position | undefined} The place on the floor that was copied. */
  pin: undefined,
  /** @type {Set<string>} */
  hiddenKinds: new Set(),
  /** @type {Mark[]} Those that the choices leave, the most important first. */
  marks: [],
  /** @type {Set<Mark> | undefined} */
  matches: undefined,
};

const currentStage = () => stageAt(state.stage);
/** @type {() => Storey | undefined} */
const currentStorey = () => (controls.storey.value ? currentStage().storeys[Number(controls.storey.value)] : undefined);
const isPlaced = /** @returns {mark is Placed} */ (/** @type {Mark} */ mark) => mark.pos !== undefined;
const inRoom = (/** @type {number[]} */ rooms) => !controls.room.value || rooms.includes(Number(controls.room.value));
/** A floor of no room serves them all. */
const floorInRoom = (/** @type {number | null} */ room) => room === null || inRoom([room]);

/** @param {Mark["layers"]} layers */
function inLayer(layers) {
  const chosen = controls.layer.value;
  return !chosen || !layers || layers.includes(chosen === "none" ? null : Number(chosen));
}

/** @param {number | undefined} tier */
function inStorey(tier) {
  const storey = currentStorey();
  return !storey || tier === undefined || (storey.first <= tier && tier <= storey.last);
}

/** The regions that the choices leave. Those below the chosen floor stay, to be drawn faintly. */
function shownRegions() {
  const last = currentStorey()?.last ?? Infinity;
  return currentStage().regions.filter(
    ({ room, layer, tier }) => floorInRoom(room) && (layer === null || inLayer([layer])) && (tier ?? last) <= last,
  );
}

/** All that a search looks in, for each mark of a stage. */
const searchTexts = remembered((/** @type {number} */ stage) =>
  stageAt(stage).marks.map((mark) => {
    const fields = fieldsOf(stage, mark).map(([name, , value]) => `${name}: ${value}`);
    const findings = (mark.findings ?? []).map((it) => `${it.level} ${it.code}`);
    const words = [mark.name, mark.title, mark.label, mark.kind, mark.address, mark.change];
    return [...words, ...fields, ...findings].join("\n").toLowerCase();
  }),
);

/**
 * The marks of a stage that hold every word of the search. `field: value` counts as one word.
 * @param {number} stage
 */
function matching(stage) {
  const words = controls.search.value.toLowerCase().match(/[^\s:]+:\s*\S*|\S+/g) ?? [];
  const wanted = words.map((word) => word.replace(/:\s*/, ": "));
  const texts = searchTexts(stage);
  return stageAt(stage).marks.filter((_, place) => wanted.every((word) => texts[place].includes(word)));
}
