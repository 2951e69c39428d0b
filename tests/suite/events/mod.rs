//! Event lists: their bytes, their text, and what every command does with them.

mod checks;
mod compare;
mod edits;
mod exact;
mod references;
mod script;

use dzx_core::{Game, Kind, Layout, Schemas, binary, text};

use crate::{
    build::{
        archive::{rarc, read_rarc},
        events::{Event, action, actor, event, list},
        layout::{file, stage_settings},
    },
    support::Scratch,
};

pub use checks::{BOTH, TWILIGHT_PRINCESS, WIND_WAKER};

const FILE: &str = "event_list.dat";

/// Its actions have the flags 3, 7, 12 and 14.
fn door() -> Event {
    let camera = [
        action("FIXEDFRM")
            .vector("Eye", [1234.5, 200.0, -50.0])
            .float("Fovy", 60.0)
            .text("RelActor", "@PLAYER"),
        action("UNITRANS")
            .int("Timer", 30)
            .float("Fovy", 60.0)
            .text("RelActor", "@PLAYER")
            .after(1, 0),
    ];
    let clock = [action("COUNTDOWN").int("Timer", 30), action("WAIT").after(0, 1)];
    event("door", &[(1, 1)], [actor("CAMERA", 2, camera), actor("TIMEKEEPER", 4, clock)])
}

/// Link waits three times, and is given the Telescope after the second.
fn gift() -> Event {
    let wait = |pose| action("001wait").int("prm0", pose);
    let link = [wait(1), wait(2), action("011get_item").int("prm0", 0x20), wait(3)];
    let camera = [action("PAUSE"), action("GETITEM").after(0, 1)];
    event("gift", &[(0, 3)], [actor("Link", 0, link), actor("CAMERA", 2, camera)])
}

fn plain() -> Vec<u8> {
    list(&[door(), gift()])
}

fn try_read(bytes: &[u8]) -> Result<Layout, binary::Error> {
    let options = binary::Options {
        game: Some(Game::WindWaker),
        kind: Some(Kind::Events),
        ..Default::default()
    };
    binary::read(bytes, &options)
}

fn dump(bytes: &[u8]) -> String {
    text::write(&try_read(bytes).unwrap(), &text::Options::default())
}

fn try_pack(text: &str) -> Result<Vec<u8>, String> {
    text::pack("list.ron", text, Schemas::builtin()).map(|it| it.bytes).map_err(|it| it.to_string())
}

#[track_caller]
fn pack(text: &str) -> Vec<u8> {
    try_pack(text).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old:?} in\n{text}");
    text.replacen(old, new, 1)
}

/// The text of a list with these entries.
fn text_of(game: Game, events: &str) -> String {
    format!(
        "Layout(format: 2, game: {game}, kind: Events, chunks: [(magic: \"EVTS\", entries: [\n{events}\n])])"
    )
}

/// A folder `game` with the stage Isle, which has both events, and Cave, which has only `door`.
fn two_stages() -> Scratch {
    let stage = |events: &[u8]| {
        rarc(&[("dzs/stage.dzs", &file(&[stage_settings(0)])), ("dat/event_list.dat", events)])
    };
    Scratch::with(&[
        ("game/Isle/Stage.arc", &stage(&plain())),
        ("game/Cave/Stage.arc", &stage(&list(&[door()]))),
    ])
}

/// The event list in a stage's archive.
fn stored(scratch: &Scratch, stage: &str) -> Vec<u8> {
    let members = read_rarc(&scratch.read(&format!("{stage}/Stage.arc")));
    members.into_iter().find(|member| member.0.ends_with(FILE)).unwrap().1
}

/// A small generator of numbers, so that every run tries the same cases.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
