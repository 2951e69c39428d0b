//! A fault and a near miss for each rule of Twilight Princess.

use dzx_core::Game;

use super::{
    codes::{BuiltCase, TextCase, with_binary},
    game::{as_text, with_mod},
    wind_waker::loose_points,
};
use crate::{
    build::{
        archive::rarc,
        layout::{Chunk, Style, chunk, paths},
    },
    support::Scratch,
};

#[rustfmt::skip]
pub const TEXT: &[TextCase] = &[
    ("no-stage-file", "<stage|room1> -"),
    ("no-stage-settings", "stage STAG <|()>"),
    ("no-room-table", "stage RTBL <|(rooms: [])>"),
    ("no-camera", "stage -RCAM; <|stage CAMR ()>"),
    ("ignored-chunk", "<stage|room0> LGT0 ()"),
    ("ignored-chunk", "stage <TRES|TRE0>"),
    ("ignored-chunk", "stage MEM<1|0> ()"),
    ("unknown-chunk", r#"room0 +(magic: "ACT<f|e>", count: 0, hex: "")"#),
    ("repeated-chunk", r#"room0 SCOB; room0 +(magic: "<SCOB|SCOb>", entries: [])"#),
    ("unknown-actor", r#"room0 ACTR (name: "<Bk|item>")"#),
    ("bad-setting", r#"stage Door (name: "door", params: (front_option: 2, front_switch: <None|5>))"#),
    // A map file's doors are only drawn.
    ("bad-setting", r#"<room0|map0> Door (name: "door", params: (front_option: 2, front_switch: None))"#),
    ("missing-actor", r#"room0 ACT1 (name: "TagGe"); room1 ACT<2|R> (name: "E_ge")"#),
    ("missing-fallback", r#"room0 ACTR (name: "E_th"); room0 SCLS*<4|5> (index: #, dest_stage: "Isle")"#),
    ("missing-door-room", r#"stage Door (name: "door", params: (back_room: <2|1>))"#),
    ("spawn-on-warp", r#"room0 SCOB (name: "scnChg", pos: (0, 0, 149), scale: (10, 10, <20|19>))"#),
    ("set-id-out-of-range", r#"room0 ACTR (name: "item", set_id: <128|127>)"#),
    ("duplicate-set-id", r#"room0 ACTR*2 (name: "item", set_id: <1|#>)"#),
    ("missing-stage", r#"room0 SCLS (dest_stage: "<Isl|Isle>")"#),
    ("stage-name-too-long", r#"room0 SCLS (dest_stage: "<Longname|Longnam>")"#),
    ("missing-room", r#"room1 SCLS (dest_stage: "Isle", dest_room: <2|0>)"#),
    // Here a stage's spawn points hide nothing.
    ("missing-spawn", r#"room1 SCLS (dest_stage: "Isle", spawn_id: <1|0>); stage PLYR (params: (spawn_id: 5))"#),
    ("duplicate-spawn-id", "room0 PLYR*2 (params: (spawn_id: <0|#>))"),
    ("spawn-not-link", r#"room0 PLYR (name: "<link|Link>")"#),
    ("exit-out-of-range", r#"room0 SCLS (dest_stage: "Isle"); room0 REVT (exit: <1|0>)"#),
    ("no-exit-table", r#"<room0|stage> SCLS (dest_stage: "Isle"); stage STAG (escape_exit: 0)"#),
    ("room-out-of-range", "stage MEC0 (room: <64|63>)"),
    ("room-without-list", "stage RTBL*<1|2> (index: #, rooms: [])"),
    ("too-many-memory-blocks", "stage MEM0*<20|19> (index: #)"),
    ("memory-block-out-of-range", "stage MEC0 (block: <19|18>)"),
    ("missing-memory-block", "stage MEM0 (); stage MEC0 (block: <1|0>)"),
    ("shared-memory-block", "stage MEM0*2 (index: #); stage MEC0*2 (room: #, block: <0|#>)"),
    ("invalid-switch", "room0 FILI (enemy_switch: <0xF0|0xEF>)"),
    ("invalid-chest-flag", "map0 TRES (flag: <64|63>)"),
    ("invalid-item-flag", r#"room0 ACTR (name: "item", params: (item_flag: <0xD0|0xCF>))"#),
    ("shared-chest-flag", r#"room0 TRES*2 (name: "tboxA0", params: (opened_flag: <0|#>))"#),
    // A monkey is placed in every room that it visits, with one marker for the map.
    ("shared-chest-flag", r#"room0 ACTR*2 (name: "<tboxA0|Npc_ks>")"#),
    ("shared-item-flag", r#"room0 ACTR*2 (name: "item", params: (item_flag: <0|#>))"#),
    ("path-out-of-range", "room0 RPAT (points: [()]); room0 SOND (path: <1|0>)"),
    ("next-path-out-of-range", "room0 RPAT (next: <1|0>, points: [()])"),
    ("missing-event", "room0 PLYR (params: (event: 7)); <room1|stage> REVT (event_id: 7)"),
    ("duplicate-event-id", "room0 REVT*2 (event_id: <0|#>)"),
    ("cutscene-bank-out-of-range", "room0 LBNK (demo: 1, demo_part: <100|99>)"),
    ("too-few-cutscene-banks", "room0 LBNK*<14|15> (index: #)"),
    ("camera-out-of-range", "stage STAG (camera: <1|0>)"),
    // Each lighting layer is a chain of its own.
    ("lighting-out-of-range", "stage VRB0*2 (index: #); stage VRB1 (); stage PAL<1|0> (sky: 1)"),
    ("lighting-out-of-range", "stage Env0*<1|2> (index: #)"),
    ("too-many-lights", "room0 LGT0*<7|6> (); room0 LGT1*6 ()"),
    ("too-many-map-icons", "map0 TRES*32 (); map1 TRES*<33|32> ()"),
    ("too-many-for-map", r#"stage Door*<64|63> (name: "door")"#),
    ("empty-map", "map0 MPAT (floors: [<|(groups: [()])>])"),
];

const ROOM: &str = "files/res/Stage/Isle/R01_00.arc";

fn room(chunks: &[Chunk]) -> Vec<u8> {
    Style::twilight_room().file(&[&[chunk("FILI", 1, [0xFF; 0x20])], chunks].concat())
}

/// Room 1 as an archive with a model of this size.
fn archive(model: usize) -> Vec<u8> {
    rarc(&[("dzr/room.dzr", &room(&[])), ("bmdr/model.bmd", &vec![0; model])])
}

fn with_archive(edits: &str, model: usize) -> Scratch {
    let scratch = as_text(
        Game::TwilightPrincess,
        &format!("room1 -; stage MEM0 (size: 0x1000); stage MEC0 (room: 1); {edits}"),
    );
    scratch.write(&format!("game/{ROOM}"), archive(model));
    scratch
}

pub const BUILT: &[BuiltCase] = &[
    ("shared-switch", |game, broken| {
        // A door belongs to both of its rooms.
        let door = |file, front| {
            format!(
                r#"{file} Door (name: "door", params: (front_room: {front}, back_room: 1, front_switch: 5))"#
            )
        };
        let old = r#"room0 Door (name: "door", params: (front_room: 0, back_room: None, front_switch: 5))"#;
        with_mod(game, old, &door("stage", u8::from(broken)))
    }),
    ("missing-listed-room", |_, broken| {
        with_archive(&format!("stage RTBL (rooms: [(room: {})])", if broken { 2 } else { 1 }), 0)
    }),
    ("room-too-large", |_, broken| with_archive("", if broken { 0x1400 } else { 0x1000 })),
    ("room-grew", |_, broken| {
        let scratch = with_archive("", 32);
        scratch.write(&format!("mod/{ROOM}"), archive(if broken { 1056 } else { 1024 }));
        scratch
    }),
    ("no-path-points", |game, broken| {
        with_binary(game, "", "room1", &room(&paths(&[&[[0.0; 3]]])[..if broken { 1 } else { 2 }]))
    }),
    ("points-out-of-range", |game, broken| {
        with_binary(game, "", "room1", &room(&loose_points(broken)))
    }),
];
