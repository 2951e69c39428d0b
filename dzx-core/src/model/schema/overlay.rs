//! Lays a modder's own schema files over the built-in ones.
//!
//! They can add and annotate, but not change what a built-in name means: text that was dumped
//! without them must pack to the same bytes with them.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use dzx_schemas::{
    definition::{ClassDef, FieldDef, Schema, Show, Storage, from_ron},
    packed::actor_key,
};

use super::{
    ChunkSchema, GameSchema, Schemas, check_format,
    compile::{MAX_FIELDS, MAX_MISTAKES, Mistake},
    game::Item,
};
use crate::{
    Game,
    diagnostic::{Diagnostic, Diagnostics, span_of, suggest},
};

/// A folder of schemas that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder or one of its files cannot be read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The folder or file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The files hold mistakes.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
}

/// The most bytes in one schema file.
const MAX_SIZE: usize = 4 << 20;

/// The most of each sort of thing that a modder's files define for one game.
const LIMITS: [(&str, usize, Count); 6] = [
    ("roles", 256, |schema| schema.roles.len()),
    ("chunks", 256, |schema| schema.chunks.len()),
    ("records", 256, |schema| schema.records.len()),
    ("enums", 2048, |schema| schema.enums.len()),
    ("classes", 4096, |schema| schema.classes.len()),
    ("actors", 16384, |schema| schema.classes.iter().map(|class| class.actors.len()).sum()),
];

type Count = fn(&Schema) -> usize;

/// Tables that are read without any schemas at hand.
const FIXED_TABLES: [&str; 3] = ["engine", "files", "versions"];

struct File<'a> {
    name: &'a str,
    text: &'a str,
    schema: Schema,
}

impl Schemas {
    /// The built-in schemas with every `.ron` file under `folder` laid over them.
    ///
    /// # Errors
    /// A file cannot be read or holds mistakes.
    pub fn with_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let failed = |path: &Path, cause| Error::Io { path: path.to_owned(), cause };
        let mut files = Vec::new();
        // As in a scan, `.git` and the `._` files of macOS are left out.
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = walkdir::WalkDir::new(&folder).follow_links(true).sort_by_file_name();
        for found in walk.into_iter().filter_entry(is_shown) {
            let found = found.map_err(|error| failed(folder.as_ref(), error.into()))?;
            let path = found.path();
            if path.is_file()
                && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
            {
                let bytes = fs::read(path).map_err(|cause| failed(path, cause))?;
                files.push((
                    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                    encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
                ));
            }
        }
        Ok(Self::with_texts(files.iter().map(|(name, text)| (&**name, &**text)))?)
    }

    /// The built-in schemas with these files, each a path and its text, laid over them.
    ///
    /// # Errors
    /// The texts hold mistakes; all are reported.
    pub fn with_texts<'a>(
        texts: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Diagnostics> {
        let (mut files, mut tables, mut problems) =
            (Vec::new(), Vec::new(), Diagnostics::default());
        // ron ends a line only at LF.
        let clean = |text: &str| {
            text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
        };
        let texts: Vec<_> = texts.into_iter().map(|(name, text)| (name, clean(text))).collect();
        for (name, text) in texts.iter().map(|(name, text)| (*name, &**text)) {
            let folder =
                Path::new(&name.to_lowercase()).parent().map(Path::to_owned).unwrap_or_default();
            if let Some(game) = Game::ALL
                .into_iter()
                .find(|game| folder.ends_with(Path::new(game.slug()).join("tables")))
            {
                match check_table(game, name) {
                    Ok(()) => tables.push((game, name, text)),
                    Err(problem) => problems.append(Diagnostics::new(name, text, vec![problem])),
                }
                continue;
            }
            match parse(text) {
                Ok(schema) => files.push(File { name, text, schema }),
                Err(problem) => problems.append(Diagnostics::new(name, text, vec![problem])),
            }
        }

        let schemas = Self(Box::leak(Box::new([const { OnceLock::new() }; Game::ALL.len()])));
        for game in Game::ALL {
            let files: Vec<_> = files.iter().filter(|file| file.schema.game == game).collect();
            let tables: Vec<_> = tables
                .iter()
                .filter(|table| table.0 == game)
                .map(|table| (table.1.into(), table.2.into()))
                .collect();
            if files.is_empty() && tables.is_empty() {
                continue;
            }
            if let Some(problem) = past_a_limit(&files) {
                problems.append(problem);
                continue;
            }
            let mut overlay = Overlay { schema: GameSchema::builtin(game), mistakes: Vec::new() };
            files.iter().for_each(|file| overlay.add(&file.schema));
            let Overlay { mut schema, mut mistakes } = overlay;
            schema.own_tables = tables;
            schema.index_magics();
            let is_own = |name: &str| {
                files.iter().flat_map(|file| &file.schema.classes).any(|class| class.name == name)
            };
            mistakes.extend(schemas.0[game as usize].get_or_init(|| schema).find_mistakes(is_own));
            mistakes
                .into_iter()
                .take(MAX_MISTAKES)
                .filter_map(|mistake| locate(mistake, &files))
                .for_each(|located| problems.append(located));
        }
        if problems.is_empty() { Ok(schemas) } else { Err(problems) }
    }
}

fn parse(text: &str) -> Result<Schema, Diagnostic> {
    if text.len() > MAX_SIZE {
        return Err(Diagnostic::error(
            0..0,
            format!("a schema file holds at most {} MiB", MAX_SIZE >> 20),
        ));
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

fn past_a_limit(files: &[&File]) -> Option<Diagnostics> {
    LIMITS.into_iter().find_map(|(things, most, count)| {
        let mut total = 0;
        let file = files.iter().find(|file| {
            total += count(&file.schema);
            total > most
        })?;
        let message = format!("your schemas can define at most {most} {things} for a game");
        Some(Diagnostics::new(file.name, file.text, vec![Diagnostic::error(0..0, message)]))
    })
}

/// Points at the last name of the mistake's path that a file holds, each after the one before.
fn locate(mistake: Mistake, files: &[&File]) -> Option<Diagnostics> {
    let search = |file: &File| {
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
    Some(Diagnostics::new(
        file.name,
        file.text,
        vec![Diagnostic::error(span, mistake.message).help(mistake.help)],
    ))
}

struct Overlay {
    schema: GameSchema,
    mistakes: Vec<Mistake>,
}

impl Overlay {
    fn taken(&mut self, path: &[&str], message: String) {
        let help = Some("stored text relies on what a name means, so give yours a new name".into());
        self.mistakes.push(Mistake {
            path: path.iter().map(|&name| name.into()).collect(),
            message,
            help,
        });
    }

    fn add(&mut self, file: &Schema) {
        for role in &file.roles {
            match self.schema.role(&role.name) {
                Some(_) => {
                    self.taken(&[&role.name], format!("there is already a role `{}`", role.name))
                }
                None => self.schema.roles.push(role.clone()),
            }
        }
        for record in &file.records {
            match self.schema.record_place(&record.name) {
                Some(_) => self
                    .taken(&[&record.name], format!("there is already a record `{}`", record.name)),
                None => self.schema.records.push(Item::own(&record.name, record.clone())),
            }
        }
        for chunk in &file.chunks {
            let chunk = ChunkSchema::new(chunk.clone());
            let mut magics = (0..self.schema.about().layers)
                .filter_map(|layer| chunk.magic_for(layer))
                .chain([chunk.base()]);
            match magics.find(|magic| self.schema.magics().any(|known| known == *magic)) {
                Some(magic) => {
                    self.taken(&[&chunk.about.magic], format!("there is already a chunk `{magic}`"))
                }
                None => self.schema.chunks.push(chunk),
            }
            self.schema.index_magics();
        }
        for own in &file.enums {
            let mut def = own.clone();
            if let Some(place) = self.schema.enums.iter().position(|item| item.name == own.name) {
                def.values.extend(self.schema.enums.remove(place).def().values);
            }
            self.schema.enums.push(Item::own(&own.name, def));
        }
        file.classes.iter().for_each(|class| self.add_class(class));
        if !file.stages.is_empty() {
            let mut stages = self.schema.stages.def();
            stages.retain(|stage| file.stages.iter().all(|own| own.name != stage.name));
            stages.extend(file.stages.iter().cloned());
            self.schema.stages = Item::own("", stages);
        }
    }

    fn add_class(&mut self, own: &ClassDef) {
        let place = self.schema.class_place(&own.name);
        let mut class = match place {
            Some(place) => self.schema.classes[place].def(),
            None => ClassDef { actors: Vec::new(), params: Vec::new(), ..own.clone() },
        };
        for param in own.params.iter().rev() {
            self.add_param(&mut class, param, place.is_some());
        }
        if !own.title.is_empty() {
            class.title.clone_from(&own.title);
        }
        if place.is_some() {
            class.needs.extend_from_slice(&own.needs);
            class.faults.extend_from_slice(&own.faults);
            class.warp = own.warp.clone().or(class.warp);
        }
        let place = place.unwrap_or(self.schema.classes.len());
        for actor in &own.actors {
            let key = actor_key(actor.name.as_bytes(), actor.id);
            match self.schema.actors.get(&key).map(|known| known.0 as usize) {
                Some(known) if known == place => {}
                Some(known) => {
                    let other = self.schema.classes[known].name;
                    self.taken(
                        &[&own.name, &actor.name],
                        format!("`{}` is already an actor of `{other}`", actor.name),
                    );
                }
                None => {
                    self.schema.actors.insert(key, (place as u32, class.actors.len() as u32));
                    class.actors.push(actor.clone());
                }
            }
        }
        let item = Item::own(&own.name, class);
        match self.schema.classes.get_mut(place) {
            Some(slot) => *slot = item,
            None => self.schema.classes.push(item),
        }
    }

    fn add_param(&mut self, class: &mut ClassDef, own: &FieldDef, extends: bool) {
        let bits =
            |def: &FieldDef| (def.word.clone().unwrap_or("params".into()), def.mask, def.high_mask);
        let is_full = class.params.len() > MAX_FIELDS;
        match class.params.iter_mut().find(|known| known.name == own.name) {
            Some(known) if extends && bits(known) == bits(own) && agrees(own, known) => {
                known.refers.extend(own.refers.iter().cloned());
                known.values = known.values.take().or_else(|| own.values.clone());
                if !own.doc.is_empty() {
                    known.doc.clone_from(&own.doc);
                }
            }
            Some(_) => self.taken(
                &[&class.name, &own.name],
                format!("`{}` already has a field `{}`", class.name, own.name),
            ),
            None if extends && own.default.is_some() => self.mistakes.push(Mistake {
                path: vec![class.name.clone(), own.name.clone()],
                message: "a field of yours in a built-in class cannot have a `default`".into(),
                help: Some(
                    "text that leaves it out keeps the bits that it had without your schema".into(),
                ),
            }),
            // Compiling the class reports this.
            None if is_full => {}
            // Text from before the field was added holds its bits in the base, in any format.
            None => class
                .params
                .insert(0, FieldDef { since: extends.then_some(u32::MAX), ..own.clone() }),
        }
    }
}

/// Whether a parameter that is declared again says nothing else about its values.
fn agrees(own: &FieldDef, known: &FieldDef) -> bool {
    own.none.is_none_or(|none| known.none == Some(none))
        && own.default.is_none_or(|default| known.default.or(known.none).unwrap_or(0) == default)
        && (own.show == Show::default() || own.show == known.show)
        && (own.when.is_empty() || own.when == known.when)
}
