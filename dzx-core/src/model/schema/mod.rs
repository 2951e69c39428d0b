//! What the bytes of each game mean: the RON files of `schemas/`, compiled to field tables.
//!
//! Start from [`Schemas`]. Records, classes and enums are compiled when they are first met.
//! The definitions as the files give them, such as a class or a role, are types of `dzx_schemas`.

mod bits;
mod chunk;
mod compile;
mod enums;
mod field;
mod lazy;
mod magic;
mod migrate;
mod overlay;
mod performers;
mod record;
mod set;
mod user;
mod validate;

use std::ops::Range;

pub(crate) use bits::Bits;
pub use chunk::ChunkSchema;
use compile::Mistake;
pub(crate) use dzx_schemas::definition::PropertyType;
pub(crate) use dzx_schemas::definition::{
    About, Access, Actor, ChunkDef, ClassDef, CommandForm, Framing, KindDef, Origin, Reach, Role,
    Stage, Storage, Target,
};
pub use dzx_schemas::definition::{Category, FORMAT};
use dzx_schemas::{
    definition::{EnumDef, RecordDef, from_ron},
    packed::actor_key,
};
pub use enums::Enum;
pub(crate) use field::{Condition, Reference, ValueError};
pub use field::{Field, Shape};
use lazy::Lazy;
pub use magic::Magic;
pub use performers::Performer;
use performers::Performers;
pub(crate) use performers::PropertySlot;
pub use record::{List, Record};
pub(crate) use record::{Params, Words};
use serde::de::DeserializeOwned;
pub use set::Schemas;
pub(crate) use user::parse as parse_user_file;

use crate::{
    Game, Kind, Value,
    diagnostic::{Diagnostic, Diagnostics, suggest},
};

/// Refuses a `format`, written at `span`, that this dzx cannot read. `what` is such as "patches".
pub(crate) fn check_format(what: &str, format: u32, span: Range<usize>) -> Result<(), Diagnostic> {
    if (1..=FORMAT).contains(&format) {
        return Ok(());
    }
    let message = format!("this dzx reads {what} up to format {FORMAT}, not {format}");
    let help = (format > FORMAT).then(|| "a newer dzx wrote it; upgrade to read it".to_owned());
    Err(Diagnostic::error(span, message).help(help))
}

/// An actor's own English title, or else that of its class.
pub(crate) fn actor_title<'a>(class: &'a ClassDef, actor: &'a Actor) -> &'a str {
    if actor.title.is_empty() { &class.title } else { &actor.title }
}

/// All that is known about one game, with the names and defaults of one format.
pub struct GameSchema {
    /// The set that it belongs to.
    schemas: Schemas,
    game: Game,
    format: u32,
    about: About,
    roles: Vec<Role>,
    chunks: Vec<ChunkSchema>,
    /// Every magic, layered ones included; sorted.
    magics: Vec<MagicSlot>,
    records: Vec<Lazy<RecordDef, Record>>,
    enums: Vec<Lazy<EnumDef, Enum>>,
    classes: Vec<Lazy<ClassDef, ClassDef>>,
    /// Each actor's class and index in the class, by key.
    actors: foldhash::HashMap<u64, (u32, u32)>,
    stages: Lazy<Vec<Stage>, Vec<Stage>>,
    performers: Performers,
    /// The record of each set of properties that has been met.
    property_records: record::PropertyRecords,
    /// The name and text of each of the modder's own tables.
    own_tables: Vec<(String, String)>,
}

/// A magic as a number, the index of its chunk family, and the layer that it names.
struct MagicSlot {
    key: u32,
    chunk: u32,
    layer: Option<u8>,
}

impl GameSchema {
    fn builtin(schemas: Schemas, game: Game, format: u32) -> Self {
        let packed = dzx_schemas::schemas(game, format);
        let actors = packed.actors.into_iter().map(|(key, class, within)| (key, (class, within)));
        let mut schema = Self {
            schemas,
            game,
            format,
            about: packed.about,
            roles: packed.roles,
            chunks: packed.chunks.into_iter().map(ChunkSchema::new).collect(),
            magics: Vec::new(),
            records: packed.records.into_iter().map(Lazy::builtin).collect(),
            enums: packed.enums.into_iter().map(Lazy::builtin).collect(),
            classes: packed.classes.into_iter().map(Lazy::builtin).collect(),
            actors: actors.collect(),
            stages: Lazy::builtin(("", packed.stages)),
            own_tables: Vec::new(),
            performers: Performers::builtin(packed.performers, packed.aliases),
            property_records: Default::default(),
        };
        schema.index_magics();
        schema
    }

    fn index_magics(&mut self) {
        self.magics.clear();
        for (schema, chunk) in self.chunks.iter().zip(0..) {
            let layered = (0..self.about.layers)
                .filter_map(|layer| Some((schema.magic_for(layer)?, Some(layer))));
            for (magic, layer) in layered.chain([(schema.base(), None)]) {
                self.magics.push(MagicSlot { key: u32::from_be_bytes(magic.0), chunk, layer });
            }
        }
        // A meaning for one kind of file comes before the general one.
        self.magics.sort_by_key(|slot| {
            (slot.key, self.chunks[slot.chunk as usize].about.only_in.is_empty())
        });
    }

    /// The game.
    pub fn game(&self) -> Game {
        self.game
    }

    /// The format of text, patches and schemas whose names and defaults it has.
    pub fn format(&self) -> u32 {
        self.format
    }

    /// The same game, with the same files of the modder's, as another format describes it.
    pub fn in_format(&self, format: u32) -> &'static Self {
        self.schemas.get(self.game, format)
    }

    /// What holds for all its files.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// What holds for one kind of its files, if it has that kind.
    pub fn kind(&self, kind: Kind) -> Option<&KindDef> {
        self.about.kinds.iter().find(|def| def.kind == kind)
    }

    /// What a magic means in a kind of file, and the layer that it names.
    #[inline]
    pub fn chunk(
        &'static self,
        magic: Magic,
        kind: Option<Kind>,
    ) -> Option<(&'static ChunkSchema, Option<u8>)> {
        let key = u32::from_be_bytes(magic.0);
        let slots = self.magics[self.magics.partition_point(|slot| slot.key < key)..].iter();
        slots.take_while(|slot| slot.key == key).find_map(|slot| {
            let chunk = &self.chunks[slot.chunk as usize];
            let only_in = &chunk.about.only_in;
            (only_in.is_empty() || kind.is_some_and(|kind| only_in.contains(&kind)))
                .then(|| (chunk.ready(self), slot.layer))
        })
    }

    /// Every chunk family.
    pub fn chunks(&'static self) -> impl Iterator<Item = &'static ChunkSchema> {
        self.chunks.iter().map(move |chunk| chunk.ready(self))
    }

    /// Every magic, layered ones included.
    pub fn magics(&self) -> impl Iterator<Item = Magic> {
        self.magics.chunk_by(|a, b| a.key == b.key).map(|slots| Magic(slots[0].key.to_be_bytes()))
    }

    /// Help for a magic that the game does not have.
    pub(crate) fn magic_hint(&self, magic: &str) -> Option<String> {
        let titles = self.chunks.iter().map(|chunk| (&*chunk.about.magic, &*chunk.about.title));
        let magic = suggest::by_title(magic, titles).map_or(magic, str::trim_end);
        suggest::hint(magic, self.magics().map(|magic| magic.to_string()))
    }

    /// What fields can refer to.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The role with this name.
    pub fn role(&self, name: &str) -> Option<&Role> {
        self.roles.iter().find(|role| role.name == name)
    }

    /// Every record, those of list items included.
    pub fn records(&'static self) -> impl Iterator<Item = &'static Record> {
        (0..self.records.len()).map(|place| self.record_at(place))
    }

    pub(crate) fn record_named(&'static self, name: &str) -> Option<&'static Record> {
        self.record_index(name).map(|place| self.record_at(place))
    }

    /// Every class.
    pub fn classes(&self) -> impl Iterator<Item = &ClassDef> {
        (0..self.classes.len()).map(|place| self.class_at(place))
    }

    /// The class with this name.
    pub fn class(&self, name: &str) -> Option<&ClassDef> {
        self.class_index(name).map(|place| self.class_at(place))
    }

    /// The actor with this name, and its class. Letter case matters, as it does to the game.
    pub fn actor(&self, name: &str) -> Option<(&ClassDef, &Actor)> {
        let by_key =
            self.actor_index(actor_key(name.as_bytes(), None)).map(|place| self.class_at(place.0));
        // A scene names its actors by id, so there the key says nothing.
        let all = (self.about().framing == Framing::Scene).then(|| self.classes());
        let mut classes = by_key.into_iter().chain(all.into_iter().flatten());
        classes
            .find_map(|class| Some((class, class.actors.iter().find(|actor| actor.name == name)?)))
    }

    /// The first name by which a class is placed; any other name stays as it is.
    pub(crate) fn placed_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.class(name).and_then(|class| class.actors.first()).map_or(name, |actor| &actor.name)
    }

    /// The actor that was probably meant by a misspelt name or an English title.
    pub fn nearest_actor(&self, name: &str) -> Option<&str> {
        let actors =
            || self.classes().flat_map(|class| class.actors.iter().map(move |it| (class, it)));
        // Where several have one title, an actor that the retail game places is the better guess.
        let placed = actors().filter(|it| !it.1.placed_in.is_empty());
        let titled = placed.chain(actors().filter(|it| it.1.placed_in.is_empty()));
        let titled = titled.map(|(class, it)| (&*it.name, actor_title(class, it)));
        let own_titled = actors().filter(|it| !it.1.title.is_empty());
        let by_class = own_titled.map(|(class, actor)| (&*actor.name, &*class.title));
        suggest::by_title(name, titled.chain(by_class))
            .or_else(|| suggest::nearest(name, actors().map(|it| &*it.1.name)))
    }

    /// Everyone who is known to take part in events.
    pub fn performers(&self) -> impl Iterator<Item = &Performer> {
        self.performers.all()
    }

    /// The performer that an event's actor of this name is. Letter case matters, as it does to the game.
    pub fn performer(&self, name: &str) -> Option<&Performer> {
        self.performers.named(name)
    }

    /// Every enum.
    pub fn enums(&self) -> impl Iterator<Item = &Enum> {
        self.enums.iter().map(|item| item.get(Enum::new))
    }

    /// The enum with this name.
    pub fn enum_named(&self, name: &str) -> Option<&Enum> {
        Some(self.enums.iter().find(|item| item.name == name)?.get(Enum::new))
    }

    /// The stage of the retail game with this folder name, in any letter case.
    pub fn stage(&self, name: &str) -> Option<&Stage> {
        self.stages().iter().find(|stage| stage.name.eq_ignore_ascii_case(name))
    }

    /// The warning for an actor's name, at `span`, that the game does not have.
    pub(crate) fn unknown_actor(&self, name: &Value, span: Range<usize>) -> Diagnostic {
        let nearest = name.as_str().and_then(|name| self.nearest_actor(name));
        Diagnostic::warning(span, format!("the game has no actor {name}, and skips it silently"))
            .help(nearest.map(|nearest| format!("did you mean \"{nearest}\"?")))
    }

    /// The stages of the retail game.
    pub fn stages(&self) -> &[Stage] {
        self.stages.get(|stages| stages)
    }

    /// Describes every mistake. There are none in schemas that loaded, built-in ones aside:
    /// those are too many to check on each run, so the tests call this.
    pub fn mistakes(&'static self) -> Vec<String> {
        let describe = |Mistake { path, message, help }| {
            format!("{}: {message}{}", path.join(": "), suggest::tail(&help))
        };
        validate::find_mistakes(self, |_| true).into_iter().map(describe).collect()
    }

    /// Whether a modder has given any table of their own.
    pub(crate) fn has_own_tables(&self) -> bool {
        !self.own_tables.is_empty()
    }

    /// The name and text of each `tables/NAME.ron`: the built-in one, if any, and then the modder's own.
    pub(crate) fn table_texts(&self, name: &str) -> Vec<(String, &str)> {
        let path = format!("tables/{name}.ron");
        let frozen = (self.format < FORMAT).then(|| format!("format-{}/{path}", self.format));
        let mut paths = frozen.into_iter().chain([path.clone()]);
        let builtin = paths.find_map(|path| dzx_schemas::text(self.game, &path).zip(Some(path)));
        let builtin = builtin.map(|(text, path)| (path, text));
        let is_it = |file: &str| file.replace('\\', "/").to_lowercase().ends_with(&path);
        let own = self.own_tables.iter().filter(|(file, _)| is_it(file));
        builtin.into_iter().chain(own.map(|(file, text)| (file.clone(), &**text))).collect()
    }

    /// Each of [`Self::table_texts`], parsed.
    pub(crate) fn tables<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, Diagnostics> {
        let parse = |(file, text): (String, _)| {
            from_ron(text).map_err(|error| {
                Diagnostics::new(&file, text, vec![Diagnostic::from_ron(&error, text)])
            })
        };
        self.table_texts(name).into_iter().map(parse).collect()
    }

    #[inline]
    fn record_at(&'static self, place: usize) -> &'static Record {
        // Mistakes were refused when the schemas were loaded, or by the tests for built-in ones.
        self.records[place].get(|def| Record::compile(self, &def, &mut Vec::new()))
    }

    #[inline]
    fn class_at(&self, place: usize) -> &ClassDef {
        self.classes[place].get(|def| def)
    }

    #[inline]
    fn actor_index(&self, key: u64) -> Option<(usize, usize)> {
        let &(class, within) = self.actors.get(&key)?;
        Some((class as usize, within as usize))
    }

    fn record_index(&self, name: &str) -> Option<usize> {
        self.record_names().position(|other| other == name)
    }

    fn class_index(&self, name: &str) -> Option<usize> {
        self.class_names().position(|other| other == name)
    }

    fn record_names(&self) -> impl Iterator<Item = &str> {
        self.records.iter().map(|item| item.name)
    }

    fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|item| item.name)
    }

    fn enum_names(&self) -> impl Iterator<Item = &str> {
        self.enums.iter().map(|item| item.name)
    }
}

impl std::fmt::Debug for GameSchema {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.game.fmt(f)
    }
}
