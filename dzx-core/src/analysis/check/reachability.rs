//! Whether the player can get to the place of a finding.

use std::{cell::LazyCell, collections::HashSet};

use dzx_schemas::definition::Resource;

use super::{
    context::{Context, StageFiles},
    file::{File, Spot, named_rooms},
    finding::{Finding, Reachability},
    loading::{self, Loading},
    select::Select,
};
use crate::{Kind, model::layout::Entry};

/// Lowers the reach of each finding of one file to that of its place.
pub(super) fn mark(context: &Context, stage: &StageFiles, file: &File, findings: &mut [Finding]) {
    let (is_unreachable, mut named) = (is_unreachable(context, stage, file), None);
    let exits = file.exit_table().and_then(|table| table.chunk_index);
    for finding in findings {
        let spot = Spot { chunk_index: finding.chunk_place, index: finding.index, ..file.whole() };
        let is_harmless =
            |it: &Select| if it.tests_entries() { it.has(spot) } else { it.has_chunk_of(spot) };
        if finding.rule.harmless_in.iter().any(is_harmless) || is_on_unused_layer(spot) {
            finding.reach = Reachability::Harmless;
        } else if is_unreachable {
            finding.reach = finding.reach.max(Reachability::Unentered);
        } else if let Some(index) = spot.index.filter(|_| spot.chunk_index == exits)
            && named.get_or_insert_with(|| NamedExits::of(stage, file)).doubts(index)
        {
            finding.reach = finding.reach.max(Reachability::Doubtful);
        }
    }
}

/// Whether a file is in a stage or a room that is never loaded.
pub(super) fn is_unreachable(context: &Context, stage: &StageFiles, file: &File) -> bool {
    let entered = || context.entered_test_stages.get_or_init(|| entered_test_stages(context));
    is_test_stage(stage) && !entered().contains(&stage.index)
        || file.room().is_some_and(|room| is_never_loaded(context, stage, room))
}

/// Follows the exits from every other stage.
fn entered_test_stages(context: &Context) -> HashSet<usize> {
    let mut entered = HashSet::new();
    let mut pending: Vec<_> = context.stages.iter().filter(|it| !is_test_stage(it)).collect();
    while let Some(stage) = pending.pop() {
        for file in &stage.files {
            let named = LazyCell::new(|| NamedExits::of(stage, file));
            for (spot, exit) in file.exits() {
                let Some(target) = context.stage(stage, &exit.stage) else { continue };
                let is_new = is_test_stage(target) && !entered.contains(&target.index);
                if is_new && !named.doubts(spot.index.unwrap_or(0)) {
                    entered.insert(target.index);
                    pending.push(target);
                }
            }
        }
    }
    entered
}

/// Whether the retail game has the stage and never enters it.
fn is_test_stage(stage: &StageFiles) -> bool {
    let retail = stage.name.and_then(|name| stage.files[0].layout.schema().stage(name));
    retail.is_some_and(|retail| retail.unused)
}

pub(super) fn is_on_unused_layer(spot: Spot) -> bool {
    Loading::of(spot.file.layout.game()).unused_layers.iter().any(|it| it.has_chunk_of(spot))
}

/// Whether no list loads the room, and the player cannot start in it either.
pub(super) fn is_never_loaded(context: &Context, stage: &StageFiles, room: i64) -> bool {
    let is_own = |name: &str| stage.name.is_some_and(|own| own.eq_ignore_ascii_case(name));
    let mut exits = context.files().flat_map(File::exits);
    let spawns = stage.stage_file.into_iter().filter_map(File::spawns).flatten();
    let mut starts = spawns.filter_map(|(spot, _)| named_rooms(spot.entry()?).next());
    loading::is_unlisted(stage, room)
        && !exits.any(|(_, exit)| exit.room.number == room && is_own(&exit.stage))
        && !starts.any(|start| start == room)
}

/// The exits of one file that a floor, a field, an actor's code or the engine takes.
pub(super) struct NamedExits {
    indexes: HashSet<i64>,
    /// Those that the stage file names for whichever room the player is in.
    in_any_room: HashSet<i64>,
    /// Every floor that could name one has been seen, or floors would not settle it.
    is_conclusive: bool,
}

impl NamedExits {
    pub fn of(stage: &StageFiles, file: &File) -> Self {
        let (loading, is_stage_file) = (Loading::of(stage.game), file.is(Kind::Stage));
        let mut indexes: HashSet<_> = named_by_entries(file, "exit").map(|it| it.1).collect();
        let mut in_any_room = HashSet::new();
        if is_stage_file {
            let has_entry = |it: &&(Select, _)| !it.0.entries(file).is_empty();
            indexes.extend(loading.engine_exits.iter().filter(has_entry).flat_map(|it| 0..it.1));
            for other in &stage.files {
                indexes.extend(named_by_entries(other, "stage_exit").map(|it| it.1));
            }
        } else if let Some(stage_file) = stage.stage_file {
            // A door of the stage file acts in the rooms that it names.
            for (entry, index) in named_by_entries(stage_file, "exit") {
                let mut rooms = named_rooms(entry).peekable();
                if rooms.peek().is_none() {
                    in_any_room.insert(index);
                } else if rooms.any(|room| file.room().is_none_or(|own| room == own)) {
                    indexes.insert(index);
                }
            }
        }
        let rooms =
            if is_stage_file { stage.rooms.values().copied().collect() } else { vec![file] };
        let mut has_floors = !rooms.is_empty();
        for room in rooms {
            match room.surface_uses() {
                Some(_) if is_stage_file => {}
                Some(uses) => {
                    indexes.extend(
                        uses.iter().filter(|it| it.role.name == "exit").map(|it| it.number),
                    );
                }
                None => has_floors = false,
            }
        }
        Self { indexes, in_any_room, is_conclusive: has_floors || loading.scripts_take_exits }
    }

    pub fn may_name(&self, index: usize) -> bool {
        [&self.indexes, &self.in_any_room].iter().any(|it| it.contains(&(index as i64)))
    }

    fn doubts(&self, index: usize) -> bool {
        self.is_conclusive && !self.indexes.contains(&(index as i64))
    }
}

/// Each number with this role that a field holds or an actor's code uses.
fn named_by_entries<'a>(file: &'a File, role: &'a str) -> impl Iterator<Item = (Entry<'a>, i64)> {
    let fields = file.referrals(role).filter_map(|it| Some((it.0.entry()?, it.1.number)));
    let code = file.actors(|class| !class.needs.is_empty()).flat_map(move |(_, entry)| {
        entry.needs().filter_map(move |need| match &need.what {
            Resource::Entry(own, number) if own == role => Some((entry, *number)),
            _ => None,
        })
    });
    fields.chain(code)
}
