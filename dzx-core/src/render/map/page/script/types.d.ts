// What dzx gives the page. page/details.rs and page/floors.rs write it.

/** An x and a z, or a pixel. */
type Point = [number, number];
type Position = [number, number, number];
/** The least corner and the greatest. */
type Bounds = [Point, Point];
/** An entry, by the id of its stage, the path of its file and the key of its chunk. */
type Ref = [stage: string, file: string, chunk: string, index: number];

/** The space that a trigger covers. It stands on the entry's position, and turns with it. */
interface Volume {
  isRound: boolean;
  /** From the middle to the edge in x and z, and from the bottom to the top in y. */
  size: Position;
}

/** Where and how an entry stands. */
interface Pose {
  pos: Position;
  /** In degrees, from +z towards +x. */
  heading?: number;
  volume?: Volume;
  /** The points of a path. The first is `pos`. */
  points?: Position[];
  /** For a curved path, the handles before and after each point. */
  handles?: [Position, Position][];
  /** In a preview, the factors by which its scale changes. */
  scale?: Position;
}

/** An entry, as it is listed and drawn. */
interface Mark extends Partial<Pose> {
  kind: string;
  name: string;
  title: string;
  label?: string;
  /** A spawn's id. */
  badge?: number;
  isClosed?: boolean;
  /** None for an entry that serves every room. */
  rooms: number[];
  tier?: number;
  change?: string;
  difference?: string;
  was?: Position;
  chunk: Chunk;
  index: number;
  /** The name and meaning of each field. */
  fields: [string, string][];
  /** Those of the fields, with tabs between. */
  values: string;
  canMove: boolean;
  canTurn: boolean;
  canScale: boolean;
  /** Its position is in whole numbers. */
  isWhole: boolean;
  /** The end of a query that tests its actor's name. */
  query: string;
  findings?: Finding[];
}

type Placed = Mark & Pose;

interface Chunk {
  file: StageFile;
  /** Its name, which no other chunk of the file has. */
  key: string;
  title: string;
  layer: number | null;
  canLayer: boolean;
  /** The choices of layer that show it, unless all do. */
  layers: (number | null)[] | null;
  /** The start of a query that picks its entries. */
  query: string | null;
}

interface StageFile {
  path: string;
  kind: string | null;
  room: number | null;
  /** The start and the end of each `dzx set` command that can edit it. */
  commands: [string, string][];
}

interface Finding {
  level: string;
  code: string;
  message: string;
  effect: string;
  cure: string;
  field: string | null;
  /** The entry at fault, if it is one. */
  to: Ref | null;
}

interface Stage {
  id: string;
  files: StageFile[];
  rooms: [number, string | null][];
  layers: number[];
  marks: Mark[];
  findings: Finding[];
  /** Finds a mark by `keyOf` its ref. */
  byKey: Map<string, Mark>;
}

interface Storey {
  name: string;
  first: number;
  last: number;
  top: number | null;
}

/** A part of the floor with one look. */
interface Region {
  paint: string;
  shade: number;
  bounds: Bounds;
  room: number | null;
  tier: number | null;
  layer: number | null;
  rings: Line[][];
  rims: Line[];
}

/** Each point is an x and a z. */
interface Line {
  points: Int32Array;
  isReversed: boolean;
}

/** Triangles that can be stood on. */
interface Mesh {
  room: number | null;
  isVoid: boolean;
  bounds: Bounds;
  vertices: number[];
  triangles: Uint32Array;
}

/** The floor of a stage. It is another object whenever the collision has changed. */
interface Ground {
  /** Where the content is. */
  bounds: Bounds;
  roomBounds: Record<number, Bounds | undefined>;
  storeys: Storey[];
  /** What the shades stand for. */
  heights: string | null;
  regions: Region[];
  meshes(): Mesh[];
}

interface StageSummary {
  id: string;
  name: string;
  title: string | null;
  game: string;
  rooms: [number, string][];
  errors: number;
  changes: number;
}

interface KindStyle {
  kind: string;
  title: string;
  glyph: string;
  colour: string;
}

interface Hatch {
  paint: string;
  title: string;
  fill: string[];
  opacity: number;
  strokes: string;
  ink: string;
}

/** What is known before any stage is shown. */
interface Index {
  /** From the most important down. */
  kinds: KindStyle[];
  hatches: Hatch[];
  changes: { change: string; sign: string; colour: string }[];
  ramps: string[][];
  tile: number;
  /** Into how many parts a mesh divides a unit. */
  parts: Position;
  pointer: string;
  /** What has not changed is drawn faintly. */
  isCompared: boolean;
  /** How many the game has. */
  layers: number;
  stages: StageSummary[];
  /** What to show first. */
  start: { stage: string; room: number | null };
}

interface Link {
  text: string;
  to: Ref | null;
}

interface Flag {
  name: string;
  scope: string;
  users(): Promise<FlagUser[]>;
}

interface FlagUser extends Link {
  access: string[];
}

/** What the mod has done to one file. */
interface FileChanges {
  stage: string | null;
  path: string;
  kind: string | null;
  room: number | null;
  /** It may list only the first. */
  count: number;
  changes: (Link & { change: string })[];
}

/** Where the page gets its data: from within itself, or from `dzx edit`. */
interface Source {
  stage(id: string): Promise<Stage>;
  ground(id: string): Promise<Ground>;
  /** The other stages are at hand, so a search need not wait to be asked. */
  isAtHand: boolean;
  /** The entries that match a query. Only the editor can tell. */
  find?(query: string, stage?: string): Promise<Ref[]>;
  changes?(): Promise<FileChanges[]>;
}

/** What the written page and the editor do differently. */
interface Mode {
  source: Source;
  canEdit: boolean;
  /** Carries out a gesture on the selection. */
  commit(gesture: Gesture): void;
  /** The inspector's parts for the selected entries. */
  inspect(marks: Mark[]): Promise<Inspection>;
  /** The inspector's parts for a place on the floor. */
  inspectFloor?(spot: Spot): Promise<Node[]>;
}

interface Inspection {
  actions?: Node;
  fields: Node[];
  links: Link[];
  flags: Flag[];
}
