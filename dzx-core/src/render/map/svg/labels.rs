//! Labels go only where there is room, so that none covers a mark or another label.

use foldhash::HashSet;

use super::tenths;
use crate::render::map::geometry::{Bounds, Point};

const MAX_LABELS: usize = 70;
/// The side of a square of the picture that is either free or taken, in pixels.
const CELL: f32 = 3.0;
const HALF_LINE: f32 = 6.0;
/// The same words are not written again this near.
const REPEAT_DISTANCE: f32 = 110.0;

/// A generous guess, since the viewer picks the font.
pub(super) fn width(text: &str) -> f32 {
    let letter = |letter: char| match letter {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | ',' | '.' => 4.0,
        'm' | 'w' | 'M' | 'W' => 10.5,
        'A'..='Z' => 7.8,
        _ if letter.is_ascii() => 6.9,
        _ => 11.5,
    };
    text.chars().map(letter).sum()
}

/// The middle of a mark, and its radius.
type Disc = (Point, f32);

/// Places as many as fit of `wanted`, in order, within `frame` and clear of `marks`. Gives each
/// text with the middle of its baseline.
pub(super) fn place<'a>(
    wanted: impl Iterator<Item = (&'a str, Disc)>,
    marks: impl Iterator<Item = Disc>,
    frame: Bounds,
) -> Vec<(&'a str, Point)> {
    let mut taken: HashSet<_> =
        marks.flat_map(|(at, radius)| cells(around(at, [radius; 2]))).collect();
    let mut labels: Vec<(_, Point)> = Vec::new();
    for (text, ([x, y], radius)) in wanted {
        let is_near = |at: Point| (at[0] - x).hypot(at[1] - y) < REPEAT_DISTANCE;
        if labels.len() == MAX_LABELS {
            break;
        } else if labels.iter().any(|&(other, at)| other == text && is_near(at)) {
            continue;
        }
        let half = [width(text) / 2.0, HALF_LINE];
        let [dx, dy] = half.map(|half| half + radius + CELL + 1.0);
        let is_free = |&middle: &Point| {
            let space = around(middle, half);
            space.corners().iter().all(|&corner| frame.contains(corner))
                && !cells(space).any(|cell| taken.contains(&cell))
        };
        let sides = [[x + dx, y], [x - dx, y], [x, y + dy], [x, y - dy]];
        if let Some(middle) = sides.into_iter().find(is_free) {
            taken.extend(cells(around(middle, [half[0] + 4.0, half[1] + 1.0])));
            labels.push((text, [middle[0], middle[1] + 4.0].map(tenths)));
        }
    }
    labels
}

fn around(middle: Point, half: Point) -> Bounds {
    Bounds(middle, middle).grown(half)
}

fn cells(space: Bounds) -> impl Iterator<Item = [i32; 2]> {
    let [[left, top], [right, bottom]] =
        space.corners().map(|it| it.map(|part| (part / CELL) as i32));
    (left..=right).flat_map(move |x| (top..=bottom).map(move |y| [x, y]))
}
