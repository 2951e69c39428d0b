//! Small files that between them hold every chunk and every oddity. Entry sizes are written out
//! here, so that the schemas are checked against a second source.

use crate::build::layout::*;

pub type Fixture = (&'static str, Vec<u8>);

/// One entry in which every byte differs from its neighbours, and none is 0.
fn filled(magic: &str, size: usize) -> Chunk {
    let seed = magic.bytes().fold(0, u8::wrapping_add);
    let byte = |at: usize| (at as u8).wrapping_mul(37).wrapping_add(seed).max(1);
    chunk(magic, 1, (0..size).map(byte).collect::<Vec<_>>())
}

fn all_filled(sizes: &[(&str, usize)]) -> Vec<Chunk> {
    sizes.iter().map(|&(magic, size)| filled(magic, size)).collect()
}

/// The enemy that every oddity holds, so that a test can move or double it.
pub fn enemy() -> Vec<u8> {
    actor("Bk", 0xFFFF_FF00, [1234.5, 0.0, -50.0], [0; 3])
}

fn actors() -> Chunk {
    table("ACTR", &[enemy(), actor("kusax1", 0xFC0, [10.0, 0.0, 20.0], [0; 3])])
}

fn trigger(scale: [u8; 3]) -> Vec<u8> {
    scaled(actor("TagEv", u32::MAX, [1.0, 2.0, 3.0], [0; 3]), scale)
}

fn routes() -> [Chunk; 2] {
    paths(&[&[[0.0; 3], [1.0, 0.0, 1.0], [2.0, 0.0, 2.0]], &[[5.0, 0.0, 5.0], [6.0, 0.0, 6.0]]])
}

fn older_routes() -> [Chunk; 2] {
    let [paths, points] = paths(&[&[[7.0, 8.0, 9.0]]]);
    [Chunk { magic: *b"PATH", ..paths }, Chunk { magic: *b"PPNT", ..points }]
}

fn rooms() -> Chunk {
    room_table(&[&[0xC0, 0x01], &[0xC1], &[]])
}

pub fn wind_waker() -> Vec<Fixture> {
    let chest =
        actor("takara3", 0xFF00_0200 | 0xFF << 12, [-200.0, 0.0, 1450.5], [44, 0x4000, 0x07FF]);
    let room = [
        room_settings(),
        table("SCLS", &[exit("sea", 44, 1), exit("LinkRM", 0, 0)]),
        table("PLYR", &[spawn(0, 44, [0.0, 10.0, 0.0])]),
        actors(),
        table("TRES", &[chest]),
        table("SCO3", &[trigger([10, 20, 30])]),
    ];
    let placed = ["TGSC", "DOOR", "TGDR", "SCOB"]
        .map(|magic| table(magic, &[trigger([1, 2, 3]), trigger([4, 5, 6])]));
    let room_tables = all_filled(&[
        ("FILI", 8),
        ("LBNK", 1),
        ("LGTV", 0x1C),
        ("SOND", 0x1C),
        ("SHIP", 0x10),
        ("2DMA", 0x38),
        ("RCAM", 0x14),
        ("RARO", 0x14),
        ("FLOR", 0x14),
        ("TGOB", 0x20),
        ("PLYR", 0x20),
    ]);
    let stage_tables = all_filled(&[
        ("STAG", 0x14),
        ("MULT", 0x0C),
        ("MEMA", 4),
        ("MECO", 2),
        ("DMAP", 0x10),
        ("EVNT", 0x18),
        ("2Dma", 0x38),
        ("CAMR", 0x14),
        ("AROB", 0x14),
        ("LBNK", 1),
    ]);
    let lighting =
        all_filled(&[("EnvR", 8), ("Colo", 0x0C), ("Pale", 0x2C), ("Virt", 0x24), ("LGHT", 0x1C)]);
    vec![
        ("wind-waker-room", file(&[&room[..], &routes()].concat())),
        ("wind-waker-room-tables", file(&[&room_tables[..], &placed].concat())),
        ("wind-waker-stage", file(&[&stage_tables[..], &[rooms()], &older_routes()].concat())),
        ("wind-waker-lighting", file(&lighting)),
    ]
}

/// One floor with one group, which holds a line strip and a triangle strip.
pub fn vector_map() -> Chunk {
    let body = Be::new().bytes(&[1, 0xEE]).u16(3).u32(12).u32(20);
    let body = body.bytes(&[0xFF, 1, 0xD1, 0xD2]).u32(44).f32s(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let body =
        body.bytes(&[0x21, 1, 1, 0xD3, 1, 0xD4, 0xD5, 0xD6]).u32(64).u32(0xD7D8_D9DA).u32(72);
    let body = body.bytes(&[0x81, 2, 2, 0xDB]).u32(80).bytes(&[0x43, 3, 0xDC, 0xDD]).u32(84);
    chunk("MPAT", 1, [0, 1, 0, 1, 2].into_iter().fold(body, Be::u16).0)
}

pub fn twilight_princess() -> Vec<Fixture> {
    let shot = poke(&filled("REVT", 0x1C).body, 0, &[0]);
    let named = poke(&poke(&shot, 0, &[1]), 0x0D, &Be::new().text("demo01", 13).0);
    let exit = Be::new().text("F_SP103", 8).bytes(&[5, 1, 0x60, 0x3F, 2]).0;
    let wolf = actor("E_wb", 0xFFFF_FF01, [1.0, 2.0, 3.0], [0, 0x8000, 0]);
    let room = [
        table("SCLS", &[exit.clone(), exit]),
        table("REVT", &[shot, named]),
        table("ACTc", &[wolf]),
    ];
    let room_tables = all_filled(&[
        ("FILI", 0x20),
        ("LBNK", 3),
        ("RCAM", 0x18),
        ("RARO", 0x14),
        ("PLYR", 0x20),
        ("ACTR", 0x20),
        ("SCOB", 0x24),
        ("SOND", 0x1C),
        ("LGTV", 0x20),
        ("LGT0", 0x20),
        ("TRES", 0x20),
        ("Door", 0x24),
    ]);
    let stage = all_filled(&[
        ("STAG", 0x3C),
        ("MULT", 0x0C),
        ("EVLY", 0x0F),
        ("MEM0", 4),
        ("MEC0", 2),
        ("Env0", 0x41),
        ("Col1", 0x0C),
        ("PALe", 0x34),
        ("VRB0", 0x15),
    ]);
    let unused = all_filled(&[
        ("STAG", 0x3C),
        ("TGOB", 0x20),
        ("TGSC", 0x24),
        ("TGDR", 0x24),
        ("CAMR", 0x18),
        ("AROB", 0x14),
        ("LGHT", 0x1C),
        ("Virt", 0x15),
        ("FLOR", 0x14),
        ("DMAP", 0x10),
    ]);
    let shuffled = Style { order: vec![2, 0, 4, 1, 3], ..Style::twilight_room() };
    vec![
        ("twilight-princess-room", shuffled.file(&[&room[..], &routes()].concat())),
        ("twilight-princess-room-tables", Style::twilight_room().file(&room_tables)),
        ("twilight-princess-stage", file(&[&stage[..], &[rooms()]].concat())),
        ("twilight-princess-unused-chunks", file(&[&unused[..], &older_routes()].concat())),
        (
            "twilight-princess-map",
            file(&[filled("FILI", 0x20), filled("TRES", 0x14), vector_map()]),
        ),
    ]
}

/// A straight path of two points and a curved one of one.
fn sword_paths([paths, straight, curved]: [&str; 3]) -> [Chunk; 3] {
    let path = |id, count, flags| {
        Be::new().bytes(&[0xFF, id]).u16(0).u16(count).u32(u32::MAX).bytes(&[flags, 0xFF]).0
    };
    let point = |x| Be::new().f32s(&[x, 0.0, 0.0]).u32(u32::MAX).0;
    [
        table(paths, &[path(7, 2, 1), path(9, 1, 2)]),
        table(straight, &[point(1.0), point(2.0)]),
        filled(curved, 0x28),
    ]
}

pub fn skyward_sword() -> Vec<Fixture> {
    let room_list =
        Be::new().bytes(&[0, 2]).u16(8).bytes(&[3, 0]).u16(8).bytes(&[0, 0x43, 0, 0x81]).0;
    let stage = [
        filled("LYSE", 4),
        filled("STIF", 0x14),
        chunk("RMPL", 2, room_list),
        filled("PCAM", 0x24),
        filled("LYLT", 4),
    ];
    let placed = all_filled(&[
        ("OBJS", 0x24),
        ("SOBS", 0x30),
        ("SOBJ", 0x30),
        ("STAS", 0x30),
        ("DOOR", 0x24),
        ("STAG", 0x30),
        ("SNDT", 0x30),
        ("TBOX", 0x24),
    ]);
    // The event's name is "テスト".
    let event =
        poke(&filled("EVNT", 0x38).body, 0x18, &Be::new().text(b"\x83\x65\x83\x58\x83\x67", 32).0);
    let room = [
        filled("FILE", 4),
        filled("SCEN", 0x28),
        filled("CAM ", 0x2C),
        filled("AREA", 0x20),
        table("EVNT", &[event]),
        filled("PLY ", 0x18),
    ];
    let chest = object("TBox", [0x0FFF_F123, u32::MAX], [1.0, 2.0, 3.0], 5);
    let layer =
        [names("OBJN", &["TBox", "Tubo"]), names("ARCN", &["Tubo"]), table("OBJ ", &[chest])];
    let routes =
        [sword_paths(["PATH", "PNT ", "BPNT"]), sword_paths(["SPTH", "SPNT", "SBPT"])].concat();
    vec![
        ("skyward-sword-stage", bzs(&stage, &[(28, &placed)])),
        ("skyward-sword-room", bzs(&room, &[(0, &layer), (3, &layer[..1])])),
        ("skyward-sword-paths", bzs(&routes, &[])),
    ]
}

/// Wind Waker files with one oddity each. Every one holds [`enemy`] first in its `ACTR`.
pub fn oddities() -> Vec<Fixture> {
    let (settings, triggers, banks) =
        (room_settings(), table("SCOB", &[trigger([10; 3])]), chunk("LBNK", 5, [0xFF; 5]));
    let three = [settings.clone(), actors(), triggers.clone()];
    let styled = |style: Style| style.file(&[banks.clone(), settings.clone(), actors()]);
    let with = |odd: Chunk| file(&[settings.clone(), actors(), odd, triggers.clone()]);
    let with_actor = |odd: Vec<u8>| file(&[table("ACTR", &[enemy(), odd])]);
    let named = |name: &[u8]| with_actor(actor(name, 0, [0.0; 3], [0; 3]));
    let floats = |bits: [u32; 3]| with_actor(actor("mo2", 0, bits.map(f32::from_bits), [0; 3]));
    let set = |file: &[u8], at: usize, word: u32| poke(file, at, &word.to_be_bytes());

    let empty = with(table("TRES", &[]));
    let aliased = with(chunk("SCO0", 1, []));
    let routed = file(&[&[actors()][..], &routes()].concat());
    let path = headers(&routed)[1].2;
    let staged = file(&[stage_settings(0), actors(), rooms()]);
    let table_at = headers(&staged)[2].2;
    let cut = Style { end_align: 1, ..Style::default() }.file(&three);
    vec![
        ("bodies-reordered", Style { order: vec![2, 0, 1], ..Style::default() }.file(&three)),
        ("zero-padding", styled(Style { fill: 0, ..Style::default() })),
        ("unaligned", styled(Style { align: 1, ..Style::default() })),
        (
            "aligned-to-32",
            Style { align: 32, ..Style::default() }.file(&[&three[..], &routes()].concat()),
        ),
        ("no-final-padding", styled(Style { end_align: 1, ..Style::default() })),
        ("trailer", [file(&three), b"saved by an editor".to_vec()].concat()),
        (
            "bytes-before-the-bodies",
            set(&set(&file(&[chunk("TRES", 0, *b"junk"), actors()]), 12, 0), 8, 0),
        ),
        ("text-padding", with(chunk("LBNK", 5, *b"\xFF\xFF\xFF\xFF\xFFThi"))),
        ("dead-entries", with(chunk("SCO0", 1, trigger([7; 3]).repeat(3)))),
        ("empty-chunk", empty.clone()),
        ("stale-offset", set(&empty, 36, 0x7000)),
        ("entries-at-offset-0", set(&set(&empty, 36, 0), 32, 2)),
        ("shared-body", aliased),
        ("repeated-magic", with(table("ACTR", &[actor("mo2", 0, [0.0; 3], [0; 3])]))),
        ("unknown-magic", with(chunk(b"\0\"\\\xFE", 3, (0..70).collect::<Vec<u8>>()))),
        ("old-size-events", with(chunk("EVNT", 3, Be::new().text("old", 0x14).0.repeat(3)))),
        ("last-chunk-cut-short", cut[..cut.len() - 10].to_vec()),
        (
            "hd-lighting",
            file(&[stage_settings(0), filled("Pale", 0x6C), filled("Virt", 0x38), actors()]),
        ),
        ("name-with-bytes-after-nul", named(b"mo2\0old\xFF")),
        ("name-of-8-letters", named(b"a\"b\\<cde")),
        ("name-with-control-characters", named(b"a\n\x1B")),
        ("name-in-shift-jis", named(b"\x83\x65\x83\x58\x83\x67")),
        ("name-with-a-duplicate-code", named(b"\x87\x90\xED\x40")),
        ("special-floats", floats([0x7FA0_0001, 0x8000_0000, 0xFF80_0000])),
        ("extreme-floats", floats([1, 0x7F7F_FFFF, 0x15AE_43FD])),
        ("paths-share-points", set(&routed, path + 20, 16)),
        ("paths-past-the-end", poke(&routed, path + 12, &[0, 9])),
        ("path-without-points", file(&[&[actors()][..], &paths(&[&[], &[[1.0; 3]]])].concat())),
        ("path-leads-to-itself", poke(&routed, path + 2, &[0, 0])),
        ("paths-without-point-chunk", file(&[actors(), routes()[0].clone()])),
        ("points-without-paths", file(&[actors(), routes()[1].clone()])),
        ("room-table-shared-record", set(&staged, table_at + 4, word(&staged, table_at))),
        ("room-table-wild-pointer", set(&staged, table_at + 8, 0x9000)),
    ]
}

/// Files whose oddities forbid moving a body, or belong to the nested framing.
pub fn fixed_oddities() -> Vec<Fixture> {
    let staged = file(&[stage_settings(0), actors(), rooms()]);
    let (actors_at, table_at) = (headers(&staged)[1].2 as u32, headers(&staged)[2].2);
    let layered = skyward_sword().remove(1).1;
    let slots = 12 + 12 * 6 + word(&layered, 12 + 12 * 6 + 8) as usize;
    let plain = bzs(&[filled("FILE", 4), filled("XYZW", 8)], &[]);
    vec![
        (
            "room-table-points-at-another-chunk",
            poke(&staged, table_at + 16, &actors_at.to_be_bytes()),
        ),
        (
            "vector-map-with-a-count-of-0",
            file(&[filled("TRES", 0x14), Chunk { count: 0, ..vector_map() }]),
        ),
        (
            "layers-share-a-table",
            poke(&layered, slots + 8 * 3 + 4, &(word(&layered, slots + 4) - 8 * 3).to_be_bytes()),
        ),
        (
            "nested-fillers-and-lead",
            [b"V001\0\x03\x12\x34\0\0\0\x10lead", &poke(&plain, 18, &[0, 0])[12..]].concat(),
        ),
        ("nested-two-slots", poke(&plain, 12 + 24 + 4, &[0, 2])),
    ]
}

pub fn ordinary() -> Vec<Fixture> {
    [wind_waker(), twilight_princess(), skyward_sword()].concat()
}

pub fn all() -> Vec<Fixture> {
    [ordinary(), oddities(), fixed_oddities(), vec![("no-chunks", file(&[]))]].concat()
}

pub fn named(name: &str) -> Vec<u8> {
    all().into_iter().find(|fixture| fixture.0 == name).unwrap().1
}
