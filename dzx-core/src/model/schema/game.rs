//! All that is known about one game, looked up by magic or name.

use std::{ops::Range, sync::OnceLock};

use dzx_schemas::{
    definition::{
        About, Actor, ChunkDef, ClassDef, EnumDef, KindDef, RecordDef, Role, Stage, from_ron,
    },
    packed::{Encoded, actor_key},
};
use serde::de::DeserializeOwned;

use super::{Enum, FORMAT, Magic, Record, Schemas};
use crate::{
    Game, Kind, Value,
    diagnostic::{Diagnostic, Diagnostics, suggest},
};

/// All that is known about one game, with the names and defaults of one format.
pub struct GameSchema {
    /// The set that it belongs to.
    schemas: Schemas,
    game: Game,
    format: u32,
    about: About,
    pub(super) roles: Vec<Role>,
    pub(super) chunks: Vec<ChunkSchema>,
    /// Every magic, layered ones included; sorted.
    magics: Vec<Slot>,
    pub(super) records: Vec<Item<RecordDef, Record>>,
    pub(super) enums: Vec<Item<EnumDef, Enum>>,
    pub(super) classes: Vec<Item<ClassDef, ClassDef>>,
    /// Each actor's class and place in the class, by key.
    pub(super) actors: foldhash::HashMap<u64, (u32, u32)>,
    pub(super) stages: Item<Vec<Stage>, Vec<Stage>>,
    /// The name and text of each of the modder's own tables.
    pub(super) own_tables: Vec<(String, String)>,
}

struct Slot {
    key: u32,
    chunk: u32,
    layer: Option<u8>,
}

/// A definition, compiled when it is first wanted.
pub(super) struct Item<Def: 'static, T> {
    pub name: &'static str,
    source: Result<Encoded<'static, Def>, Box<Def>>,
    compiled: OnceLock<Box<T>>,
}

impl<Def: DeserializeOwned + Clone, T> Item<Def, T> {
    fn builtin((name, encoded): (&'static str, Encoded<'static, Def>)) -> Self {
        Self { name, source: Ok(encoded), compiled: OnceLock::new() }
    }

    pub fn own(name: &str, def: Def) -> Self {
        Self { name: name.to_owned().leak(), source: Err(Box::new(def)), compiled: OnceLock::new() }
    }

    pub fn def(&self) -> Def {
        self.source.as_ref().map_or_else(|def| Def::clone(def), Encoded::decode)
    }

    #[inline]
    fn get(&self, compile: impl FnOnce(Def) -> T) -> &T {
        self.compiled.get_or_init(|| Box::new(compile(self.def())))
    }
}

/// A chunk, or a family of layered chunks.
#[derive(Debug)]
pub struct ChunkSchema {
    /// All that the schema says about it.
    pub about: ChunkDef,
    base: Magic,
    records: OnceLock<Vec<&'static Record>>,
}

impl ChunkSchema {
    pub(super) fn new(about: ChunkDef) -> Self {
        Self {
            base: Magic::new(&about.magic).unwrap_or(Magic([0; 4])),
            about,
            records: OnceLock::new(),
        }
    }

    /// The magic of the family: `ACTR` for `ACT3`.
    pub fn base(&self) -> Magic {
        self.base
    }

    /// The family's magic for a layer, if layers are told by magic.
    pub fn magic_for(&self, layer: u8) -> Option<Magic> {
        let mut magic = Magic::new(self.about.layered.as_ref()?)?;
        magic.0[3] = char::from_digit(layer.into(), 36)? as u8;
        Some(magic)
    }

    /// Every magic of the family, in a game with so many layers.
    pub(super) fn magics(&self, layers: u8) -> impl Iterator<Item = Magic> {
        (0..layers).filter_map(|layer| self.magic_for(layer)).chain([self.base])
    }

    /// The shapes that its entries can have, the usual one first.
    #[inline]
    pub fn records(&self) -> &[&'static Record] {
        self.records.get().map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn ready(&self, schema: &'static GameSchema) -> &Self {
        self.records.get_or_init(|| {
            let names = [&self.about.record].into_iter().chain(&self.about.other_records);
            names.filter_map(|name| Some(schema.record_at(schema.record_place(name)?))).collect()
        });
        self
    }
}

impl GameSchema {
    pub(super) fn builtin(schemas: Schemas, game: Game, format: u32) -> Self {
        let packed = dzx_schemas::schemas(game, format);
        let mut schema = Self {
            schemas,
            game,
            format,
            about: packed.about,
            roles: packed.roles,
            chunks: packed.chunks.into_iter().map(ChunkSchema::new).collect(),
            magics: Vec::new(),
            records: packed.records.into_iter().map(Item::builtin).collect(),
            enums: packed.enums.into_iter().map(Item::builtin).collect(),
            classes: packed.classes.into_iter().map(Item::builtin).collect(),
            actors: packed
                .actors
                .into_iter()
                .map(|(key, class, within)| (key, (class, within)))
                .collect(),
            stages: Item::builtin(("", packed.stages)),
            own_tables: Vec::new(),
        };
        schema.index_magics();
        schema
    }

    pub(super) fn index_magics(&mut self) {
        self.magics.clear();
        for (schema, chunk) in self.chunks.iter().zip(0..) {
            let layered = (0..self.about.layers)
                .filter_map(|layer| Some((schema.magic_for(layer)?, Some(layer))));
            let magics = layered.chain([(schema.base, None)]);
            self.magics.extend(magics.map(|(magic, layer)| Slot {
                key: u32::from_be_bytes(magic.0),
                chunk,
                layer,
            }));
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

    /// Every class.
    pub fn classes(&self) -> impl Iterator<Item = &ClassDef> {
        (0..self.classes.len()).map(|place| self.class_at(place))
    }

    /// The class with this name.
    pub fn class(&self, name: &str) -> Option<&ClassDef> {
        self.class_place(name).map(|place| self.class_at(place))
    }

    /// The actor with this name, and its class. Letter case matters, as it does to the game.
    pub fn actor(&self, name: &str) -> Option<(&ClassDef, &Actor)> {
        let by_key =
            self.actor_place(actor_key(name.as_bytes(), None)).map(|place| self.class_at(place.0));
        let mut classes = by_key.into_iter().chain(self.classes());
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
        let titled = placed.chain(actors()).map(|(class, actor)| {
            (&*actor.name, if actor.title.is_empty() { &*class.title } else { &*actor.title })
        });
        let by_class = actors().map(|(class, actor)| (&*actor.name, &*class.title));
        suggest::by_title(name, titled.chain(by_class))
            .or_else(|| suggest::nearest(name, actors().map(|it| &*it.1.name)))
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
        let own = self
            .own_tables
            .iter()
            .filter(|(file, _)| file.replace('\\', "/").to_lowercase().ends_with(&path));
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
    pub(super) fn record_at(&'static self, place: usize) -> &'static Record {
        // Mistakes were refused when the schemas were loaded, or by the tests for built-in ones.
        self.records[place].get(|def| Record::compile(self, &def, &mut Vec::new()))
    }

    #[inline]
    pub(super) fn class_at(&self, place: usize) -> &ClassDef {
        self.classes[place].get(|def| def)
    }

    #[inline]
    pub(super) fn actor_place(&self, key: u64) -> Option<(usize, usize)> {
        let &(class, within) = self.actors.get(&key)?;
        Some((class as usize, within as usize))
    }

    pub(super) fn record_place(&self, name: &str) -> Option<usize> {
        self.record_names().position(|other| other == name)
    }

    pub(super) fn class_place(&self, name: &str) -> Option<usize> {
        self.class_names().position(|other| other == name)
    }

    pub(super) fn record_names(&self) -> impl Iterator<Item = &str> {
        self.records.iter().map(|item| item.name)
    }

    pub(super) fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|item| item.name)
    }

    pub(super) fn enum_names(&self) -> impl Iterator<Item = &str> {
        self.enums.iter().map(|item| item.name)
    }
}

impl std::fmt::Debug for GameSchema {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.game.fmt(f)
    }
}
