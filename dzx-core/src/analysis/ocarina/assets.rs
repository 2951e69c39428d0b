//! What the game has besides its layouts: from a ROM, else from the folder, else from the tables.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    fmt,
};

use super::{
    Options,
    tables::{
        Id, Use, {self},
    },
};
use crate::{
    Game,
    diagnostic::Diagnostics,
    files::{
        self,
        rom::{Profile, Rom, Version},
    },
    model::schema::GameSchema,
    project::{Project, hack_folder::HackFolder},
};

/// Where the size of an object was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The ROM's object table.
    Rom,
    /// The object's file.
    Folder,
    /// A modder's own `tables/objects.ron`.
    OwnTable,
    /// The sizes of the retail game that dzx knows.
    BuiltIn,
}

impl fmt::Display for Origin {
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
pub(crate) struct Actor<'a> {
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
    /// The first that has something is believed.
    providers: Vec<Provider<'a>>,
    sizes: HashMap<Id, (u32, Origin)>,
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
        assets.read_tables()?;
        Ok(assets)
    }

    fn read_tables(&mut self) -> Result<(), Diagnostics> {
        for (place, table) in
            self.schema.tables::<tables::Objects>("objects")?.into_iter().enumerate()
        {
            let origin = if place == 0 { Origin::BuiltIn } else { Origin::OwnTable };
            let mut sizes = table.sizes;
            if place == 0 {
                self.sizes_of = Version::named(&table.version).map_or("", Version::name);
            }
            for (names, other) in table.versions {
                if let Some(version) =
                    self.version.filter(|it| names.iter().any(|name| name == it.name()))
                {
                    self.sizes_of = if place == 0 { version.name() } else { self.sizes_of };
                    sizes.extend(&other);
                }
                self.master_quest.extend(other.into_iter().filter(|_| place == 0));
            }
            self.sizes.extend(sizes.into_iter().map(|(id, size)| (id, (size, origin))));
            self.get_item.extend(table.get_item);
        }
        for (place, table) in
            self.schema.tables::<Vec<tables::Actor>>("actors")?.into_iter().enumerate()
        {
            self.actors.extend(
                table.into_iter().map(|it| (it.id, tables::Actor { is_own: place > 0, ..it })),
            );
        }
        Ok(())
    }

    pub fn rom(&self) -> Option<&'a Rom> {
        self.providers
            .iter()
            .find_map(|it| if let Provider::Rom(rom) = it { Some(*rom) } else { None })
    }

    fn projects(&self) -> impl Iterator<Item = &HackFolder> {
        self.providers
            .iter()
            .filter_map(|it| if let Provider::Folder(it) = it { Some(it) } else { None })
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

    pub fn size(&self, id: Id) -> Option<(u32, Origin)> {
        let provided = self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => {
                let range = rom.tables.objects.get(usize::from(id)).filter(|it| it.start > 0)?;
                Some((range.len() as u32, Origin::Rom))
            }
            Provider::Folder(project) => Some((project.objects.get(&id)?.1, Origin::Folder)),
        });
        provided.or(self.sizes.get(&id).copied())
    }

    /// Whether a ROM shows that there is no such object.
    pub fn lacks_object(&self, id: Id) -> bool {
        self.rom().is_some() && self.size(id).is_none_or(|size| size.1 == Origin::BuiltIn)
    }

    /// Whether a ROM shows that there is no such actor.
    pub fn lacks_actor(&self, id: Id) -> bool {
        self.rom().and_then(|rom| rom.tables.has_actor(id)) == Some(false)
            && self.projects().all(|project| project.profile(id).is_none())
    }

    /// The file of an object, if it is at hand.
    pub fn object(&self, id: Id) -> Option<Cow<'a, [u8]>> {
        self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => {
                rom.bytes_at(rom.tables.objects.get(usize::from(id))?.clone()).ok().map(Cow::from)
            }
            Provider::Folder(project) => {
                files::read_path(&project.objects.get(&id)?.0).ok().map(Cow::from)
            }
        })
    }

    /// Whether an object of this size is the Master Quest's, whose contents lie elsewhere.
    pub fn is_master_quest(&self, id: Id, size: usize) -> bool {
        self.master_quest.get(&id).is_some_and(|&known| known as usize == size)
    }

    pub fn actor(&self, id: Id) -> Option<Actor<'_>> {
        let provided = *self.profiles.borrow_mut().entry(id).or_insert_with(|| {
            self.providers.iter().find_map(|provider| match provider {
                Provider::Rom(rom) => rom.profile(id),
                Provider::Folder(project) => project.profile(id),
            })
        });
        let code = self.actors.get(&id);
        let listed =
            code.map(|code| Profile { category: code.category as u8, object: code.object });
        let profile = provided.or(listed)?;
        // Another profile under a retail id means other code.
        Some(Actor { profile, code: code.filter(|code| code.is_own || listed == Some(profile)) })
    }

    /// Whether a modder's own table describes the actor.
    pub fn is_redefined(&self, id: Id) -> bool {
        self.actors.get(&id).is_some_and(|code| code.is_own)
    }

    /// Whether the budget is z64rom's, for want of one in the options.
    pub fn has_z64rom_budget(&self) -> bool {
        self.options.budget.is_none() && self.projects().any(|project| project.is_z64rom)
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
    pub fn draw_config(&self, scene: u8) -> Option<&[Use]> {
        let provided = self.providers.iter().find_map(|provider| match provider {
            Provider::Rom(rom) => rom.tables.scenes.iter().find(|it| it.0 == scene).map(|it| it.2),
            Provider::Folder(project) => project.draw_config(scene),
        });
        let mut configs = self.scenes.iter().rev().flat_map(|table| &table.draw_configs);
        let found =
            configs.find(|it| provided.map_or(it.scenes.contains(&scene), |id| id == it.id));
        found.map(|config| &*config.sets)
    }

    /// Whether z64rom builds the scene, and so fills in its room list.
    pub fn is_built_by_z64rom(&self, scene: u8) -> bool {
        self.projects().any(|project| project.has_scene(scene))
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
