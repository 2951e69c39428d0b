// What the editor's requests give. The files of editor/ in dzx-core write it.

/** Each list and index on the way down from an entry to an item. */
type Items = [string, number][];

interface Status {
  revision: number;
  source: string;
  keeping: "project" | "files" | "needsProject";
  /** Where a new project could go. */
  folder: string | null;
  canPlay: boolean;
  unsaved: string[];
  undo: string | null;
  redo: string | null;
  conflicts: string[];
  news: string[];
}

/** See `Action` and `Edit` in editor/request.rs. */
type Action = { type: string } & Record<string, unknown>;

interface Form {
  doc: string;
  fields: FieldForm[];
  lists: ListForm[];
}

interface FieldForm {
  label: string;
  doc: string;
  isRaw: boolean;
  parts: PartForm[];
}

interface PartForm {
  name: string;
  text: string;
  words: string;
  control: "check" | "degrees" | "number" | "text" | "choice" | "flag";
}

interface ListForm {
  name: string;
  doc: string;
  count: number;
  /** Each item is one value. */
  isPlain: boolean;
  items: string[];
}

interface SurfaceForm {
  side: "floor" | "wall";
  words: string;
  canEdit: boolean;
  form: Form;
  triangles: Position[][];
}

interface Choice {
  value: string;
  label: string;
  doc: string;
}

/** Something that the palette can add. */
interface Offer {
  title: string;
  actor: string | null;
  chunk: string;
  kind: string;
  doc: string;
  hasPos: boolean;
  isUsual: boolean;
}
