// Where a gesture leaves the selected entries.

import { isPlaced } from "dzx/data/stage.js";
import { floorUnder, floorsAt, landing } from "dzx/floor.js";
import { state } from "dzx/state.js";
import { flat, minus, plus, rotated } from "dzx/util.js";

export const movable = () => state.selected.filter(isPlaced).filter((mark) => mark.canMove);

/**
 * The selected point, the one selected entry, or else the middle of several.
 * @returns {Position | undefined}
 */
export function pivot() {
  const marks = movable();
  if (marks.length <= 1) return marks[0]?.points?.[state.point ?? 0] ?? marks[0]?.pos;
  const [x, y, z] = marks.map((mark) => mark.pos).reduce(plus).map((sum) => Math.round(sum / marks.length));
  return [x, y, z];
}

/**
 * What a gesture does to each position.
 * @type {(gesture: Gesture, about: Position, isAlone: boolean) => (pos: Position) => Position}
 */
function motion(gesture, about, isAlone) {
  if ("move" in gesture) return (pos) => plus(pos, gesture.move);
  if ("slide" in gesture) return (pos) => landing(pos, [pos[0] + gesture.slide[0], pos[2] + gesture.slide[1]]);
  if ("drop" in gesture) return (pos) => (isAlone ? gesture.drop : dropped(pos, minus(gesture.drop, about)));
  if ("scale" in gesture || isAlone) return (pos) => pos;
  return (pos) => {
    const [x, z] = rotated(flat(minus(pos, about)), gesture.turn);
    return landing(pos, [Math.round(about[0] + x), Math.round(about[2] + z)]);
  };
}

/** @type {(pos: Position, by: Position) => Position} One of several keeps its height above the floor nearest to where it falls. */
function dropped(pos, by) {
  const [[x, y, z], under] = [plus(pos, by), floorUnder(pos)];
  const heights = floorsAt([x, z]).filter((it) => !it.isVoid).map((it) => it.height + pos[1] - (under?.height ?? pos[1]));
  return [x, heights.sort((a, b) => Math.abs(a - y) - Math.abs(b - y)).at(0) ?? y, z];
}

/**
 * @param {Gesture} gesture
 * @returns {Map<Mark, Pose>}
 */
export function posesAfter(gesture) {
  const [marks, about] = [movable(), pivot()];
  if (!about) return new Map();
  const move = motion(gesture, about, marks.length === 1 && (!marks[0].points || state.point !== undefined));
  return new Map(marks.map((mark) => {
    const points = mark.points?.map((pos, at) => (state.point === undefined || state.point === at ? move(pos) : pos));
    /** @type {Pose} */
    const pose = { pos: points?.[0] ?? move(mark.pos), points, heading: mark.heading, volume: mark.volume };
    pose.handles = mark.handles?.map(([before, after], at) => {
      const by = minus(points?.[at] ?? mark.pos, mark.points?.[at] ?? mark.pos);
      return [plus(before, by), plus(after, by)];
    });
    if ("turn" in gesture && mark.canTurn) pose.heading = ((((mark.heading ?? 0) + gesture.turn) % 360) + 360) % 360;
    if ("scale" in gesture && mark.canScale) {
      const { scale } = gesture;
      pose.scale = scale;
      pose.volume &&= { ...pose.volume, size: [pose.volume.size[0] * scale[0], pose.volume.size[1] * scale[1], pose.volume.size[2] * scale[2]] };
    }
    return [mark, pose];
  }));
}

/**
 * What the user may not have noticed about an entry's move.
 * @param {Mark} mark
 * @param {Position} to
 */
export function remarksOn(mark, to) {
  const [from, floor] = [mark.pos, floorUnder(to)];
  const isCopy = (/** @type {Mark} */ other) =>
    other.name === mark.name && other.canMove && other.chunk.layer !== mark.chunk.layer && `${other.pos}` === `${from}` && !state.selected.includes(other);
  const own = mark.chunk.file.room;
  const isAtHome = floorsAt(flat(to)).some((it) => it.room === own && Math.abs(it.height - (floor?.height ?? to[1])) < 1);
  return {
    floor,
    /** The room that it has strayed into. */
    room: own !== null && floor && floor.room !== null && !isAtHome ? floor.room : undefined,
    /** Those that stood in the same place on other layers. */
    copies: state.stage.marks.filter(isCopy),
    otherFloors: floorsAt(flat(to)).filter((it) => !it.isVoid && it.height !== floor?.height),
  };
}

/** `layer 2`, or `layers none, 1 and 2`. */
export function layersText(/** @type {Mark[]} */ marks) {
  const layers = [...new Set(marks.map((mark) => String(mark.chunk.layer ?? "none")))];
  return `${layers.length === 1 ? "layer" : "layers"} ${new Intl.ListFormat("en-GB").format(layers)}`;
}
