//! The checks of `tables/rules.ron` that are this game's alone.

mod headers;
mod loading;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{
    assets::Assets,
    hazards::Hazards,
    scene::{Member, Part, Row, Scene},
    space::Play,
    tables,
};
use crate::{
    Game,
    check::{Context, File, Note},
    diagnostic::Diagnostics,
    schema::GameSchema,
    source::Location,
};

/// The most bytes of an object that Link can hold up, in every version.
const GET_ITEM_SPACE: u32 = 0x2000;

/// Refuses a modder's own tables if they have mistakes, since [`check`] cannot fail.
pub(crate) fn check_own_tables(schema: &GameSchema) -> Result<(), Diagnostics> {
    if schema.game() == Game::OcarinaOfTime && schema.has_own_tables() {
        schema.tables::<tables::Objects>("objects")?;
        schema.tables::<tables::Scenes>("scenes")?;
        schema.tables::<Vec<tables::Actor>>("actors")?;
        schema.tables::<Vec<tables::Draws>>("draws")?;
        schema.tables::<Vec<tables::Entrances>>("entrances")?;
    }
    Ok(())
}

/// The findings about the scenes and rooms of `context`, and what could not be decided.
pub(crate) fn check(context: &Context) -> Vec<Note> {
    let stages = context.stages().iter().filter(|stage| stage.game == Game::OcarinaOfTime);
    let stages: Vec<_> = stages.map(|stage| &stage.files).collect();
    let Some(&first) = stages.first().and_then(|files| files.first()) else { return Vec::new() };
    let files = stages.iter().copied().flatten().map(|&file| (&file.location, file)).collect();
    let groups = stages.iter().map(|files| files.iter().copied().map(member).collect());
    let options = &context.options.ocarina;
    let scenes = Scene::all(groups.collect(), options.scene);
    let run = || -> Result<_, Diagnostics> {
        let assets = Assets::new(&context.sources(), options)?;
        let mut checker = Checker {
            context,
            assets: &assets,
            files,
            notes: Vec::new(),
            seen: HashSet::new(),
            gaps: BTreeMap::new(),
        };
        // An edit is only checked for errors, and so need not read any object.
        let wants = |code| context.finding(code, first.whole(), "").is_some();
        let hazards = wants("segment-crash").then(|| Hazards::new(&assets)).transpose()?;
        let entrances = wants("missing-spawn").then(|| assets.entrances()).transpose()?;
        let picked = scenes.iter().filter(|scene| scene.is_picked(options));
        if let Some(first) = picked.flat_map(Scene::parts).next() {
            checker.get_item_objects(first.location);
        }
        for scene in &scenes {
            if !scene.is_picked(options) {
                checker.notes.extend(scene.parts().map(|it| Note::PassedOver(it.location.clone())));
                continue;
            }
            checker.headers(scene);
            entrances.iter().for_each(|entrances| checker.exits(scene, &scenes, entrances));
            Play::all(&assets, scene).for_each(|play| checker.play(&play, hazards.as_ref()));
        }
        Ok(checker.finish())
    };
    run().unwrap_or_else(|_| {
        vec![first.unchecked("this game's own rules: one of its tables has mistakes")]
    })
}

fn member(file: &File) -> Member<'_> {
    let File { location, layout, address, .. } = file;
    Member { location, layout, stage: address.stage.as_deref(), room: address.room }
}

/// A file, and a chunk and an entry of it as far as there are any.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct At<'a>(&'a Location, Option<usize>, Option<usize>);

impl<'a> From<Row<'a>> for At<'a> {
    fn from(row: Row<'a>) -> Self {
        Self(row.part.location, Some(row.place), Some(row.index))
    }
}

impl<'a> At<'a> {
    /// The command with this magic that runs in `layer`, or else the whole file.
    fn command(part: &Part<'a>, layer: u8, magic: &str) -> Self {
        Self(part.location, part.command(layer, magic).map(|command| command.0), None)
    }
}

struct Checker<'a> {
    context: &'a Context<'a>,
    assets: &'a Assets<'a>,
    files: HashMap<&'a Location, &'a File>,
    notes: Vec<Note>,
    seen: HashSet<(&'static str, At<'a>, String)>,
    /// What could not be decided: the layouts concerned, and the actors or objects to blame.
    gaps: BTreeMap<&'static str, (BTreeSet<&'a Location>, BTreeSet<String>)>,
}

impl<'a> Checker<'a> {
    /// Reports a fault once, however many layers and ages have it. `detail` tells it from others
    /// of its code at the same place.
    fn report(&mut self, code: &'static str, at: impl Into<At<'a>>, detail: &str, message: String) {
        let at = at.into();
        let Some(file) =
            self.files.get(at.0).filter(|_| self.seen.insert((code, at, detail.into())))
        else {
            return;
        };
        let mut spot = file.whole();
        (spot.place, spot.index) = (at.1, at.2);
        if let Some(Note::Finding(mut finding)) = self.context.finding(code, spot, message) {
            finding.detail = detail.into();
            self.notes.push(Note::Finding(finding));
        }
    }

    /// Notes that `what` could not be decided about `part`, and gives the names to list with it.
    fn skip(&mut self, part: &Part<'a>, what: &'static str) -> &mut BTreeSet<String> {
        let (locations, names) = self.gaps.entry(what).or_default();
        locations.insert(part.location);
        names
    }

    fn finish(mut self) -> Vec<Note> {
        for (what, (locations, names)) in self.gaps {
            let names = Vec::from_iter(names).join(", ");
            let what = if names.is_empty() {
                what.into()
            } else {
                format!("{what} (in all that was read: {names})")
            };
            let files = locations.into_iter().filter_map(|location| self.files.get(location));
            self.notes.extend(files.map(|file| file.unchecked(&what)));
        }
        self.notes
    }

    /// These belong to no layout, so they are reported at the first.
    fn get_item_objects(&mut self, first: &'a Location) {
        for &id in &self.assets.get_item {
            if let Some((size, origin)) =
                self.assets.size(id).filter(|size| size.0 > GET_ITEM_SPACE)
            {
                let name = self.assets.object_name(id);
                let message = format!(
                    "{name} has {size:#X} bytes (size from: {origin}), and Link has room for {GET_ITEM_SPACE:#X}"
                );
                self.report("get-item-too-large", At(first, None, None), &name, message);
            }
        }
    }
}
