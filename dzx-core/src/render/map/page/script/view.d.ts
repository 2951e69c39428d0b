// A view draws a scene, and says what the user does in it. It changes nothing itself.

/** All that is shown. Each part stays the same object until it changes, so compare with `===`. */
interface Scene {
  stage: Stage;
  ground: Ground;
  /** The entries that are not hidden and have a position, the most important first. */
  marks: Placed[];
  /** The parts of the floor that are not hidden. */
  regions: Region[];
  /** The rooms that are not hidden. */
  rooms: Set<number>;
  /** The chosen floor of a dungeon. What lies above its `top` is cut away. */
  storey: Storey | undefined;
  selected: Mark[];
  /** The selected point of the one selected path. */
  point: number | undefined;
  /** Where the selected entries will stand if the gesture in hand is committed. */
  preview: Map<Mark, Pose>;
  /** Where the handles go, and which there are. */
  handles: Handles | undefined;
  /** What each user of the chosen flag does to it. */
  lit: Map<Mark, string>;
  /** If there are any, all other entries are drawn faintly. */
  stressed: Set<Mark> | undefined;
  /** The place on the floor that was picked. */
  pin: Spot | undefined;
  /** The triangles around it that an edit is meant for. */
  area: Position[][] | undefined;
  /** The next click places something, so it picks the floor even through an entry. */
  isPlacing: boolean;
}

interface Handles {
  /** What the selection turns about. It does not follow the preview. */
  pivot: Position;
  canTurn: boolean;
  canScale: boolean;
}

/** A place on a floor or a wall. */
interface Spot {
  pos: Position;
  /** The room whose collision is there. */
  room: number | null;
  /** Otherwise y is a guess. */
  hasFloor: boolean;
}

/** What is done to the selection, counted from where it stood when the gesture began. */
type Gesture =
  /** By exactly so much. */
  | { move: Position }
  /** By so much in x and z, keeping the height above the floor. */
  | { slide: Point }
  /** The pivot goes to this place. */
  | { drop: Position }
  /** By so many degrees, about the pivot. */
  | { turn: number }
  /** By these factors, along the entry's own axes. */
  | { scale: Position };

interface ViewEvents {
  /** `toggle` adds the entries to the selection, or takes them out if all are in it. */
  select(marks: Mark[], options?: { toggle?: boolean; point?: number }): void;
  /** A click that hit no entry. `keep` is for Shift. */
  pickFloor(spot: Spot, options?: { keep?: boolean }): void;
  hover(over: Mark | Position | Point | undefined): void;
  /** Call it as a drag goes on; with nothing to call the drag off. */
  preview(gesture: Gesture | undefined): void;
  commit(gesture: Gesture): void;
  cameraMoved(): void;
}

/**
 * A view takes the keys of its camera, and Enter for a click in its middle, and prevents their
 * default. The page takes Escape, 0, F, N, V, G, the brackets, and all with Shift or Control.
 */
interface View {
  /** It fills its parent, and takes the focus. */
  element: HTMLElement;
  /** Its pointer and keys, for the help: what to do, and how. */
  help: [string, string][];
  /** Called while it is the one shown, whenever the scene changes. */
  show(scene: Scene): void;
  /** Brings a box into view: its least corner and its greatest. */
  frame(low: Position, high: Position): void;
  /** Brings a position into the middle, near enough to tell entries apart. */
  centre(pos: Position): void;
  zoom(factor: number): void;
  /** The x and z of a small step in a direction on the screen, where y is down. */
  step(direction: Point): Point;
  /** The numbers that restore the camera, for the page's address. */
  camera(): number[];
  setCamera(numbers: number[]): void;
}

/** It throws an `Error` that says why, if the browser cannot show the view. */
type ViewMaker = (events: ViewEvents) => View;

/** What a view gives the code that listens to it. */
interface Host {
  canvas: HTMLCanvasElement;
  scene(): Scene;
  /** Call it when the camera has. */
  moved(): void;
  /** Shows the box that is being dragged over entries. */
  marquee(corners: Bounds | undefined): void;
}

/** What pointer.js needs to know of a view. */
interface Surface extends Omit<Host, "moved"> {
  /** Nothing for a position behind the camera. */
  pixelOf(pos: Position): Point | undefined;
  /** Whether nothing stands in front of it. */
  isSeen(pos: Position): boolean;
  /** What a click on no entry picks. */
  spotAt(pixel: Point): Spot;
  /** The position to name while the pointer is at a pixel. */
  placeAt(pixel: Point): Position | Point | undefined;
  handleAt(pixel: Point): string | undefined;
  /** The gesture of a drag from `start` to a pixel. The grip is a handle, `point` or `selection`. */
  gestureOf(grip: string, start: Point): (pixel: Point, event: MouseEvent) => Gesture;
  /** What a drag does that holds nothing. */
  cameraDrag(start: Point, event: MouseEvent): Drag["move"];
  arrow(direction: Point): void;
  zoom(factor: number, pixel: Point): void;
}

/** What a drag does as it goes on, and at its end. */
interface Drag {
  move(pixel: Point, last: Point, event: MouseEvent): void;
  end?(pixel: Point, event: MouseEvent): void;
}
