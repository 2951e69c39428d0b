//! A reference is followed into the header that the game runs.

use crate::{
    build::ocarina::{Command::*, *},
    support::Scratch,
};

#[test]
fn the_adults_night_falls_back_on_his_day() {
    let with_paths = [dungeon(1), vec![Paths(vec![2])]].concat();
    let follower = vec![Mesh, actors(&[(0x0130, 0)])];
    let scratch = Scratch::with(&[
        ("Cave/scene.zscene", &scene(&[dungeon(1), vec![], with_paths, vec![]])),
        ("Cave/room_0.zroom", &room(&[vec![Mesh], vec![], vec![], follower])),
    ]);
    let refusal = scratch.dzx("remove Cave --where 'chunk = PATH and layer = 2' -n");
    refusal.fails("of ACTR (layer 3) 0");
}
