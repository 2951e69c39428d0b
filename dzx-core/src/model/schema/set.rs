//! The schemas of every game and format, each built when it is first wanted.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::{
    FORMAT, GameSchema,
    compile::{MAX_MISTAKES, Mistake},
    migrate::migrate,
    overlay::overlay,
    user::{self, UserFiles},
    validate::find_mistakes,
};
use crate::{Game, diagnostic::Diagnostics};

/// The schemas of every game: the built-in ones, perhaps with a modder's own laid over them.
///
/// This is a handle that costs nothing to copy. What it points at lasts until the program ends,
/// and loading the same files again gives the same handle.
#[derive(Clone, Copy)]
pub struct Schemas(&'static Set);

struct Set {
    user: UserFiles,
    built: [[OnceLock<GameSchema>; FORMAT as usize]; Game::ALL.len()],
}

impl Set {
    const fn new(user: UserFiles) -> Self {
        let built = [const { [const { OnceLock::new() }; FORMAT as usize] }; Game::ALL.len()];
        Self { user, built }
    }
}

impl Schemas {
    /// Whether no modder's files are laid over them.
    pub(crate) fn is_builtin(self) -> bool {
        std::ptr::eq(self.0, Self::builtin().0)
    }

    /// The schemas that ship with dzx.
    pub fn builtin() -> Self {
        static BUILTIN: Set = Set::new(UserFiles::NONE);
        Self(&BUILTIN)
    }

    /// The built-in schemas with these files, each a path and its text, laid over them.
    ///
    /// # Errors
    /// The texts hold mistakes; all are reported.
    pub fn with_texts<'a>(
        texts: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Diagnostics> {
        type CacheEntry = (Vec<(String, String)>, Result<Schemas, Diagnostics>);
        // Schemas are never freed, not even those with mistakes, so each set of texts is loaded once.
        static CACHE: Mutex<Vec<CacheEntry>> = Mutex::new(Vec::new());
        let texts: Vec<(String, String)> =
            texts.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, loaded)) = cache.iter().find(|known| known.0 == texts) {
            return loaded.clone();
        }
        let loaded = Self::load(&texts);
        cache.push((texts, loaded.clone()));
        loaded
    }

    /// The schemas of one game, in the current format.
    pub fn game(self, game: Game) -> &'static GameSchema {
        self.get(game, FORMAT)
    }

    pub(super) fn get(self, game: Game, format: u32) -> &'static GameSchema {
        let format = format.clamp(1, FORMAT);
        self.slot(game, format).get_or_init(|| self.build(game, format).0)
    }

    fn slot(self, game: Game, format: u32) -> &'static OnceLock<GameSchema> {
        &self.0.built[game as usize][format as usize - 1]
    }

    /// Parses the files, and validates each against the built-in schemas of its own format.
    fn load(texts: &[(String, String)]) -> Result<Self, Diagnostics> {
        let mut problems = Diagnostics::default();
        let schemas = Self(Box::leak(Box::new(Set::new(UserFiles::parse(texts, &mut problems)))));
        for game in Game::ALL {
            let files = schemas.0.user.of(game);
            if let Some(problem) = user::past_a_limit(&files) {
                problems.append(problem);
                continue;
            }
            let is_own = |name: &str| {
                files.iter().flat_map(|file| &file.schema.classes).any(|class| class.name == name)
            };
            for format in (1..=FORMAT).filter(|&it| files.iter().any(|f| f.schema.format == it)) {
                let (schema, mut mistakes) = schemas.build(game, format);
                let schema = schemas.slot(game, format).get_or_init(|| schema);
                mistakes.extend(find_mistakes(schema, is_own));
                let located =
                    mistakes.into_iter().filter_map(|it| user::locate(it, &files, format));
                located.take(MAX_MISTAKES).for_each(|located| problems.append(located));
            }
        }
        if problems.is_empty() { Ok(schemas) } else { Err(problems) }
    }

    fn build(self, game: Game, format: u32) -> (GameSchema, Vec<Mistake>) {
        let (mut schema, mut mistakes) = (GameSchema::builtin(self, game, format), Vec::new());
        let mut files: Vec<_> = self.0.user.of(game).iter().map(|it| it.schema.clone()).collect();
        for file in files.iter_mut().filter(|file| file.format < format) {
            migrate(file, Self::builtin().get(game, file.format), &mut schema);
        }
        for file in &files {
            mistakes.extend(overlay(&mut schema, file));
        }
        let tables = self.0.user.tables.iter().filter(|table| table.0 == game);
        schema.own_tables = tables.map(|(_, name, text)| (name.clone(), text.clone())).collect();
        (schema, mistakes)
    }
}

impl Default for Schemas {
    fn default() -> Self {
        Self::builtin()
    }
}

impl std::fmt::Debug for Schemas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Schemas")
    }
}
