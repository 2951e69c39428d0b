//! `dzx merge`: text, binaries and archives, and as git's merge driver.

mod archives;
#[cfg(unix)]
mod git;
mod members;
mod properties;
mod text;

use crate::support::{Run, Scratch, example};

const ROOM: &str = "text/Cove/Room0.arc/dzr/room.dzr.ron";
const STAGE: &str = "text/Cove/Stage.arc/dzs/stage.dzs.ron";

/// Pairs of what a text says and what it is to say.
type Edits<'a> = &'a [(&'a str, &'a str)];

/// A folder with the example, and `base.ron`, `ours.ron` and `theirs.ron` made from one of its texts.
fn sides(file: &str, ours: Edits, theirs: Edits) -> Scratch {
    let scratch = example();
    for (name, edits) in [("base.ron", &[][..]), ("ours.ron", ours), ("theirs.ron", theirs)] {
        scratch.write(name, scratch.read(file));
        edits.iter().for_each(|(old, new)| scratch.edit(name, old, new));
    }
    scratch
}

fn merge(scratch: &Scratch) -> Run {
    scratch.dzx("merge base.ron ours.ron theirs.ron -o out.ron")
}

/// The lines between each pair of conflict markers: ours and theirs.
fn disputed(text: &str) -> Vec<[Vec<&str>; 2]> {
    let blocks =
        text.split("<<<<<<< ours\n").skip(1).map(|it| it.split(">>>>>>> theirs").next().unwrap());
    let sides = blocks.map(|block| block.split_once("=======\n").unwrap());
    sides.map(|(a, b)| [a, b].map(|side| side.lines().map(str::trim).collect())).collect()
}

/// The text with one side taken in every conflict.
fn settled(text: &str, side: usize) -> String {
    let mut within = None;
    let keeps = |line: &&str| {
        let marker = ["<<<<<<<", "=======", ">>>>>>>"].iter().position(|it| line.starts_with(it));
        within = marker.map_or(within, |marker| Some(marker).filter(|&it| it < 2));
        marker.is_none() && within.is_none_or(|it| it == side)
    };
    text.split_inclusive('\n').filter(keeps).collect()
}
