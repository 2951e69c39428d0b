//! Object Space as data: the slots of each room, layer and age, and what each room change does.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use super::{
    Age, Inheritance, Options, Version,
    assets::{Assets, SizeSource},
    engine::ENGINE,
    hazards::Hazards,
    scene::Scene,
    space::{Crossing, Play},
    tables::Id,
};
use crate::{
    Game,
    diagnostic::{Cause, Error, words::join},
    project::{self, Loaded, Location, Project},
};

/// The Object Space of every room of a source.
#[derive(Debug)]
pub struct Report {
    /// By scene, room, layer and age.
    pub loads: Vec<Load>,
    /// The version that the ROM is or was made from, if there is a ROM that tells it.
    rom_version: Option<&'static Version>,
    /// The version whose sizes the built-in table gave.
    built_in_sizes: &'static str,
    /// The source is a z64rom project, so the budget is that of z64rom's engine.
    pub has_z64rom_budget: bool,
    /// The files that could not be read.
    pub errors: Vec<Error>,
}

/// What is loaded in one room, in one layer, at one age.
#[derive(Clone, Debug, Serialize)]
pub struct Load {
    /// The room's file.
    #[serde(skip)]
    pub location: Location,
    /// The scene's id, if it is known.
    pub scene: Option<u8>,
    /// 0 is the main header.
    pub layer: u8,
    /// Link's age.
    pub age: Age,
    /// Link meets these headers at this age in ordinary play.
    pub is_usual: bool,
    /// The bytes in use, without those of objects whose size is not known.
    pub used: u64,
    /// The bytes that there are.
    pub budget: u64,
    /// The bytes that the pause screen takes of the budget, in place of the objects.
    pub pause_screen: u64,
    /// The slots that there are.
    pub slot_limit: usize,
    /// There are too many bytes or too many slots.
    pub overflows: bool,
    /// Where Object Space starts in memory, in versions for which that is known.
    pub address: Option<u64>,
    /// The scene's file is at hand. If not, a second keep may be missing from the slots.
    pub has_scene: bool,
    /// The room lists no objects and keeps those of the room before; the fullest such case is given.
    pub inherits: bool,
    /// In the order of loading.
    pub slots: Vec<Slot>,
    /// Each way into the room from another.
    changes: Vec<RoomChange>,
    /// What its actors read and do not set, if [`Options::segments`] asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    segments: Option<Vec<Inheritance>>,
}

/// One loaded object.
#[derive(Clone, Debug, Serialize)]
pub struct Slot {
    /// The object's id.
    pub id: u16,
    /// Its name, or its id in hex.
    pub name: String,
    /// From the start of Object Space.
    pub offset: u64,
    /// In bytes, if it is known.
    pub size: Option<u32>,
    /// Where the size was found.
    size_from: Option<SizeSource>,
    /// It stays loaded in every room.
    pub is_permanent: bool,
}

/// What coming from another room does to the objects that are not permanent.
#[derive(Clone, Debug, Serialize)]
struct RoomChange {
    /// The room that Link leaves.
    from: u8,
    keeps: Vec<String>,
    /// The objects that are kept only because the game reads past the end of the new list.
    lingers: Vec<String>,
    /// The objects that are dropped and loaded again, because an earlier slot differs.
    reloads: Vec<String>,
    loads: Vec<String>,
    drops: Vec<String>,
    /// The actors of the room left that vanish at once, with their objects.
    kills: Vec<String>,
}

impl Report {
    /// Where the sizes of its objects were found, in words.
    pub fn size_sources(&self) -> String {
        let slots = self.loads.iter().flat_map(|load| &load.slots);
        let sources: BTreeSet<_> = slots.filter_map(|slot| slot.size_from).collect();
        let rom = self.rom_version.map_or("an unknown version", Version::name);
        let built_in = self.built_in_sizes.to_uppercase().replacen('-', " ", 1);
        let describe = |source| match source {
            SizeSource::Rom => format!("the ROM ({rom})"),
            SizeSource::Folder => "the folder's object files".into(),
            SizeSource::OwnTable => "your own table".into(),
            SizeSource::BuiltIn => format!("the built-in {built_in} table"),
        };
        join(sources.into_iter().map(describe), " and ")
    }
}

impl Load {
    /// A line on each way into the room, and on each segment that its actors read and do not set.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let segments = self.segments.iter().flatten().map(Inheritance::to_string);
        self.changes.iter().map(RoomChange::to_string).chain(segments)
    }
}

impl Slot {
    /// Where its size was found, in a word or two.
    pub fn size_source(&self) -> Option<String> {
        self.size_from.map(|source| source.to_string())
    }
}

impl fmt::Display for RoomChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verbs = ["keeps", "keeps unasked", "reloads", "loads", "drops", "kills"];
        let names =
            [&self.keeps, &self.lingers, &self.reloads, &self.loads, &self.drops, &self.kills];
        let parts = verbs.iter().zip(names).filter(|(_, names)| !names.is_empty());
        let text = join(parts.map(|(verb, names)| format!("{verb} {}", names.join(", "))), "; ");
        write!(f, "from room {}: {}", self.from, if text.is_empty() { "no change" } else { &text })
    }
}

/// Works out what each room of `source` loads. For a lone scene or room, the other files of its
/// scene are found beside it.
///
/// # Errors
/// The source has no room, or a modder's own table has mistakes.
pub fn object_space(source: &Project, options: &Options) -> Result<Report, Error> {
    let assets = Assets::new(source, options)?;
    let hazards = options.segments.then(|| Hazards::new(&assets)).transpose()?;
    let whole = source.with_its_scene();
    let Loaded { documents, mut errors } = whole.load();
    let files = documents.iter().filter(|it| it.layout.game() == Game::OcarinaOfTime);
    let files: Vec<_> = files.map(|it| &**it).collect();
    let groups = project::stages(files.iter().map(|it| (&it.location, Game::OcarinaOfTime)));
    let groups = groups.iter().map(|group| group.layouts.iter().map(|&it| files[it]).collect());
    let mut scenes = Scene::all(groups.collect(), options.scene);
    scenes.retain(|scene| scene.is_picked(options));
    scenes.sort_by_key(|scene| (scene.id.is_none(), scene.id));

    let mut loads = Vec::new();
    for scene in &scenes {
        let plays: Vec<_> = Play::all(&assets, scene).collect();
        for (room, part) in scene.rooms.iter().enumerate() {
            if !whole.is_only_context(part.location) {
                loads.extend(plays.iter().map(|play| load(play, room, hazards.as_ref())));
            }
        }
    }
    if loads.is_empty() {
        let what = options.scene.map_or("Ocarina of Time".into(), |id| format!("scene {id:#04X}"));
        let nothing = source.error(Cause::refused(format!("it holds no room of {what}")));
        return Err(if errors.is_empty() { nothing } else { errors.swap_remove(0) });
    }
    Ok(Report {
        loads,
        rom_version: assets.rom().and_then(|rom| rom.version),
        built_in_sizes: assets.sizes_of,
        has_z64rom_budget: assets.has_z64rom_budget(),
        errors,
    })
}

fn load<'a>(play: &Play<'a>, room: usize, hazards: Option<&Hazards<'a>>) -> Load {
    let (assets, scene, part) = (play.assets, play.scene, play.room(room));
    let listed = play.listed(room);
    let bytes = |objects: &&Vec<Id>| objects.iter().map(|&id| play.footprint(id)).sum::<u64>();
    let fullest = play.visits[room].iter().max_by_key(bytes);
    let loaded = play.loaded(listed.as_ref().or(fullest).map_or(&[], Vec::as_slice));
    let (mut slots, mut used) = (Vec::with_capacity(loaded.len()), 0);
    for &id in &loaded {
        let (name, (size, size_from)) = (assets.object_name(id), assets.size(id).unzip());
        let is_permanent = slots.len() < play.permanent.len();
        slots.push(Slot { id, name, offset: used, size, size_from, is_permanent });
        used += play.footprint(id);
    }

    let mut crossings: Vec<_> = play.crossings.iter().filter(|it| it.to == room).collect();
    crossings.sort_by_key(|crossing| crossing.from);
    let address = || {
        let scene_size = scene.main.as_ref()?.bytes.len().next_multiple_of(ENGINE.align as usize);
        u64::from(assets.version?.scene_end?).checked_sub(scene_size as u64 + play.budget())
    };
    let segments = hazards.map(|hazards| {
        let members = hazards.population(&scene.placed(part, play.layer), &loaded);
        hazards.judge(play, part, &members, &loaded).into_iter().map(|found| found.0).collect()
    });
    Load {
        location: part.location.clone(),
        scene: scene.id,
        layer: play.layer,
        age: play.age,
        is_usual: scene.is_usual(part, play.layer, play.age),
        used,
        budget: play.budget(),
        pause_screen: play.pause_screen(),
        slot_limit: ENGINE.slots,
        overflows: !play.has_room_for(used) || loaded.len() > ENGINE.slots,
        address: address(),
        has_scene: scene.main.is_some(),
        inherits: listed.is_none(),
        slots,
        changes: crossings.into_iter().map(|crossing| change(play, crossing)).collect(),
        segments,
    }
}

fn change(play: &Play, crossing: &Crossing) -> RoomChange {
    let (kept, dropped) = crossing.before.split_at(crossing.kept);
    let added = &crossing.after[crossing.kept..];
    let names = |ids: &[Id], is_wanted: &dyn Fn(&Id) -> bool| {
        ids.iter().filter(|id| is_wanted(id)).map(|&id| play.assets.object_name(id)).collect()
    };
    let listed = play.listed(crossing.to).map_or(kept.len(), |listed| listed.len());
    let killed = play.left_behind(crossing).into_iter().filter(|fate| !fate.1);
    let killed: BTreeSet<_> = killed.filter_map(|(row, _)| row.actor()).collect();
    RoomChange {
        from: play.room(crossing.from).room.unwrap_or(0),
        keeps: names(kept, &|_| true),
        lingers: names(kept.get(listed..).unwrap_or_default(), &|_| true),
        reloads: names(added, &|id| dropped.contains(id)),
        loads: names(added, &|id| !dropped.contains(id)),
        drops: names(dropped, &|id| !added.contains(id)),
        kills: killed.into_iter().map(|id| play.assets.actor_name(id)).collect(),
    }
}
