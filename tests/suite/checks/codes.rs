//! Runs each game's cases: every code fires on a fault, and not on a near miss.

use dzx_core::{Game, Schemas, check};

use super::{
    collision,
    game::{STAGE, as_archives, as_text, codes, path_of, stage_archive},
    skyward_sword, twilight_princess, wind_waker,
};
use crate::{
    build::layout::{Style, actor, chunk, headers, poke, room_table, table, word},
    events,
    support::Scratch,
};

/// A code, and edits in the notation of `game::texts` in which `<a|b>` is the fault or the near miss.
pub type TextCase = (&'static str, &'static str);
/// A code, and what builds the game with the fault or the near miss.
pub type BuiltCase = (&'static str, fn(Game, bool) -> Scratch);

pub fn choose(edits: &str, is_broken: bool) -> String {
    let parts = edits.split(['<', '>']).enumerate();
    parts
        .map(
            |(place, part)| {
                if place % 2 == 0 {
                    part
                } else {
                    part.split('|').nth((!is_broken).into()).unwrap()
                }
            },
        )
        .collect()
}

/// The small game with one file in binary.
pub fn with_binary(game: Game, edits: &str, file: &str, bytes: &[u8]) -> Scratch {
    let scratch = as_text(game, &format!("{edits}; {file} -"));
    scratch.write(&format!("game/{}", path_of(game, file).0.trim_end_matches(".ron")), bytes);
    scratch
}

/// A room whose last chunk holds one actor, after an unknown chunk of `odd` bytes.
fn room(game: Game, odd: usize, align: usize) -> Vec<u8> {
    let settings = chunk("FILI", 1, vec![0xFF; if game == Game::WindWaker { 8 } else { 0x20 }]);
    let chunks = [
        settings,
        chunk("XTRA", 1, vec![1; odd]),
        table("ACTR", &[actor("item", 0, [0.0; 3], [0; 3])]),
    ];
    Style { align, ..Style::default() }.file(&chunks)
}

fn with_word(game: Game, at: usize, value: u32) -> Scratch {
    with_binary(game, "", "room1", &poke(&room(game, 4, 4), at, &value.to_be_bytes()))
}

/// The faults of headers that The Wind Waker and Twilight Princess share.
pub const HEADERS: &[BuiltCase] = &[
    ("misaligned-chunk", |game, broken| {
        with_binary(game, "", "room1", &room(game, if broken { 5 } else { 4 }, 1))
    }),
    ("null-chunk", |game, broken| {
        let bytes = poke(&room(game, 4, 4), 32, &[0, 0, 0, broken.into(), 0, 0, 0, 0]);
        with_binary(game, "", "room1", &bytes)
    }),
    ("chunk-past-end", |game, broken| with_word(game, 32, if broken { 9 } else { 1 })),
    ("chunk-overrun", |game, broken| with_word(game, 8, if broken { 2 } else { 1 })),
    ("broken-room-table", |game, broken| {
        // Two entries may share a list of rooms, but not a record.
        let bytes = Style::default().file(&[room_table(&[&[0xC0], &[0xC0]])]);
        let start = headers(&bytes)[0].2;
        let (from, to) = if broken { (start, start + 4) } else { (start + 12, start + 20) };
        with_binary(game, "", "stage", &poke(&bytes, to, &word(&bytes, from).to_be_bytes()))
    }),
    ("broken-room-table", |game, broken| {
        let bytes = Style::default().file(&[room_table(&[&[0xC0]])]);
        let list = headers(&bytes)[0].2 + 8;
        with_binary(game, "", "stage", &poke(&bytes, list, &[0, broken.into()]))
    }),
];

fn cases(game: Game) -> (&'static [TextCase], Vec<BuiltCase>) {
    match game {
        Game::WindWaker => (
            wind_waker::TEXT,
            [
                wind_waker::BUILT,
                collision::DZB,
                collision::WIND_WAKER,
                events::BOTH,
                events::WIND_WAKER,
                HEADERS,
            ]
            .concat(),
        ),
        Game::TwilightPrincess => (
            twilight_princess::TEXT,
            [
                twilight_princess::BUILT,
                collision::DZB,
                collision::KCL,
                collision::TWILIGHT_PRINCESS,
                events::BOTH,
                events::TWILIGHT_PRINCESS,
                HEADERS,
            ]
            .concat(),
        ),
        _ => (
            skyward_sword::TEXT,
            [skyward_sword::BUILT, collision::KCL, collision::SKYWARD_SWORD].concat(),
        ),
    }
}

/// What is wrong with a case, if anything.
fn judge(code: &str, build: impl Fn(bool) -> Scratch) -> Option<String> {
    let [broken, sound] = [true, false].map(|is_broken| codes(&build(is_broken)));
    let has = |codes: &[String]| codes.iter().any(|found| found == code);
    (!has(&broken) || has(&sound))
        .then(|| format!("{code}: the fault gave {broken:?}, the near miss {sound:?}"))
}

fn run_text(game: Game, cases: &[TextCase]) {
    let wrong = cases
        .iter()
        .filter_map(|(code, edits)| judge(code, |it| as_text(game, &choose(edits, it))));
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn run_built(game: Game) {
    let wrong =
        cases(game).1.into_iter().filter_map(|(code, build)| judge(code, |it| build(game, it)));
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

const GAMES: [Game; 3] = [Game::WindWaker, Game::TwilightPrincess, Game::SkywardSword];

#[test]
fn the_small_games_have_no_faults() {
    GAMES.into_iter().for_each(|game| assert_eq!(codes(&as_text(game, "")), [""; 0], "{game}"));
    assert_eq!(codes(&as_archives(&[])), [""; 0]);
}

#[test]
fn every_code_has_a_case() {
    for game in GAMES {
        let (text, built) = cases(game);
        let has_case = |code: &str| {
            text.iter().any(|case| case.0 == code) || built.iter().any(|case| case.0 == code)
        };
        let rules = check::rules(Schemas::builtin(), game).unwrap();
        // No built-in class has such a need yet; a modder's own is tested below.
        let has_case = |code: &str| {
            has_case(code)
                || matches!(
                    (game, code),
                    (_, "missing-member") | (Game::SkywardSword, "missing-fallback")
                )
        };
        let untested: Vec<_> =
            rules.iter().map(|rule| &*rule.code).filter(|code| !has_case(code)).collect();
        assert_eq!(untested, [""; 0], "{game}");
    }
}

#[test]
fn a_modders_own_class_can_have_needs() {
    let class = r#"(name: "d_a_bk", needs: [
        (what: Members(["club.bdl"]), fatal: true), (what: Actor(["Ship"]), actors: ["Bk"])])"#;
    let schema = |class: &str| format!("Schema(format: 2, game: WindWaker, classes: [{class}])");
    let enemy = table("ACTR", &[actor("Bk", 0xFFFF_FF00, [0.0; 3], [0, 0, 0xFFFF])]);
    let scratch = as_archives(&[(STAGE, stage_archive(&[enemy], &[]))]);
    scratch.write("own/wind-waker/bk.ron", schema(class));
    let run = scratch.dzx("check game --schemas own").exits(1);
    assert!(run.stdout.contains("error[missing-member]"), "{run}");
    assert!(run.stdout.contains("warning[missing-actor]"), "{run}");
    let run = scratch.dzx("explain Bk --schemas own").ok();
    assert!(run.stdout.contains("It needs club.bdl in the stage's archive."), "{run}");

    scratch.write("own/wind-waker/bk.ron", schema(&class.replace("Ship", "Shp")));
    scratch.dzx("check game --schemas own").fails("`Shp`, which does not exist");
}

#[test]
fn wind_waker_text() {
    run_text(Game::WindWaker, wind_waker::TEXT);
}

#[test]
fn twilight_princess_text() {
    run_text(Game::TwilightPrincess, twilight_princess::TEXT);
}

#[test]
fn skyward_sword_text() {
    run_text(Game::SkywardSword, skyward_sword::TEXT);
}

#[test]
fn binary_files_and_archives() {
    GAMES.into_iter().for_each(run_built);
}
