//! A reference is followed into the header that the game runs.

use dzx_core::{
    binary,
    references::{Resolution, Resolver, StageLayout},
};

use crate::build::ocarina::{Command::*, *};

#[test]
fn the_adults_night_falls_back_on_his_day() {
    let with_paths = [dungeon(1), vec![Paths(vec![2])]].concat();
    let follower = vec![Mesh, actors(&[(0x0130, 0)])];
    let [scene, room] = [
        scene(&[dungeon(1), vec![], with_paths, vec![]]),
        room(&[vec![Mesh], vec![], vec![], follower]),
    ]
    .map(|bytes| binary::read(&bytes, &Default::default()).unwrap());
    let files =
        [StageLayout { layout: &scene, room: None }, StageLayout { layout: &room, room: Some(0) }];
    let links = Resolver::new(files).unwrap().links(1);
    let Resolution::Found(spot) = links[0].to else { panic!("{:?}", links[0].to) };
    assert_eq!(scene.chunks()[spot.chunk].layer(), Some(2));
}
