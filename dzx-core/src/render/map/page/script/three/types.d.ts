// What the files of the 3D view hand to each other.

/** Red, green and blue in sRGB, and alpha, each from 0 to 1. */
type Colour = [number, number, number, number];

/** A half line. Its direction has a length of 1. */
interface Ray {
  from: Position;
  direction: Position;
}

interface Sphere {
  centre: Position;
  radius: number;
}

/** Triangles or lines with one look, before they go to the graphics card. */
interface Geometry {
  /** In world space. */
  positions: Float32Array;
  /** None for lines, which are pairs of positions. */
  indices?: Uint32Array;
  /** Four for each vertex, in linear light. */
  colours?: Uint16Array;
  uvs?: Float32Array;
  material: Material;
}

interface Material {
  name: string;
  colour: Colour;
  texture?: { image: ImageBitmap; wrap: [number, number] };
  /** A pixel with less alpha is left out. */
  cutoff?: number;
  isBlended?: boolean;
  isDoubleSided?: boolean;
  /** Its faces are shaded by where they point, as it has no lighting of its own. */
  isShaded?: boolean;
  /** For lines: they are two pixels wide. */
  isBold?: boolean;
  /** For collision: it holds the player up. */
  isSolid?: boolean;
  /** For collision: it leads to an exit. */
  isExit?: boolean;
}

/** Geometry that is ready to be drawn and to be hit by a ray. */
interface Part extends Geometry {
  bounds: Sphere;
  /** Draws the triangles that are wider than so many units. */
  draw(finest: number): void;
  release(): void;
}

/** A part, as one frame shows it. */
interface Shown {
  part: Part;
  room: number | null;
  /** Below 1, it lies over what else is there. */
  opacity: number;
}

interface Hit {
  pos: Position;
  distance: number;
  /** Out of the side that was hit. */
  normal: Position;
  shown: Shown;
}
