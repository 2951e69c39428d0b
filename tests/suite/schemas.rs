//! The built-in schemas.

use dzx_core::{Game, Schemas};

#[test]
fn builtin_schemas_have_no_mistakes() {
    let mistakes = Game::ALL.map(|game| {
        let mistakes = Schemas::builtin().game(game).mistakes().into_iter();
        mistakes.map(|mistake| format!("{game}: {mistake}\n")).collect::<String>()
    });
    assert!(mistakes.concat().is_empty(), "{}", mistakes.concat());
}
