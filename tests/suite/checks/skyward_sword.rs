//! A fault and a near miss for each rule of Skyward Sword.

use dzx_core::Game;

use super::{
    codes::{BuiltCase, TextCase, with_binary},
    game::{as_text, with_mod},
};
use crate::{
    build::layout::{Be, Chunk, bzs, chunk, poke, word},
    support::Scratch,
};

#[rustfmt::skip]
pub const TEXT: &[TextCase] = &[
    ("no-stage-file", "<stage|room1> -"),
    ("no-stage-settings", "stage STIF <|()>"),
    ("ignored-chunk", r#"room0 OBJS<|@0> (name: "TBox")"#),
    ("ignored-chunk", "room0 AREA<@0|> ()"),
    ("ignored-chunk", "<stage|room0> FILE ()"),
    ("unknown-chunk", r#"room0 +(magic: "<ACTR|AREA>", count: 0, hex: "")"#),
    ("unknown-actor", r#"room0 OBJ@0 (name: "<Tbox|TBox>")"#),
    ("unlisted-actor", r#"room0 OBJ@1 (name: "TBox"); stage OBJN@<2|0> (name: "TBox")"#),
    ("duplicate-set-id", r#"room0 OBJ@1 (name: "TBox", set_id: 1); room0 OBJS@<0|2> (name: "TBox", set_id: 1)"#),
    ("layer-out-of-range", "stage LYSE (use_layer: <29|28>)"),
    ("missing-layer", r#"room0 SCEN (dest_stage: "Isle", dest_layer: 3); room1 OBJN@<2|3> (name: "TBox")"#),
    // A cutscene's layer needs nothing on it.
    ("missing-layer", r#"room0 SCEN (dest_stage: "Isle", dest_layer: 13); stage LYLT (for_layer: <14|13>)"#),
    ("missing-archive", r#"room0 OBJ@1 (name: "BigTubo"); stage ARCN@<2|0> (name: "TuboBig")"#),
    ("missing-actor", r#"room0 STAG@1 (name: "BarrlTg"); room1 STAG@<2|1> (name: "BarPsTg")"#),
    ("bad-setting", r#"room0 OBJ@0 (name: "Tubo", params: (drop_table: <54|53>))"#),
    ("missing-door-room", r#"room0 OBJS@0 (name: "Door", params: (joins_rooms: 1, back_room: <2|1>))"#),
    ("spawn-on-warp", r#"room0 STAG (name: "ScChang", pos: (0, 0, 90), scale: (200, 50, 20), rot: (0, <0x4000|0>, 0))"#),
    ("no-spawn-points", "room1 PLY <|()>"),
    // A placeholder has neither a room nor a layer.
    ("missing-room", r#"room0 SCEN (dest_stage: "Isle", dest_room: <254|None>, dest_layer: None)"#),
    ("missing-stage", r#"room0 SCEN (dest_stage: "<Isl|Isle>")"#),
    ("missing-room", r#"room0 SCEN (dest_stage: "Isle", dest_room: <2|1>)"#),
    ("missing-spawn", r#"room0 SCEN (dest_stage: "Isle", spawn_id: <1|0>)"#),
    ("duplicate-spawn-id", "room0 PLY*2 (spawn_id: <0|#>)"),
    ("exit-out-of-range", r#"room0 SCEN (dest_stage: "Isle"); room0 EVNT (exit: <1|0>)"#),
    ("missing-listed-room", "stage RMPL (room: <2|1>)"),
    ("shared-chest-flag", r#"room0 OBJS@0*2 (name: "TBox", params: (opened_flag: <0|#>))"#),
    ("path-out-of-range", r#"room0 PATH (points: [()]); room0 STAG (name: "ScChang", params: (path: <1|0>))"#),
    ("next-path-out-of-range", "room0 SPTH (next: <1|0>, points: [()])"),
    ("missing-event", "room0 EVNT (); room0 PLY (event: <1|0>)"),
    ("camera-out-of-range", "room0 CAM (); room0 FILE (camera: <1|0>)"),
    ("area-out-of-range", "room0 AREA (next: <1|0>)"),
];

fn with_room(bytes: &[u8]) -> Scratch {
    with_binary(Game::SkywardSword, "", "room1", bytes)
}

/// A room whose first node is an area.
fn room(chunks: &[Chunk]) -> Vec<u8> {
    bzs(&[&[chunk("AREA", 1, [0xFF; 0x20]), chunk("PLY ", 1, [0xFF; 0x18])], chunks].concat(), &[])
}

/// A straight path of `count` points, and one point.
fn path(count: u16) -> [Chunk; 2] {
    let head = Be::new().u16(0xFF00).u16(0).u16(count).u32(u32::MAX).u16(0x00FF);
    [chunk("PATH", 1, head.0), chunk("PNT ", 1, [0; 0x10])]
}

pub const BUILT: &[BuiltCase] = &[
    ("shared-switch", |game, broken| {
        let chest = |room, switch| {
            format!(r#"room{room} OBJS@0 (name: "TBox", params: (opened_switch: {switch}))"#)
        };
        // Switches from 0x80 up are not saved.
        let switch = if broken { 0x7F } else { 0x80 };
        with_mod(game, &chest(0, switch), &chest(1, switch))
    }),
    ("room-out-of-range", |game, broken| {
        // In a whole game the missing room is an error, which hides this.
        let scratch =
            as_text(game, &format!("stage RMPL (room: {})", if broken { 63 } else { 62 }));
        std::fs::remove_file(scratch.path("game/sys/boot.bin")).unwrap();
        scratch
    }),
    ("misaligned-chunk", |_, broken| {
        let bytes = room(&[]);
        with_room(&poke(&bytes, 20, &(word(&bytes, 20) + u32::from(broken)).to_be_bytes()))
    }),
    ("chunk-past-end", |_, broken| {
        with_room(&poke(&room(&[]), 17, &[if broken { 99 } else { 2 }]))
    }),
    ("chunk-overrun", |_, broken| with_room(&poke(&room(&[]), 17, &[if broken { 2 } else { 1 }]))),
    ("no-path-points", |_, broken| with_room(&room(&path(1)[..if broken { 1 } else { 2 }]))),
    ("points-out-of-range", |_, broken| with_room(&room(&path(if broken { 2 } else { 1 })))),
];
