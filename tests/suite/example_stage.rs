//! The archives of `examples/game` are built from `examples/text` and the floors below.
//! Run with `DZX_BLESS=1` to write them again.

use std::fs;

use dzx_core::{Schemas, binary, text};

use crate::{
    build::{
        archive::{rarc, yaz0},
        collision::{LAVA, Surface, Triangle, WATER, dzb, slab},
        events::{self, Event, action, actor, event},
    },
    repo::{self, assert_current},
    support::Scratch,
};

/// The x, z, radius and height of each mound of the island. A hollow has a negative height.
const MOUNDS: [[f32; 4]; 9] = [
    [0.0, -100.0, 2900.0, 620.0],
    [-1350.0, 450.0, 1500.0, 260.0],
    [1500.0, 750.0, 1300.0, 330.0],
    [150.0, 1200.0, 1250.0, -620.0],
    [-1200.0, -600.0, 1050.0, 620.0],
    [-300.0, -1350.0, 750.0, 260.0],
    [1050.0, -750.0, 1150.0, 900.0],
    [1050.0, -750.0, 450.0, -520.0],
    [-2250.0, 1650.0, 650.0, 430.0],
];

fn island_height(x: f32, z: f32) -> f32 {
    let mound = |&[mound_x, mound_z, radius, height]: &[f32; 4]| {
        let (dx, dz) = ((x - mound_x) / radius, (z - mound_z) / radius);
        let nearness = (1.0 - dx * dx - dz * dz).max(0.0);
        height * nearness * nearness
    };
    (MOUNDS.iter().map(mound).sum::<f32>() - 250.0).round()
}

fn island() -> Vec<Triangle> {
    let ground = Surface { room_list: Some(0), ..Surface::default() };
    let mut triangles = Vec::new();
    for (row, column) in (-16_i8..16).flat_map(|row| (-20_i8..20).map(move |column| (row, column)))
    {
        let [x, z] = [column, row].map(|step| 150.0 * f32::from(step));
        let is_cave_mouth = (10..12).contains(&column) && (0..2).contains(&row);
        let surface = Surface { exit: is_cave_mouth.then_some(0), ..ground };
        let lift = |[x, _, z]: [f32; 3]| [x, island_height(x, z), z];
        let square = slab([x, z], [x + 150.0, z + 150.0], 0.0, surface);
        triangles.extend(square.map(|(corners, surface)| (corners.map(lift), surface)));
    }
    triangles.extend(slab([-3000.0, -2400.0], [3000.0, 2400.0], 0.0, Surface::flagged(WATER)));
    triangles.extend(slab([825.0, -975.0], [1275.0, -525.0], 610.0, Surface::flagged(LAVA)));
    // The jetty.
    triangles.extend(slab([75.0, 450.0], [225.0, 1200.0], 60.0, ground));
    triangles
}

/// Squares of 200 units. A digit is a height in fifties, and a letter from `a` an exit.
const CAVE: [&str; 17] = [
    "      bb  ",
    "   888888 ",
    "  7888888 ",
    "  6  8888 ",
    "  5       ",
    " 444VVV44 ",
    " 444VVV444",
    " 444444444",
    " 444VVV444",
    "  33VVV   ",
    "  22      ",
    " 1111LLL1 ",
    "00011LLL11",
    "a000111111",
    "a0000WW11 ",
    " 000WWWW  ",
    "   0WWW   ",
];

fn cave() -> Vec<Triangle> {
    let ground = Surface { room_list: Some(1), ..Surface::default() };
    let mut triangles = Vec::new();
    for (line, row) in CAVE.into_iter().zip(0_u8..) {
        for (square, column) in line.bytes().zip(0_u8..) {
            let (x, z) = (3400.0 + 200.0 * f32::from(column), 200.0 * f32::from(row) - 2400.0);
            let levels = match square {
                b' ' => vec![],
                b'a' => vec![(0.0, Surface { exit: Some(0), ..ground })],
                b'b' => vec![(400.0, Surface { exit: Some(1), ..ground })],
                b'V' => vec![(-800.0, Surface { void: true, ..ground })],
                b'L' => vec![(-100.0, ground), (0.0, Surface::flagged(LAVA))],
                b'W' => vec![(-150.0, ground), (-20.0, Surface::flagged(WATER))],
                digit => vec![(50.0 * f32::from(digit - b'0'), ground)],
            };
            let level = |(y, surface)| slab([x, z], [x + 200.0, z + 200.0], y, surface);
            triangles.extend(levels.into_iter().flat_map(level));
        }
    }
    triangles
}

fn archive(name: &str, layout: &str, companion: (&str, &[u8])) -> Vec<u8> {
    let path = repo::path(&format!("examples/text/Cove/{name}/{layout}.ron"));
    let parsed = text::pack(name, &fs::read_to_string(path).unwrap(), Schemas::builtin()).unwrap();
    rarc(&[companion, (layout, &binary::write(&parsed.layout).unwrap())])
}

fn cutscenes() -> [Event; 6] {
    let shot = |name, eye, center| {
        action(name).vector("Eye", eye).vector("Center", center).float("Fovy", 60.0)
    };
    let view = [
        shot("FIXEDFRM", [600.0, 500.0, 2100.0], [0.0, 400.0, 0.0]).int("Timer", 30),
        shot("UNITRANS", [-1800.0, 1400.0, 900.0], [1050.0, 700.0, -750.0]).int("Timer", 240),
        action("PAUSE").int("Timer", 60),
    ];
    let link =
        [action("001wait"), action("011get_item").after(0, 2).int("prm0", 0x20), action("001wait")];
    let chest =
        [shot("FIXEDFRM", [4500.0, 600.0, -1500.0], [4900.0, 450.0, -1900.0]).int("Timer", 45)];
    let treasure = |name| actor("TREASURE", 10, [action("WAIT"), action(name)]);
    let opening =
        actor("Link", 0, [action("010open_treasure"), action("011get_item").int("prm0", 256)]);
    [
        event("CoveView", &[(1, 2)], [actor("CAMERA", 2, view), actor("Link", 0, link)]),
        event("ChestAppears", &[(0, 0)], [actor("CAMERA", 2, chest)]),
        event("DEFAULT_TALK", &[(0, 0)], [actor("CAMERA", 2, [action("TALK")])]),
        event("DEFAULT_TREASURE", &[(1, 1)], [treasure("OPEN"), opening.clone()]),
        event("DEFAULT_TREASURE_A", &[(1, 1)], [treasure("OPEN"), opening]),
        event("DEFAULT_TREASURE_APPEAR", &[(0, 1)], [treasure("APPEAR")]),
    ]
}

#[test]
fn the_archives_are_built_from_the_text() {
    let events = events::list(&cutscenes());
    let stage = archive("Stage.arc", "dzs/stage.dzs", ("dat/event_list.dat", &events));
    let island = archive("Room0.arc", "dzr/room.dzr", ("dzb/room.dzb", &dzb(0, &island())));
    let cave = archive("Room1.arc", "dzr/room.dzr", ("dzb/room.dzb", &dzb(1, &cave())));
    assert_current("examples/game/Cove/Stage.arc", stage);
    assert_current("examples/game/Cove/Room0.arc", yaz0(&island));
    assert_current("examples/game/Cove/Room1.arc", cave);
}

#[test]
fn the_text_is_what_a_dump_gives() {
    let scratch = Scratch::new();
    scratch.dzx(&format!("dump '{}' -o text", repo::path("examples/game").display())).ok();
    let dumped = scratch.files("text");
    assert_eq!(dumped.len(), 3);
    for (path, text) in dumped {
        repo::assert_current(&format!("examples/text/{path}"), text);
    }
}
