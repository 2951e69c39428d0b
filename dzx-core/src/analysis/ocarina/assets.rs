//! What the game has besides its layouts: from a ROM, else from the folder, else from the tables.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    fmt,
};

use super::{
    Options,
    tables::{self, Id, SegmentUse},
};
use crate::{
    Game,
    diagnostic::Diagnostics,
    files::{
        self,
        rom::{Profile, Rom, Version},
    },
    model::schema::GameSchema,
    project::{Project, ocarina_assets::HackFolder},
};

/// Where the size of an object was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SizeSource {
    Rom,
    Folder,
    /// A modder's own `tables/objects.ron`.
    OwnTable,
    BuiltIn,
}

impl fmt::Display for SizeSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["ROM", "folder", "own table", "built-in"][*self as usize])
    }
}

enum Provider<'a> {
    Rom(&'a Rom),
    Folder(HackFolder),
}

/// An actor, as far as it is known.
#[derive(Clone, Copy)]
pub(crate) struct KnownActor<'a> {
    pub profile: Profile,
    /// What its code does, unless that is custom code that no table describes.
    pub code: Option<&'a tables::Actor>,
}

pub(crate) struct Assets<'a> {
    pub schema: &'static GameSchema,
    pub options: &'a Options,
    pub version: Option<&'static Version>,
    /// The version whose sizes the built-in table gives.
    pub sizes_of: &'static str,
    pub get_item: BTreeSet<Id>,
    /// In order of precedence.
    providers: Vec<Provider<'a>>,
    sizes: HashMap<Id, (u32, SizeSource)>,
    /// The sizes that objects have in the Master Quest, where they differ.
    master_quest: HashMap<Id, u32>,
    scenes: Vec<tables::Scenes>,
    actors: HashMap<Id, tables::Actor>,
    profiles: RefCell<HashMap<Id, Option<Profile>>>,
}

impl<'a> Assets<'a> {
    pub fn new(project: &'a Project, options: &'a Options) -> Result<Self, Diagnostics> {
        let schema = project.options().schemas.game(Game::OcarinaOfTime);
        let mut providers = Vec::from_iter(options.rom.as_deref().map(Provider::Rom));
        providers.extend(project.stack().map(|source| match source.rom() {
            Some(rom) => Provider::Rom(rom),
            None => Provider::Folder(HackFolder::of(source, schema.enum_named("object"))),
        }));
        let mut assets = Self {
            schema,
            options,
            version: None,
            sizes_of: "",
            get_item: BTreeSet::new(),
            providers,
            sizes: HashMap::new(),
            master_quest: HashMap::new(),
            scenes: schema.tables("scenes")?,
            actors: HashMap::new(),
            profiles: RefCell::default(),
        };
        assets.version = options.version.or(assets.rom().and_then(|rom| rom.version));
        for (index, table) in schema.tables("objects")?.into_iter().enumerate() {
            assets.add_objects(table, index == 0);
        }
        for (index, table) in schema.tables::<Vec<_>>("actors")?.into_iter().enumerate() {
            let actor = |it: tables::Actor| (it.id, tables::Actor { is_own: index > 0, ..it });
            assets.actors.extend(table.into_iter().map(actor));
        }
        Ok(assets)
    }

    fn add_objects(&mut self, table: tables::Objects, is_built_in: bool) {
        let (mut sizes, mut version) = (table.sizes, Version::named(&table.version));
        for (names, differing) in &table.versions {
            if self.version.is_some_and(|it| names.iter().any(|name| name == it.name())) {
                version = self.version;
                sizes.extend(differing);
            }
        }
        if is_built_in {
            self.sizes_of = version.map_or("", Version::name);
            self.master_quest.extend(table.versions.into_iter().flat_map(|it| it.1));
        }
        let source = if is_built_in { SizeSource::BuiltIn } else { SizeSource::OwnTable };
        self.sizes.extend(sizes.into_iter().map(|(id, size)| (id, (size, source))));
        self.get_item.extend(table.get_item);
    }

    pub fn rom(&self) -> Option<&'a Rom> {
        let rom = |it: &Provider<'a>| if let Provider::Rom(rom) = *it { Some(rom) } else { None };
        self.providers.iter().find_map(rom)
    }

    fn any_folder(&self, test: impl Fn(&HackFolder) -> bool) -> bool {
        self.providers.iter().any(|it| matches!(it, Provider::Folder(folder) if test(folder)))
    }

    fn name(&self, values: &str, id: Id) -> String {
        let name = self.schema.enum_named(values).and_then(|names| names.name_of(id.into()));
        name.map_or_else(|| format!("{id:#06X}"), str::to_owned)
    }

    pub fn object_name(&self, id: Id) -> String {
        self.name("object", id)
    }

    pub fn actor_name(&self, id: Id) -> String {
        self.name("actor", id)
    }

    pub fn size(&self, id: Id) -> Option<(u32, SizeSource)> {
        let provided = self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => {
                let range = rom.tables.objects.get(usize::from(id)).filter(|it| it.start > 0)?;
                Some((range.len() as u32, SizeSource::Rom))
            }
            Provider::Folder(folder) => Some((folder.objects.get(&id)?.1, SizeSource::Folder)),
        });
        provided.or(self.sizes.get(&id).copied())
    }

    /// Whether a ROM shows that there is no such object.
    pub fn lacks_object(&self, id: Id) -> bool {
        self.rom().is_some() && self.size(id).is_none_or(|size| size.1 == SizeSource::BuiltIn)
    }

    /// Whether a ROM shows that there is no such actor.
    pub fn lacks_actor(&self, id: Id) -> bool {
        self.rom().and_then(|rom| rom.tables.has_actor(id)) == Some(false)
            && !self.any_folder(|folder| folder.profile(id).is_some())
    }

    /// The file of an object, if it is at hand.
    pub fn object(&self, id: Id) -> Option<Cow<'a, [u8]>> {
        self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => {
                rom.bytes_at(rom.tables.objects.get(usize::from(id))?.clone()).ok().map(Cow::from)
            }
            Provider::Folder(it) => files::read_path(&it.objects.get(&id)?.0).ok().map(Cow::from),
        })
    }

    /// Whether an object of this size is the Master Quest's, whose contents lie elsewhere.
    pub fn is_master_quest(&self, id: Id, size: usize) -> bool {
        self.master_quest.get(&id).is_some_and(|&known| known as usize == size)
    }

    pub fn actor(&self, id: Id) -> Option<KnownActor<'_>> {
        let provided = *self.profiles.borrow_mut().entry(id).or_insert_with(|| {
            self.providers.iter().find_map(|provider| match provider {
                Provider::Rom(rom) => rom.profile(id),
                Provider::Folder(folder) => folder.profile(id),
            })
        });
        let code = self.actors.get(&id);
        let listed =
            code.map(|code| Profile { category: code.category as u8, object: code.object });
        let profile = provided.or(listed)?;
        // Another profile under a retail id means other code.
        Some(KnownActor {
            profile,
            code: code.filter(|code| code.is_own || listed == Some(profile)),
        })
    }

    /// Whether a modder's own table describes the actor.
    pub fn is_redefined(&self, id: Id) -> bool {
        self.actors.get(&id).is_some_and(|code| code.is_own)
    }

    /// Whether the budget is z64rom's, for want of one in the options.
    pub fn has_z64rom_budget(&self) -> bool {
        self.options.budget.is_none() && self.any_folder(|folder| folder.is_z64rom)
    }

    pub fn budget(&self, scene: Option<u8>, layer: u8) -> u32 {
        let tables = || self.scenes.iter().rev();
        let z64rom =
            || tables().find_map(|it| it.z64rom_budget).filter(|_| self.has_z64rom_budget());
        self.options.budget.or_else(z64rom).unwrap_or_else(|| {
            let fits =
                |it: &&tables::Budget| Some(it.scene) == scene && it.except_layer != Some(layer);
            let bytes = tables()
                .find_map(|it| it.budgets.iter().find(fits).map(|it| it.bytes).or(it.budget));
            bytes.unwrap_or(0).saturating_sub(self.version.map_or(0, |version| version.less_space))
        })
    }

    /// The segments that a scene's draw config sets, if that is known.
    pub fn draw_config(&self, scene: u8) -> Option<&[SegmentUse]> {
        let provided = self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => rom.tables.scenes.iter().find(|it| it.0 == scene).map(|it| it.2),
            Provider::Folder(folder) => folder.draw_config(scene),
        });
        let mut configs = self.scenes.iter().rev().flat_map(|table| &table.draw_configs);
        let found =
            configs.find(|it| provided.map_or(it.scenes.contains(&scene), |id| id == it.id));
        found.map(|config| &*config.sets)
    }

    /// Whether z64rom builds the scene, and so fills in its room list.
    pub fn is_built_by_z64rom(&self, scene: u8) -> bool {
        self.any_folder(|folder| folder.has_scene(scene))
    }

    /// The scene and spawn of each row of the entrance table.
    pub fn entrances(&self) -> Result<HashMap<u32, (u8, u8)>, Diagnostics> {
        if let Some(rom) = self.rom().filter(|rom| !rom.tables.entrances.is_empty()) {
            return Ok((0..).zip(rom.tables.entrances.iter().copied()).collect());
        }
        let runs = self.schema.tables::<Vec<tables::Entrances>>("entrances")?.into_iter().flatten();
        let rows = |(first, count, scene, spawn): tables::Entrances| {
            (u32::from(first)..).take(count.into()).map(move |row| (row, (scene, spawn)))
        };
        Ok(runs.flat_map(rows).collect())
    }
}
