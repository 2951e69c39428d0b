//! Telling games and kinds of file apart.

use dzx_core::{Game, Kind, binary};

use super::{fixtures, read};
use crate::build::layout::*;

fn twilight_exits(count: usize) -> Chunk {
    table("SCLS", &vec![Be::new().text("F_SP103", 8).bytes(&[0, 0, 0xF0, 0x1F, 0]).0; count])
}

fn placed(magic: &str, name: &str) -> Chunk {
    table(magic, &[actor(name, 0, [0.0; 3], [0; 3])])
}

#[test]
fn each_fixture_is_told_from_its_bytes_alone() {
    let expected = [
        ("wind-waker-room", Game::WindWaker, Kind::Room),
        ("wind-waker-stage", Game::WindWaker, Kind::Stage),
        ("hd-lighting", Game::WindWaker, Kind::Stage),
        ("twilight-princess-room", Game::TwilightPrincess, Kind::Room),
        ("twilight-princess-stage", Game::TwilightPrincess, Kind::Stage),
        ("twilight-princess-map", Game::TwilightPrincess, Kind::Map),
        ("skyward-sword-room", Game::SkywardSword, Kind::Room),
        ("skyward-sword-stage", Game::SkywardSword, Kind::Stage),
    ];
    for (name, game, kind) in expected {
        let layout = read(&fixtures::named(name));
        assert_eq!((layout.game(), layout.kind()), (game, Some(kind)), "{name}");
    }
}

#[test]
fn sizes_then_actor_names_decide_and_a_tie_is_wind_waker() {
    let game = |chunks: &[Chunk]| read(&file(chunks)).game();
    for count in 1..=5 {
        assert_eq!(game(&[twilight_exits(count), placed("ACTR", "Bk")]), Game::TwilightPrincess);
        assert_eq!(game(&[placed("ACTR", "Bk"), twilight_exits(count)]), Game::TwilightPrincess);
        assert_eq!(
            game(&[
                placed("ACTR", "E_wb"),
                table("SCLS", &vec![exit("sea", 0, 0); count]),
                room_settings()
            ]),
            Game::WindWaker
        );
    }
    assert_eq!(read(&fixtures::named("aligned-to-32")).game(), Game::WindWaker);
    assert_eq!(game(&[placed("ACTR", "E_wb")]), Game::TwilightPrincess);
    assert_eq!(game(&[placed("ACTR", "kusax1")]), Game::WindWaker);
    assert_eq!(read(&file(&[placed("ACTR", "kusax1")])).kind(), None);
}

#[test]
fn a_wrong_game_names_the_likely_one() {
    let cases = [
        (file(&[twilight_exits(2), placed("ACTc", "E_wb")]), Game::WindWaker),
        (file(&[twilight_exits(1)]), Game::WindWaker),
        (Style::twilight_room().file(&[placed("ACTR", "Bk")]), Game::WindWaker),
        (fixtures::named("wind-waker-room"), Game::TwilightPrincess),
        (fixtures::named("wind-waker-room"), Game::SkywardSword),
        (fixtures::named("skyward-sword-room"), Game::WindWaker),
    ];
    let refusal = |(bytes, game): (Vec<u8>, Game)| {
        let options = binary::Options { game: Some(game), ..Default::default() };
        format!("{}\n", binary::read(&bytes, &options).unwrap_err())
    };
    insta::assert_snapshot!(cases.map(refusal).concat());
}

#[test]
fn a_named_game_settles_what_the_bytes_leave_open() {
    let options = binary::Options { game: Some(Game::TwilightPrincess), ..Default::default() };
    assert_eq!(
        binary::read(&file(&[placed("ACTR", "Bk")]), &options).unwrap().game(),
        Game::TwilightPrincess
    );
    let options = binary::Options { game: Some(Game::WindWaker), ..Default::default() };
    for (name, bytes) in fixtures::oddities() {
        assert_eq!(
            binary::read(&bytes, &options).map(|layout| layout.game()),
            Ok(Game::WindWaker),
            "{name}"
        );
    }
}

#[test]
fn a_misleading_file_name_does_not_cause_a_misread() {
    let options = binary::Options { likely_game: Some(Game::WindWaker), ..Default::default() };
    assert_eq!(
        binary::read(&file(&[twilight_exits(2)]), &options).unwrap().game(),
        Game::TwilightPrincess
    );
}
