//! A small game with no faults, and a notation for giving it one.

use std::collections::BTreeMap;

use dzx_core::{Game, Project, check};

use crate::{
    build::{
        archive::rarc,
        collision::{Surface, dzb, slab},
        disc::system_files,
        events::event_list,
        layout::{self, Chunk, chunk, file, room_settings, room_table, spawn, stage_settings},
    },
    support::Scratch,
};

pub const STAGE: &str = "files/res/Stage/Isle/Stage.arc";
pub const ROOM: &str = "files/res/Stage/Isle/Room0.arc";
pub const OTHER_ROOM: &str = "files/res/Stage/Isle/Room1.arc";

const WIND_WAKER: &str = r#"
    stage STAG (save_slot: 0); stage RTBL (rooms: [(room_num: 0), (room_num: 1)]); stage RCAM (); stage RARO ();
    room0 FILI (); room0 PLYR (params: (spawn_id: 0, room: 0)); room1 FILI ();
    other STAG (save_slot: 0); other RTBL (rooms: []); other RCAM (); other RARO ()"#;
const TWILIGHT_PRINCESS: &str = r#"
    stage STAG (save_slot: 0); stage RTBL*2 (index: #, rooms: [(room: 0), (room: 1)]); stage RCAM (); stage RARO ();
    room0 FILI (); room0 PLYR (params: (spawn_id: 0, room: 0)); room1 FILI ()"#;
const SKYWARD_SWORD: &str = r#"
    stage STIF (); stage RMPL (room: 0), (room: 1); stage LAY;
    room0 PLY (spawn_id: 0); room0 LAY; room1 PLY (spawn_id: 0); room1 LAY"#;

/// Where the text of a file lies in a dumped game, and its kind.
pub fn path_of(game: Game, file: &str) -> (String, &'static str) {
    let room = file.chars().last().unwrap();
    let path = match (game, file.trim_end_matches(|c: char| c.is_ascii_digit())) {
        (Game::WindWaker, "stage") => "res/Stage/Isle/Stage.arc/dzs/stage.dzs".into(),
        (Game::WindWaker, "other") => "res/Stage/Cave/Stage.arc/dzs/stage.dzs".into(),
        (Game::WindWaker, _) => format!("res/Stage/Isle/Room{room}.arc/dzr/room.dzr"),
        (Game::TwilightPrincess, "stage") => "res/Stage/Isle/STG_00.arc/dzs/stage.dzs".into(),
        (Game::TwilightPrincess, "map") => format!("res/Stage/Isle/STG_00.arc/dzs/room{room}.dzs"),
        (Game::TwilightPrincess, _) => format!("res/Stage/Isle/R0{room}_00.arc/dzr/room.dzr"),
        (_, "stage") => "Stage/Isle/Isle_stg_l0.arc.LZ/dat/stage.bzs".into(),
        _ => format!("Stage/Isle/Isle_stg_l0.arc.LZ/rarc/Isle_r0{room}.arc/dat/room.bzs"),
    };
    let kinds = [("room", "Room"), ("map", "Map")];
    (
        format!("files/{path}.ron"),
        kinds.into_iter().find(|it| file.starts_with(it.0)).map_or("Stage", |it| it.1),
    )
}

/// The text of each file of the small game after `edits`, which `;` separates:
///
/// - `FILE MAGIC ENTRIES` sets a chunk. `MAGIC*3` repeats the entry with `#` counting, and
///   `MAGIC@3` is in a layer.
/// - `FILE +CHUNK` adds a chunk as it is written, `FILE -MAGIC` removes one and `FILE -` the file.
pub fn texts(game: Game, edits: &str) -> BTreeMap<String, String> {
    let base = [WIND_WAKER, TWILIGHT_PRINCESS, SKYWARD_SWORD][game as usize];
    let mut files: BTreeMap<_, Vec<(&str, String)>> = BTreeMap::new();
    for edit in base.split(';').chain(edits.split(';')).map(str::trim).filter(|it| !it.is_empty()) {
        let (name, rest) = edit.split_once(' ').unwrap();
        let chunks = files.entry(name).or_default();
        if rest == "-" {
            files.remove(name);
        } else if let Some(chunk) = rest.strip_prefix('+') {
            chunks.push(("", chunk.into()));
        } else if let Some(magic) = rest.strip_prefix('-') {
            chunks.retain(|chunk| chunk.0 != magic);
        } else {
            let (head, entry) = rest.split_once(' ').unwrap_or((rest, ""));
            let (key, times) = head
                .split_once('*')
                .map_or((head, 1), |(key, times)| (key, times.parse().unwrap()));
            let (magic, layer) =
                key.split_once('@').map_or((key, String::new()), |(magic, layer)| {
                    (magic, format!(", layer: {layer}"))
                });
            let entries: Vec<_> =
                (0..times).map(|count| entry.replace('#', &count.to_string())).collect();
            let entries = if magic == "LAY" {
                String::new()
            } else {
                format!(", entries: [\n{}\n]", entries.join(",\n"))
            };
            chunks.retain(|chunk| chunk.0 != key);
            chunks.push((key, format!("(magic: \"{magic:4}\"{layer}{entries})")));
        }
    }
    let text = |(name, chunks): (&str, Vec<(&str, String)>)| {
        let (path, kind) = path_of(game, name);
        let chunks: Vec<_> = chunks.into_iter().map(|chunk| chunk.1).collect();
        (
            path,
            format!(
                "Layout(format: 2, game: {game}, kind: {kind}, chunks: [\n{}\n])\n",
                chunks.join(",\n")
            ),
        )
    };
    files.into_iter().map(text).collect()
}

/// Makes `folder` an extracted disc, and so a whole game.
pub fn add_system_files(scratch: &Scratch, folder: &str, game: Game) {
    let id = ["GZLE01", "GZ2E01", "SOUE01"][game as usize];
    scratch.write(&format!("{folder}/sys/boot.bin"), &system_files(id, false)[0].2);
}

/// The small game as text, in the folder `game`.
pub fn as_text(game: Game, edits: &str) -> Scratch {
    let scratch = Scratch::new();
    add_system_files(&scratch, "game", game);
    texts(game, edits).iter().for_each(|(path, text)| scratch.write(&format!("game/{path}"), text));
    scratch
}

/// The small game after `edits`, and in the folder `mod` the files that `more` then changes.
pub fn with_mod(game: Game, edits: &str, more: &str) -> Scratch {
    let (scratch, old) = (as_text(game, edits), texts(game, edits));
    for (path, text) in texts(game, &format!("{edits}; {more}")) {
        if old.get(&path) != Some(&text) {
            scratch.write(&format!("mod/{path}"), text);
        }
    }
    scratch
}

/// The archive of a Wind Waker stage that loads rooms 0 and 1 together, unless `chunks` says otherwise.
pub fn stage_archive(chunks: &[Chunk], members: &[(&str, &[u8])]) -> Vec<u8> {
    let camera = layout::Be::new().text("Field", 16).u32(u32::MAX).0;
    let usual = [
        stage_settings(0),
        room_table(&[&[0xC0, 0x81]]),
        chunk("RCAM", 1, camera),
        chunk("RARO", 1, [0; 0x14]),
    ];
    let (layout, events) = (file(&merged(&usual, chunks)), event_list(&["Intro"]));
    rarc(&[&[("dzs/stage.dzs", &layout[..]), ("dat/event_list.dat", &events)], members].concat())
}

/// A Wind Waker room with spawn point 0 at the origin.
pub fn room_layout(room: u8, chunks: &[Chunk]) -> Vec<u8> {
    file(&merged(&[room_settings(), layout::table("PLYR", &[spawn(0, room, [0.0; 3])])], chunks))
}

/// That room in its archive, with a floor from -500 to 500.
pub fn room_archive(room: u8, chunks: &[Chunk], surface: Surface) -> Vec<u8> {
    let floor = dzb(room, &slab([-500.0; 2], [500.0; 2], 0.0, surface));
    rarc(&[("dzr/room.dzr", &room_layout(room, chunks)), ("dzb/room.dzb", &floor)])
}

fn merged(usual: &[Chunk], own: &[Chunk]) -> Vec<Chunk> {
    usual
        .iter()
        .filter(|chunk| own.iter().all(|own| own.magic != chunk.magic))
        .chain(own)
        .cloned()
        .collect()
}

/// The small Wind Waker game as archives in the folder `game`, with these files replaced.
pub fn as_archives(files: &[(&str, Vec<u8>)]) -> Scratch {
    let scratch = Scratch::new();
    add_system_files(&scratch, "game", Game::WindWaker);
    let room = |number| room_archive(number, &[], Surface::default());
    for (path, bytes) in [(STAGE, stage_archive(&[], &[])), (ROOM, room(0)), (OTHER_ROOM, room(1))]
        .iter()
        .chain(files)
    {
        scratch.write(&format!("game/{path}"), bytes);
    }
    scratch
}

/// Checks the folder `mod` over `game`, or else `game` alone.
#[track_caller]
pub fn report(scratch: &Scratch) -> check::Report {
    let game = Project::open(scratch.path("game")).unwrap();
    let report = match Project::open(scratch.path("mod")) {
        Ok(changed) => {
            check::run(&changed, &check::Options { baseline: Some(&game), ..Default::default() })
        }
        Err(_) => check::run(&game, &check::Options::default()),
    };
    let report = report.unwrap();
    assert!(report.errors.is_empty(), "{}", report.errors[0]);
    report
}

#[track_caller]
pub fn codes(scratch: &Scratch) -> Vec<String> {
    report(scratch).findings.iter().map(|finding| finding.code().to_owned()).collect()
}
