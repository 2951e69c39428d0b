//! Reads a modder's own schema files and tables, and locates their mistakes.

use std::path::Path;

use dzx_schemas::definition::{Schema, Storage, from_ron};

use super::{check_format, compile::Mistake};
use crate::{
    Game,
    diagnostic::{Diagnostic, Diagnostics, span_of, suggest},
};

/// The most bytes in one schema file.
const MAX_SIZE: usize = 4 << 20;

/// The most of each sort of thing that a modder's files define for one game.
const LIMITS: [(&str, usize, Count); 7] = [
    ("performers", 2048, |schema| schema.performers.len()),
    ("roles", 256, |schema| schema.roles.len()),
    ("chunks", 256, |schema| schema.chunks.len()),
    ("records", 256, |schema| schema.records.len()),
    ("enums", 2048, |schema| schema.enums.len()),
    ("classes", 4096, |schema| schema.classes.len()),
    ("actors", 16384, |schema| schema.classes.iter().map(|class| class.actors.len()).sum()),
];

type Count = fn(&Schema) -> usize;

/// Tables that are read without any schemas at hand.
const FIXED_TABLES: &[&str] =
    &["loading", "particles", "engine", "files", "archives", "new", "versions"];

/// A modder's files, parsed.
pub(super) struct UserFiles {
    /// Those of older formats come first.
    pub schemas: Vec<SchemaFile>,
    /// The game, path and text of each table.
    pub tables: Vec<(Game, String, String)>,
}

pub(super) struct SchemaFile {
    name: String,
    text: String,
    pub schema: Schema,
}

impl UserFiles {
    pub const NONE: Self = Self { schemas: Vec::new(), tables: Vec::new() };

    /// Parses each path and text. A file that cannot be used is reported and left out.
    pub fn parse(texts: &[(String, String)], problems: &mut Diagnostics) -> Self {
        let mut files = Self::NONE;
        for (name, text) in texts {
            // ron ends a line only at LF.
            let text =
                text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
            if let Err(problem) = files.add(name, &text) {
                problems.append(Diagnostics::new(name, &text, vec![problem]));
            }
        }
        files.schemas.sort_by_key(|file| file.schema.format);
        files
    }

    fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let folder =
            Path::new(&name.to_lowercase()).parent().map(Path::to_owned).unwrap_or_default();
        let is_table_of = |game: &Game| folder.ends_with(Path::new(game.slug()).join("tables"));
        if let Some(game) = Game::ALL.into_iter().find(is_table_of) {
            check_table(game, name)?;
            self.tables.push((game, name.into(), text.into()));
        } else {
            let schema = parse(text)?;
            self.schemas.push(SchemaFile { name: name.into(), text: text.into(), schema });
        }
        Ok(())
    }

    pub fn of(&self, game: Game) -> Vec<&SchemaFile> {
        self.schemas.iter().filter(|file| file.schema.game == game).collect()
    }
}

/// Reads one schema file, without looking at what its names mean.
pub(crate) fn parse(text: &str) -> Result<Schema, Diagnostic> {
    if text.len() > MAX_SIZE {
        let message = format!("a schema file holds at most {} MiB", MAX_SIZE >> 20);
        return Err(Diagnostic::error(0..0, message));
    }
    let schema: Schema = from_ron(text).map_err(|error| Diagnostic::from_ron(&error, text))?;
    let at = |key| span_of(key, text, 0);
    check_format("schemas", schema.format, at("format"))?;
    if schema.about.is_some() {
        return Err(Diagnostic::error(at("about"), "only the built-in schemas say `about`"));
    }
    if schema.chunks.iter().any(|chunk| chunk.storage == Storage::Layers) {
        return Err(Diagnostic::error(at("Layers"), "only a built-in chunk can hold layers"));
    }
    if schema.chunks.iter().any(|chunk| chunk.storage == Storage::Derived) {
        return Err(Diagnostic::error(at("Derived"), "only a built-in chunk can be derived"));
    }
    if schema.chunks.iter().any(|chunk| chunk.command.is_some()) {
        return Err(Diagnostic::error(at("command"), "only a built-in chunk can be a `command`"));
    }
    Ok(schema)
}

/// Refuses a table that nothing would read.
fn check_table(game: Game, path: &str) -> Result<(), Diagnostic> {
    let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let tables = dzx_schemas::tables(game).filter(|table| !FIXED_TABLES.contains(table));
    let tables: Vec<_> = tables.collect();
    if tables.contains(&&*name) {
        return Ok(());
    }
    let message = format!("{game} has no table `{name}` that you can add to");
    Err(Diagnostic::error(0..0, message).help(suggest::hint(&name, tables)))
}

pub(super) fn past_a_limit(files: &[&SchemaFile]) -> Option<Diagnostics> {
    LIMITS.into_iter().find_map(|(things, most, count)| {
        let mut total = 0;
        let file = files.iter().find(|file| {
            total += count(&file.schema);
            total > most
        })?;
        let message = format!("your schemas can define at most {most} {things} for a game");
        Some(Diagnostics::new(&file.name, &file.text, vec![Diagnostic::error(0..0, message)]))
    })
}

/// Points at the last name of the mistake's path that a file holds, each after the one before.
/// A file is only validated against the schemas of its own format, so others give nothing.
pub(super) fn locate(mistake: Mistake, files: &[&SchemaFile], format: u32) -> Option<Diagnostics> {
    let search = |file: &SchemaFile| {
        let (mut found, mut span) = (0, 0..0);
        for name in &mistake.path {
            let quoted = format!("\"{name}\"");
            let rest = &file.text[span.end..];
            let defined = rest.find(&format!("name: {quoted}")).map(|at| at + "name: ".len());
            let Some(at) = defined.or_else(|| rest.find(&quoted)) else { break };
            (found, span) = (found + 1, span.end + at..span.end + at + quoted.len());
        }
        (found, span)
    };
    let (file, (_, span)) =
        files.iter().map(|file| (file, search(file))).max_by_key(|best| best.1.0)?;
    let problem = Diagnostic::error(span, mistake.message).help(mistake.help);
    (file.schema.format == format).then(|| Diagnostics::new(&file.name, &file.text, vec![problem]))
}
