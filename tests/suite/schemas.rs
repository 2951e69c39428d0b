//! The built-in schemas.

use dzx_core::{Game, Schemas, schema::FORMAT};

#[test]
fn builtin_schemas_have_no_mistakes() {
    let mistakes = Game::ALL.map(|game| {
        let mistakes =
            (1..=FORMAT).flat_map(|it| Schemas::builtin().game(game).in_format(it).mistakes());
        mistakes.map(|mistake| format!("{game}: {mistake}\n")).collect::<String>()
    });
    assert!(mistakes.concat().is_empty(), "{}", mistakes.concat());
}
