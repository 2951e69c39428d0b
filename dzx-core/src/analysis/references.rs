//! Follows a field to the entry that it points at, by position or by id, and back.
//!
//! A [`Resolver`] holds the files of one stage, since a room may point into the stage file.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
};

use serde::Deserialize;

use crate::{
    Kind, Layout,
    analysis::entry_ref::Item,
    diagnostic::Diagnostics,
    formats::{MemberKind, collision::SURFACES, layout::room_list::is_room_list, names},
    model::{
        layout::{Body, Chunk, Entry, Referral},
        schema::{Field, GameSchema, Magic, Reach, Reference, Role, Target},
    },
    project::Location,
};

/// What `tables/references.ron` says about a game.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReferenceRules {
    /// Chunks of the stage file that hide those of its rooms.
    pub hiding: Vec<String>,
    /// Families that are named after their layer 0, and so have no chunk for all layers.
    only_layered: Vec<String>,
    /// Chunks in which the game itself picks an entry by position, and what it picks by.
    pub positional: Vec<(String, String)>,
}

impl ReferenceRules {
    pub fn of(schema: &GameSchema) -> Result<Self, Diagnostics> {
        let mut all = Self::default();
        for table in schema.tables::<Self>("references")? {
            all.hiding.extend(table.hiding);
            all.only_layered.extend(table.only_layered);
            all.positional.extend(table.positional);
        }
        Ok(all)
    }
}

/// One file of a stage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StageLayout<'a> {
    /// Its kind tells the stage file from the rooms.
    pub layout: &'a Layout,
    pub room: Option<u8>,
    /// Its name tells which PLC a collision has.
    pub path: &'a str,
}

impl<'a> StageLayout<'a> {
    pub fn at(layout: &'a Layout, location: &'a Location) -> Self {
        Self { layout, room: location.room(), path: location.tree_path() }
    }

    /// Whether it is a PLC that holds the surfaces of `other`.
    pub fn is_plc_of(&self, other: &Self) -> bool {
        self.layout.kind() == Some(Kind::Plc) && names::are_companions(self.path, other.path)
    }

    pub fn is_collision(&self) -> bool {
        MemberKind::from(self.layout.kind()) == MemberKind::Collision
    }

    fn is_room(&self) -> bool {
        matches!(self.layout.kind(), None | Some(Kind::Room))
    }
}

/// Where an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntryId {
    /// The index of its file among those given to [`Resolver::new`].
    pub file: usize,
    /// The index of its chunk in [`Layout::chunks`].
    pub chunk: usize,
    pub index: usize,
}

/// What a reference leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resolution {
    Found(EntryId),
    /// Nothing: the index is past the end, no entry has the id, or there is no such chunk.
    Missing {
        /// The file that was searched.
        file: usize,
        /// The chunk that was searched, if the file has one.
        chunk: Option<usize>,
    },
    /// It cannot be told: the file was not given, or the chunk is only kept as bytes.
    Unknown,
    /// A flag, an item or something else that no layout holds.
    Outside,
}

/// A field that points at an entry.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The entry that holds the field, or that owns the list that does.
    pub from: EntryId,
    /// The way from there down to the item that holds the field.
    pub within: Vec<Item>,
    pub referral: Referral,
    pub to: Resolution,
}

/// Where an exit leads.
#[derive(Clone, Debug)]
pub(crate) struct ExitTarget {
    /// The stage's folder.
    pub stage: String,
    /// The field that names it.
    pub stage_field: &'static Field,
    /// The room, if the exit names one.
    pub room: Option<Referral>,
    /// The id of the spawn point.
    pub spawn: Referral,
}

impl ExitTarget {
    /// Where `entry` leads, if it is an exit.
    pub fn of(entry: Entry) -> Option<Self> {
        let spawn = entry.referral("dest_spawn")?;
        let stage_field =
            entry.fields().find(|it| it.refers().iter().any(|it| it.role.name == "stage"))?;
        let name = crate::util::bytes::until_nul(&entry.bytes()[stage_field.bytes()]);
        let stage = String::from_utf8_lossy(name).into_owned();
        Some(Self { stage, stage_field, room: entry.referral("dest_room"), spawn })
    }
}

/// The room in which a reference of `entry` counts, if another of its fields names one.
pub(crate) fn room_of(entry: Entry, reference: &Reference) -> Option<u8> {
    let field = entry.find(reference.about.room_field.as_ref()?)?;
    entry.number_unless_none(field)?.try_into().ok()
}

/// Whether `field` still makes this reference when it holds `number`.
pub(crate) fn can_hold(field: &Field, reference: &Reference, number: i64) -> bool {
    field.bits.place(number).is_some()
        && field.none() != Some(number)
        && reference.about.below.is_none_or(|bound| number < bound)
}

/// The roles that point by position into a chunk of `layout`.
pub(crate) fn roles_into(layout: &Layout, chunk: &Chunk) -> Vec<(&'static Role, Reach)> {
    let reach = |role: &'static Role| match &role.target {
        Target::Index { chunks, file } if chunks.iter().any(|it| chunk.base() == **it) => {
            (layout.kind() == Some(Kind::Stage) || *file != Reach::Stage).then_some((role, *file))
        }
        _ => None,
    };
    layout.schema().roles().iter().filter_map(reach).collect()
}

/// Where layers replace: the layer whose header the game takes for `layer`. `None` is the main one.
pub(crate) fn header_for(layout: &Layout, layer: u8) -> Option<u8> {
    let fallbacks = layout.schema().about().layer_fallbacks.iter().filter(|it| it.0 == layer);
    let has = |&layer: &u8| layout.chunks().iter().any(|chunk| chunk.layer() == Some(layer));
    std::iter::once(layer).chain(fallbacks.map(|it| it.1)).find(has)
}

/// Where layers replace: the chunks that run in `layer`, in order, each with its index. Those that
/// come before the list of layers run in all of them.
pub(crate) fn running(layout: &Layout, layer: u8) -> impl Iterator<Item = (usize, &Chunk)> {
    let of = |layer| layout.chunks().iter().enumerate().filter(move |it| it.1.layer() == layer);
    let own = header_for(layout, layer);
    let main = of(None).take_while(move |it| own.is_none() || !it.1.holds_layers());
    main.chain(own.into_iter().flat_map(move |own| of(Some(own))))
}

/// A file that is not among these of one stage, such as `room 3`. The stage file tells its rooms.
pub(crate) fn missing_file(files: &[StageLayout]) -> Option<String> {
    let of_kind = |kind| files.iter().filter(move |file| file.layout.kind() == Some(kind));
    let Some(stage) = of_kind(Kind::Stage).next() else { return Some("the stage file".to_owned()) };
    let given: HashSet<_> = of_kind(Kind::Room).map(|it| it.room.map(i64::from)).collect();
    let tables = stage.layout.entries().map(|it| it.2).filter(|it| !it.record().places_actors());
    let items = tables.flat_map(|entry| entry.lists()).flat_map(|(_, items)| items.entries());
    let named =
        items.flat_map(|item| item.references()).filter(|it| it.reference.role.name == "room");
    let listed = stage.layout.chunks().iter().filter(|it| is_room_list(stage.layout.schema(), it));
    let listed = listed.flat_map(|list| 0..list.entries().count() as i64);
    let missing = named.map(|it| it.number).chain(listed).find(|&it| !given.contains(&Some(it)));
    missing.map(|room| format!("room {room}")).or(given.is_empty().then(|| "a room".to_owned()))
}

/// The first entry with each id, for a file, a chunk and the field that holds ids.
type Ids = HashMap<(usize, usize, &'static str), HashMap<i64, usize>>;

/// Resolves references among the files of one stage.
#[derive(Debug)]
pub(crate) struct Resolver<'a> {
    files: Vec<StageLayout<'a>>,
    stage: Option<usize>,
    rules: Arc<ReferenceRules>,
    ids: Mutex<Ids>,
}

impl<'a> Resolver<'a> {
    /// A resolver for these files of one stage. Any of them may be missing.
    ///
    /// # Errors
    /// A modder's own `tables/references.ron` has a mistake.
    pub fn new(files: impl IntoIterator<Item = StageLayout<'a>>) -> Result<Self, Diagnostics> {
        let files: Vec<_> = files.into_iter().collect();
        let rules =
            files.first().map(|file| ReferenceRules::of(file.layout.schema())).transpose()?;
        Ok(Self::with(files, Arc::new(rules.unwrap_or_default())))
    }

    pub fn with(files: Vec<StageLayout<'a>>, rules: Arc<ReferenceRules>) -> Self {
        let stage = files.iter().position(|file| file.layout.kind() == Some(Kind::Stage));
        Self { files, stage, rules, ids: Mutex::default() }
    }

    /// The index of the stage file.
    pub fn stage_file(&self) -> Option<usize> {
        self.stage
    }

    /// The index of a room's file, which is not its map file.
    pub fn room_file(&self, room: u8) -> Option<usize> {
        let is_it = |file: &StageLayout| file.room == Some(room) && file.is_room();
        self.files.iter().position(is_it)
    }

    /// The entry at this id.
    pub fn entry(&self, id: EntryId) -> Option<Entry<'a>> {
        self.files.get(id.file)?.layout.chunks().get(id.chunk)?.table()?.entry(id.index).ok()
    }

    /// What one of the references of `entry` leads to. The entry is in `chunk` of this `file`.
    pub fn resolve(
        &self,
        file: usize,
        chunk: &Chunk,
        entry: Entry,
        referral: Referral,
    ) -> Resolution {
        let Referral { reference, number, .. } = referral;
        let own = room_of(entry, reference).map_or(Some(file), |room| {
            let is_here =
                |it: &StageLayout| it.room.is_none() && it.layout.kind() != Some(Kind::Stage);
            self.room_file(room).or(self.files.get(file).is_some_and(is_here).then_some(file))
        });
        self.look_up(reference.role, number, own, Some(chunk))
    }

    /// What `number` means as a `role`, seen from the file at `own`, if that was given. This also
    /// serves for what no entry holds, such as the collision's exits and where an exit leads.
    pub fn look_up(
        &self,
        role: &'static Role,
        number: i64,
        own: Option<usize>,
        from: Option<&Chunk>,
    ) -> Resolution {
        let (chunks, field, reach) = match &role.target {
            Target::Index { chunks, file } => (chunks, None, file),
            Target::Id { chunks, field, file } => (chunks, Some(field.as_str()), file),
            Target::Flag | Target::Outside => return Resolution::Outside,
        };
        let own = own.and_then(|own| self.holder(own, chunks));
        let search = |file: Option<usize>| self.search(file, chunks, field, number, from);
        let hides = chunks.iter().any(|magic| self.rules.hiding.contains(magic));
        match reach {
            Reach::Stage => search(self.stage),
            _ if hides => match (search(self.stage), search(own)) {
                (Resolution::Missing { chunk: None, .. }, own)
                | (Resolution::Unknown, own @ Resolution::Found(_)) => own,
                (stage, _) => stage,
            },
            Reach::Own => search(own),
            Reach::OwnThenStage => match (search(own), search(self.stage)) {
                (own @ Resolution::Missing { .. }, Resolution::Missing { .. }) => own,
                (Resolution::Missing { .. }, stage) => stage,
                (own, _) => own,
            },
        }
    }

    /// The file in which `own` has these chunks. Collision has its PLC's surfaces, and its room's exits.
    fn holder(&self, own: usize, magics: &[String]) -> Option<usize> {
        let Some(from) = self.files.get(own).filter(|it| it.is_collision()) else {
            return Some(own);
        };
        let schema = from.layout.schema();
        let is_own_kind = |magic: &String| {
            let chunk = Magic::new(magic).and_then(|it| schema.chunk(it, from.layout.kind()));
            from.layout.chunk(magic).is_some()
                || chunk.is_some_and(|it| !it.0.about.only_in.is_empty())
        };
        if magics.iter().any(is_own_kind) {
            Some(own)
        } else if magics.iter().any(|magic| SURFACES == **magic) {
            self.files.iter().position(|it| it.is_plc_of(from))
        } else {
            self.files.iter().position(|it| it.room == from.room && it.is_room())
        }
    }

    /// Every field of one file that points at an entry, or tries to.
    pub fn links(&self, file: usize) -> Vec<Link> {
        let mut links = Vec::new();
        let chunks = self.files.get(file).map_or(&[][..], |file| file.layout.chunks());
        for (place, chunk) in chunks.iter().enumerate() {
            for (index, entry) in chunk.entries().enumerate() {
                let from = EntryId { file, chunk: place, index };
                self.gather(from, chunk, entry, &mut Vec::new(), &mut links);
            }
        }
        links
    }

    fn gather(
        &self,
        from: EntryId,
        chunk: &Chunk,
        entry: Entry,
        within: &mut Vec<Item>,
        links: &mut Vec<Link>,
    ) {
        for referral in entry.references() {
            match self.resolve(from.file, chunk, entry, referral) {
                Resolution::Outside => {}
                to => links.push(Link { from, within: within.clone(), referral, to }),
            }
        }
        for (list, items) in entry.lists() {
            for (index, item) in items.entries().enumerate() {
                within.push(Item { list, index });
                self.gather(from, chunk, item, within, links);
                within.pop();
            }
        }
    }

    fn search(
        &self,
        file: Option<usize>,
        magics: &[String],
        id_field: Option<&'static str>,
        number: i64,
        from: Option<&Chunk>,
    ) -> Resolution {
        let Some(file) = file.filter(|&it| it < self.files.len()) else {
            return Resolution::Unknown;
        };
        let layout = self.files[file].layout;
        let layer = from.and_then(Chunk::layer);
        let lacks_layer = |magic: &String| {
            self.rules.only_layered.contains(magic) && layout.position(magic, layer).is_none()
        };
        let mut magics = magics.iter().filter(|magic| !lacks_layer(magic));
        let Some(chunk) = magics.find_map(|magic| target_chunk(layout, magic, layer)) else {
            return Resolution::Missing { file, chunk: None };
        };
        let Some(table) = layout.chunks()[chunk].table() else { return Resolution::Unknown };
        let index = match id_field {
            None => usize::try_from(number).ok().filter(|&index| index < table.len()),
            Some(name) => {
                let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
                let ids = ids.entry((file, chunk, name)).or_insert_with(|| {
                    let id = |(index, it): (_, Entry)| Some((it.number_named(name)?, index));
                    table.entries().enumerate().rev().filter_map(id).collect()
                });
                ids.get(&number).copied()
            }
        };
        index.map_or(Resolution::Missing { file, chunk: Some(chunk) }, |index| {
            Resolution::Found(EntryId { file, chunk, index })
        })
    }
}

/// The index of the chunk that serves `layer`: that layer's own, as with lighting and alternate
/// headers, and otherwise the one that always loads. For a shared body it is the owner's.
pub(crate) fn target_chunk(layout: &Layout, magic: &str, layer: Option<u8>) -> Option<usize> {
    let chunks = layout.chunks();
    let at = match layout.schema().about().layers_replace {
        true => running(layout, layer.unwrap_or(0)).filter(|it| it.1.magic() == *magic).last()?.0,
        false => layout.position(magic, layer).or_else(|| layout.position(magic, None))?,
    };
    let Body::Shared { label, count: None } = &chunks[at].body else { return Some(at) };
    let is_owner =
        |it: &Chunk| it.notes.label.as_ref() == Some(label) && it.base() == chunks[at].base();
    chunks.iter().position(is_owner).or(Some(at))
}
