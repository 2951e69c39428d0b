//! A fault and a near miss for each rule of The Wind Waker.

use super::{
    codes::{BuiltCase, TextCase},
    game::{
        OTHER_ROOM, ROOM, STAGE, as_archives, as_text, room_archive, room_layout, stage_archive,
        with_mod,
    },
};
use crate::{
    build::{
        archive::rarc,
        collision::Surface,
        layout::{Be, Chunk, actor, chunk, exit, paths, room_table, scaled, spawn, table},
    },
    support::Scratch,
};

#[rustfmt::skip]
pub const TEXT: &[TextCase] = &[
    ("no-stage-file", "<stage|room1> -"),
    ("no-stage-settings", "stage STAG <|()>"),
    ("no-room-table", "stage RTBL <|(rooms: [])>"),
    ("no-camera", "stage -RCAM; <|stage CAMR ()>"),
    ("two-cameras", "stage CAMR (); <|stage -RCAM>"),
    ("no-room-settings", "room0 FILI <|()>"),
    ("forbidden-chunk", "<room0|stage> EVNT"),
    ("forbidden-chunk", "<stage|room0> LGTV ()"),
    ("ignored-chunk", "<stage|room0> SHIP ()"),
    // The error says it all.
    ("ignored-chunk", "room0 <MULT|LGHT> ()"),
    ("unknown-chunk", r#"room0 +(magic: "ACT<A|a>", count: 0, hex: "")"#),
    ("repeated-chunk", r#"room0 ACTR; room0 +(magic: "<ACTR|ACT0>", entries: [])"#),

    ("unknown-actor", r#"room0 ACTR (name: "<bk|Bk>")"#),
    ("unknown-actor", r#"room0 ACTR (name: "<Bokoblin|>")"#),
    ("actor-in-wrong-chunk", r#"room0 <SCOB|TGOB> (name: "Bk")"#),
    ("set-id-out-of-range", r#"room0 ACTR (name: "Bk", set_id: <512|511>)"#),
    ("set-id-out-of-range", r#"<room0|stage> ACTR (name: "Bk", set_id: 512)"#),
    ("duplicate-set-id", r#"room0 ACT0 (name: "Bk", set_id: 1); room0 <ACTR|ACT1> (name: "Bk", set_id: 1)"#),
    ("actor-needs-room", r#"<stage|room0> ACTR (name: "kusax1")"#),
    ("unreachable-layer", r#"room0 ACT<2|1> (name: "Bk")"#),
    // The retail game keeps its discarded actors on layer 7.
    ("unreachable-layer", r#"room0 ACT<6|7> (name: "Bk")"#),
    ("bad-setting", r#"room0 TRES (name: "takara", params: (behavior_type: 1, appear_condition_switch: <None|5>))"#),
    ("bad-setting", r#"stage TGDR (name: "keyshut", params: (front_switch: <None|5>))"#),
    ("missing-actor", r#"room0 ACT0 (name: "NpcSo"); room0 SCO<1|0> (name: "TagSo")"#),
    ("missing-fallback", r#"room0 SCOB (name: "Pitfall", params: (exit_index: None)); room0 PLYR (params: (spawn_id: <1|0>))"#),
    ("missing-particles", r#"room0 ACTR (name: "Warpmj"); stage STAG (particle_bank: <None|43>)"#),
    // A room's bank counts only if the stage asks for none.
    ("missing-particles", r#"room0 ACTR (name: "Warpmj"); room0 FILI (particle_bank: 43); stage STAG (particle_bank: <11|None>)"#),
    ("spawn-on-warp", r#"room0 ACTR (name: "Warpgn", pos: (<199|201>, 0, 0))"#),
    ("spawn-on-warp", r#"room0 ACTR (name: "Warpgn"); room0 PLYR (params: (event: <None|0>))"#),
    ("missing-door-room", r#"stage TGDR (name: "door10", params: (to_room_num: <2|1>))"#),
    ("unknown-chest-behavior", r#"room0 TRES (name: "takara", params: (behavior_type: <9|8>))"#),
    ("chest-always-there", r#"room0 TRES (name: "takara", params: (behavior_type: 1, chest_type: <BigKey|Metal>))"#),
    ("invalid-salvage", r#"room1 SCOB (name: "Salvag2", params: (salvage_flag: <16|15>))"#),
    ("invalid-salvage", r#"room0 SCOB (name: "Salvag2", params: (room_num: <65|64>))"#),

    ("missing-stage", r#"room0 SCLS (dest_stage: "<Isl|isle>")"#),
    // The file menu has no layout, so a dump lacks it.
    ("missing-stage", r#"room0 SCLS (dest_stage: "<sea|Name>")"#),
    ("stage-name-too-long", r#"room0 SCLS (dest_stage: "<Longname|Longnam>")"#),
    ("missing-room", r#"room1 SCLS (dest_stage: "Isle", dest_room: <2|0>)"#),
    ("missing-spawn", r#"room1 SCLS (dest_stage: "Isle", spawn_id: <1|0>)"#),
    ("missing-spawn", r#"room0 SCLS (dest_stage: "Isle", dest_room: <1|0>)"#),
    // The room has spawn 0, but a stage's list hides it.
    ("missing-spawn", r#"room1 SCLS (dest_stage: "Isle", spawn_id: <0|5>); stage PLYR (params: (spawn_id: 5))"#),
    ("hidden-spawn", "stage PLYR (params: (spawn_id: <5|0>))"),
    ("duplicate-spawn-id", "room0 PLYR (params: (spawn_id: 0)), (params: (spawn_id: <0|1>))"),
    ("spawn-not-link", r#"room0 PLYR (name: "<link|Link>")"#),
    ("spawn-in-other-room", "room1 PLYR (params: (room: <0|1>))"),
    ("chest-in-other-room", r#"room1 TRES (name: "takara", params: (room_num: <0|1>))"#),
    ("spawn-without-boat", r#"room0 PLYR (params: (spawn_type: OnBoat)); <other|stage> ACTR (name: "Ship")"#),
    ("missing-mooring", "room0 PLYR (params: (ship_id: 3)); room0 SHIP (ship_id: <0|3>)"),
    ("exit-out-of-range", r#"room0 SCLS (dest_stage: "Isle"); room0 ACTR (name: "Pitfall", params: (exit_index: <1|0>))"#),
    ("no-exit-table", r#"<stage|room0> SCLS (dest_stage: "Isle"); room0 ACTR (name: "Pitfall", params: (exit_index: 0))"#),
    ("no-resume-point", r#"stage STAG (stage_type: Sea); stage SCLS*<195|196> (index: #, dest_stage: "Isle")"#),
    ("no-resume-point", r#"stage STAG (stage_type: Boss); <room0|stage> SCLS (dest_stage: "Isle")"#),
    ("no-resume-point", "stage STAG (save_slot: 11); <room0|stage> 2DMA ()"),
    ("sector-out-of-range", "stage STAG (save_slot: 11); stage 2DMA (sector_z: <-4|-3>)"),
    // Elsewhere a saved game does not resume by the sector.
    ("sector-out-of-range", "stage STAG (save_slot: <11|9>); stage 2DMA (sector_x: 4, sector_z: 4)"),

    ("room-out-of-range", "stage MECO (room_num: <64|63>)"),
    ("room-out-of-range", r#"room0 SCLS (dest_stage: "Isle", dest_room: <254|255>); stage PLYR (params: (spawn_id: 0))"#),
    ("too-many-memory-blocks", "stage MEMA*<17|16> (index: #)"),
    ("memory-block-out-of-range", "stage MECO (block: <16|15>)"),
    ("missing-memory-block", "stage MEMA (); stage MECO (block: <1|0>)"),
    ("shared-memory-block", "stage MEMA*2 (index: #); stage MECO (room_num: 0, block: 0), (room_num: 1, block: <0|1>)"),
    ("shared-memory-block", "stage MEMA (); stage MECO*2 (room_num: #, block: 0); <|stage RTBL*2 (index: #, rooms: [(room_num: #)])>"),
    ("particle-bank-twice", "stage STAG (particle_bank: 4); room0 FILI (particle_bank: <4|5>)"),
    ("particle-bank-twice", "room0 FILI (particle_bank: 4); room1 FILI (particle_bank: 4); <|stage RTBL*2 (index: #, rooms: [(room_num: #)])>"),

    ("save-slot-out-of-range", "stage STAG (save_slot: <16|15>)"),
    ("invalid-switch", r#"room0 ACTR (name: "item", params: (enable_spawn_switch: <0xF0|0xEF>))"#),
    ("invalid-switch", r#"room0 ACTR (name: "AND_SW2", params: (first_switch_to_check: 0xEE, num_switches_to_check: <3|2>))"#),
    ("invalid-chest-flag", r#"room0 ACTR (name: "VolTag", params: (type: 1, disable_spawn_chest_open_flag: <32|31>))"#),
    ("invalid-item-flag", r#"room0 ACTR (name: "item", params: (item_pickup_flag: <0x50|0x4F>))"#),
    ("invalid-item-flag", r#"room0 ACTR (name: "itemDek", params: (item_pickup_flag: <0xFF|0x7F>))"#),
    ("item-flag-overflow", r#"room0 ACTR (name: "item", params: (item_pickup_flag: <0x20|0x1F>))"#),
    ("room-flag-without-room", r#"stage ACTR (name: "item", params: (enable_spawn_switch: <0xC0|0xBF>))"#),
    ("room-flag-without-room", r#"stage TRES <(name: "item", params: (item_pickup_flag: 0x40))|(name: "takara", params: (switch_to_set: 0xC0))>"#),
    ("switch-set-elsewhere", r#"room0 ACTR (name: "item", params: (enable_spawn_switch: 0xC0)); room1 TRES (name: "takara", params: (switch_to_set: 0xC0, room_num: <1|0>))"#),
    // A third room with the same number makes it a coincidence.
    ("switch-set-elsewhere", r#"room0 ACTR (name: "item", params: (enable_spawn_switch: 0xC0)); room1 TRES (name: "takara", params: (switch_to_set: 0xC0, room_num: 1))<|, (name: "takara", params: (switch_to_set: 0xC0, room_num: 2))>"#),
    ("room-flag-without-room", r#"stage ACTR (name: "<item|amos>", params: (<enable_spawn_switch|spawn_condition_switch>: 0xC0))"#),
    // Nothing is lost to a flag that is not saved.
    ("shared-item-flag", r#"room0 ACTR*2 (name: "item", params: (item_pickup_flag: <6|0x40>))"#),
    ("shared-chest-flag", r#"room0 TRES (name: "takara"); other TRES (name: "takara", pos: (1, 0, 0), params: (item_id: 2)); <|other STAG (save_slot: 1)>"#),
    // A chest and the dummy that shows it on another stage's map.
    ("shared-chest-flag", r#"room0 TRES (name: "takara"); <stage|other> TRES (name: "takara", pos: (1, 0, 0))"#),
    ("shared-chest-flag", r#"room0 TRES (name: "takara"); other TRES (name: "takara", pos: (1, 0, 0), params: (item_id: <2|None>))"#),
    // One pickup by day and by night.
    ("shared-item-flag", r#"room0 ACT0 (name: "item", params: (item_pickup_flag: 6)); <room1|room0> ACT1 (name: "item", params: (item_pickup_flag: 6))"#),
    ("shared-item-flag", r#"room0 ACTR (name: "item", params: (item_pickup_flag: <6|0x40>)); room1 ACTR (name: "item", params: (item_pickup_flag: <6|0x40>))"#),
    ("shared-item-flag", r#"room1 SCOB*2 (name: "Salvag2", params: (salvage_flag: <2|#>))"#),

    ("path-out-of-range", r#"room0 RPAT (points: [()]); room0 ACTR (name: "Kamome", params: (path_index: <1|0>))"#),
    ("next-path-out-of-range", "room0 RPAT (next: <1|0>, points: [()])"),
    ("sound-path-loop", "room0 RPAT (index: 0, next: 1, points: [()]), (next: <1|None>, points: [()]); room0 SOND (path: 0)"),
    ("seagull-next-path", r#"room0 RPAT (next: 0, points: [()]); room0 ACTR (name: "Kamome", params: (path_index: 0)); <|stage PATH (points: [()])>"#),
    ("unsuitable-path", r#"room0 RPAT (points: [()<|, ()>]); room0 ACTR (name: "bridge", params: (path_index: 0))"#),
    ("unsuitable-path", r#"room0 RPAT (next: <None|0>, points: [()]); room0 ACTR (name: "wiz_r", params: (behavior_type: 1, path_index: 0))"#),

    ("missing-event", r#"stage EVNT (name: "Intro"); room0 PLYR (params: (event: <1|0>))"#),
    ("missing-event", "room0 PLYR (params: (event: <199|DefaultStart>))"),
    ("cutscene-bank-out-of-range", "room0 LBNK (bank: <100|99>)"),
    ("too-few-cutscene-banks", "room0 LBNK*<11|12> (index: #)"),
    ("camera-out-of-range", "stage STAG (default_camera: <1|0>)"),
    ("camera-out-of-range", "stage RCAM (viewpoint: <1|0>)"),
    ("no-viewpoints", "room0 RCAM (); <|room0 AROB>"),
    ("no-viewpoints", "stage -RARO; stage STAG (default_camera: <0|None>)"),
    ("unknown-camera-type", r#"stage RCAM (camera_type: "<field|Field>")"#),
    ("lighting-out-of-range", "stage EnvR*<1|2> (index: #)"),
    ("lighting-out-of-range", "stage Virt (); stage Pale (sky: <1|0>)"),
    ("unknown-darkness", "room0 FILI (dark: true, darkness_preset: <2|1>)"),
    ("too-many-lights", "stage LGHT*<31|30> ()"),
    ("floor-out-of-range", "stage FLOR (floor: <133|132>)"),
    ("floors-out-of-order", "stage FLOR (lowest_y: 0.5), (lowest_y: <0|1>)"),
    ("dungeon-map-count", "stage STAG (stage_type: <Boss|Dungeon>); stage DMAP*2 ()"),
    ("too-many-for-map", r#"stage TRES*<32|31> (name: "takara"); stage TRE0 (name: "takara")"#),
    ("too-much-salvage", r#"room1 SCOB*31 (name: "SalvagE"); room1 SCO0 (name: "SalvagE"); room1 <TGSC|SCO1> (name: "SalvagE")"#),
];

fn with_room(chunks: &[Chunk], surface: Surface) -> Scratch {
    as_archives(&[(ROOM, room_archive(0, chunks, surface))])
}

fn with_stage(chunks: &[Chunk]) -> Scratch {
    as_archives(&[(STAGE, stage_archive(chunks, &[]))])
}

fn exits(count: usize) -> Chunk {
    table("SCLS", &vec![exit("Isle", 0, 0); count])
}

/// One memory block, for room 0.
pub fn block(size: usize) -> [Chunk; 2] {
    [chunk("MEMA", 1, Be::new().u32(size as u32).0), chunk("MECO", 1, [0, 0])]
}

pub fn enemies(count: usize) -> Chunk {
    table("ACTR", &vec![actor("Bk", 0xFFFF_FFFF, [0.0; 3], [0, 0, 0xFFFF]); count])
}

/// A particle bank whose effects have one block each.
fn particle_bank(effects: &[u16]) -> Vec<u8> {
    let head = Be::new().bytes(b"JPAC1-00").u16(effects.len() as u16).bytes(&[0; 0x16]);
    let effect = |bank: Be, &id: &u16| {
        let head = bank.bytes(b"JEFFjpa1").u32(0).u32(1).bytes(&[0; 8]).u16(id).bytes(&[0; 6]);
        head.bytes(b"BEM1").u32(0x20).bytes(&[0; 0x18])
    };
    effects.iter().fold(head, effect).0
}

pub const BUILT: &[BuiltCase] = &[
    // The bank's file outranks what is known of the retail one, which has both effects.
    ("missing-particles", |game, broken| {
        let scratch =
            as_text(game, r#"room0 ACTR (name: "Warpmj"); stage STAG (particle_bank: 43)"#);
        let effects = [0x83FD, if broken { 0x8000 } else { 0x83FE }];
        scratch.write("game/files/res/Particle/Pscene043.jpc", particle_bank(&effects));
        scratch
    }),
    // A mod's own bank, over a game without one.
    ("missing-particles", |game, broken| {
        let scratch =
            with_mod(game, "stage STAG (particle_bank: 11)", r#"room0 ACTR (name: "Warpmj")"#);
        let bank = particle_bank(&[0x83FD, 0x83FE]);
        let length = if broken { 0x70 } else { bank.len() };
        scratch.write("mod/files/res/Particle/Pscene011.jpc", &bank[..length]);
        scratch
    }),
    ("shared-switch", |game, broken| {
        let chest = |file: &str, room| {
            format!(r#"{file} TRES (name: "takara", params: (switch_to_set: 5, room_num: {room}))"#)
        };
        let added = if broken { chest("room1", 1) } else { chest("stage", 0) };
        with_mod(game, &chest("room0", 0), &added)
    }),
    ("missing-door-model", |_, broken| {
        let door =
            table("TGDR", &[scaled(actor("door10", 0x0FFF_F0FF, [0.0; 3], [0; 3]), [10; 3])]);
        let model = if broken { "bdl/door20.bdl" } else { "bdl/door10.bdl" };
        as_archives(&[(STAGE, stage_archive(&[door], &[(model, b"J3D2")]))])
    }),
    ("missing-spawn", |_, broken| {
        let bare = rarc(&[("bdl/model.bdl", b"J3D2")]);
        let room =
            room_archive(0, &[table("SCLS", &[exit("Isle", broken.into(), 0)])], Surface::exit(0));
        as_archives(&[(ROOM, room), (OTHER_ROOM, bare)])
    }),
    ("missing-room", |_, broken| {
        with_stage(&[table("PLYR", &[spawn(0, if broken { 2 } else { 1 }, [0.0; 3])])])
    }),
    ("missing-listed-room", |_, broken| {
        // A room needs an archive, but no layout.
        let stage = stage_archive(&[room_table(&[&[0xC0, 0x82]])], &[]);
        let name = if broken {
            "files/res/Stage/Isle/Room3.arc"
        } else {
            "files/res/Stage/Isle/Room2.arc"
        };
        as_archives(&[(STAGE, stage), (name, rarc(&[("bdl/model.bdl", b"J3D2")]))])
    }),
    ("spawn-without-floor", |_, broken| {
        with_room(
            &[table("PLYR", &[spawn(0, 0, [0.0, if broken { -61.0 } else { -59.0 }, 0.0])])],
            Surface::default(),
        )
    }),
    ("spawn-without-floor", |_, broken| {
        // The floor may be that of a room which loads with it.
        let lists = room_table(if broken { &[&[0xC0], &[0xC1]] } else { &[&[0xC0, 0x81]] });
        let floorless = rarc(&[("dzr/room.dzr", &room_layout(0, &[]))]);
        as_archives(&[(STAGE, stage_archive(&[lists], &[])), (ROOM, floorless)])
    }),
    ("exit-out-of-range", |_, broken| {
        with_room(&[exits(1)], Surface::exit(if broken { 0x3A } else { 0x3B }))
    }),
    ("exit-out-of-range", |_, broken| {
        with_room(&[exits(if broken { 1 } else { 2 })], Surface::exit(1))
    }),
    ("no-exit-table", |_, broken| with_room(&[exits(1)][broken.into()..], Surface::exit(0))),
    ("unused-exit", |_, broken| with_room(&[exits(if broken { 2 } else { 1 })], Surface::exit(0))),
    ("unused-exit", |_, broken| {
        let pit = actor("Pitfall", if broken { 0xFF } else { 0 }, [0.0; 3], [0; 3]);
        with_room(&[exits(1), table("ACTR", &[pit])], Surface::default())
    }),
    ("too-many-loaded-rooms", |_, broken| {
        with_stage(&[room_table(&[&(0..if broken { 21 } else { 20 }).collect::<Vec<_>>()])])
    }),
    ("bad-room-list", |_, broken| {
        with_room(&[], Surface { room_list: Some(broken.into()), ..Surface::default() })
    }),
    ("bad-room-list", |_, broken| {
        let room =
            room_archive(0, &[], Surface { room_list: Some(broken.into()), ..Surface::default() });
        as_archives(&[
            (STAGE, stage_archive(&[room_table(&[&[0xC0], &[0xC1]])], &[])),
            (ROOM, room),
        ])
    }),
    ("camera-out-of-range", |_, broken| {
        with_room(&[], Surface { stage_camera: Some(broken.into()), ..Surface::default() })
    }),
    ("room-too-large", |_, broken| {
        let room = room_archive(0, &[enemies(40)], Surface::default());
        let size = room.len() - 0x300 - usize::from(broken);
        as_archives(&[(STAGE, stage_archive(&block(size), &[])), (ROOM, room)])
    }),
    ("room-grew", |_, broken| {
        let scratch = as_archives(&[
            (STAGE, stage_archive(&block(0x10000), &[])),
            (ROOM, room_archive(0, &[enemies(1)], Surface::default())),
        ]);
        scratch.write(
            &format!("mod/{ROOM}"),
            room_archive(0, &[enemies(if broken { 33 } else { 32 })], Surface::default()),
        );
        scratch
    }),
    ("unreadable-collision", |_, broken| {
        let collision =
            crate::build::collision::dzb(0, &[])[..if broken { 0x30 } else { 0x80 }].to_vec();
        as_archives(&[(
            ROOM,
            rarc(&[("dzr/room.dzr", &room_layout(0, &[])), ("dzb/room.dzb", &collision)]),
        )])
    }),
    ("unknown-event-name", |_, broken| {
        let event = Be::new()
            .bytes(&[0xFF])
            .text(if broken { "intro" } else { "Intro" }, 15)
            .bytes(&[0xFF; 8]);
        with_stage(&[chunk("EVNT", 1, event.0)])
    }),
    ("no-path-points", |_, broken| {
        with_room(&paths(&[&[[0.0; 3]]])[..if broken { 1 } else { 2 }], Surface::default())
    }),
    ("no-path-points", |_, broken| {
        with_room(&paths(&[&[]])[..if broken { 1 } else { 2 }], Surface::default())
    }),
    ("points-out-of-range", |_, broken| with_room(&loose_points(broken), Surface::default())),
];

/// A path that starts at the second of two points, and has two or one.
pub fn loose_points(is_too_long: bool) -> [Chunk; 2] {
    let [mut heads, points] = paths(&[&[[0.0; 3]; 2]]);
    (heads.body[1], heads.body[11]) = (if is_too_long { 2 } else { 1 }, 16);
    [heads, points]
}
