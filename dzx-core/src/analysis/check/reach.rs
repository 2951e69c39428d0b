//! Whether the player can get to the place of a finding.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use dzx_schemas::definition::Resource;

use super::{
    context::{Context, Stage},
    file::{Exit, File, Spot},
    finding::{Finding, Reachability},
    loading::{self, Loading},
    select::Select,
};
use crate::{Kind, model::layout::Entry};

/// Which stages and rooms of a source something leads to.
pub(super) struct StageGraph<'c, 'a> {
    context: &'c Context<'a>,
    /// By stage: it is one that the retail game never enters, and no exit here changes that.
    unentered: OnceLock<Vec<bool>>,
}

impl<'c, 'a> StageGraph<'c, 'a> {
    pub fn new(context: &'c Context<'a>) -> Self {
        Self { context, unentered: OnceLock::new() }
    }

    /// Lowers the reach of each finding to that of its place.
    pub fn mark(&self, findings: &mut [Finding]) {
        if findings.is_empty() {
            return;
        }
        let stages = self.context.stages().iter().enumerate();
        let files: HashMap<_, _> = stages
            .flat_map(|(place, it)| it.files.iter().map(move |&it| (&it.location, (place, it))))
            .collect();
        for findings in findings.chunk_by_mut(|a, b| a.location == b.location) {
            let Some(&(stage, file)) = files.get(&findings[0].location) else { continue };
            let (is_closed, mut named) = (self.is_closed(stage, file), None);
            let exits = file.exit_table().map(|table| table.0);
            for finding in findings {
                let spot =
                    Spot { place: finding.chunk_place, index: finding.index, ..file.whole() };
                let is_harmless = |it: &Select| {
                    if it.tests_entries() { it.has(spot) } else { it.has_chunk_of(spot) }
                };
                if finding.rule.harmless_in.iter().any(is_harmless) || is_on_unused_layer(spot) {
                    finding.reach = Reachability::Harmless;
                } else if is_closed {
                    finding.reach = finding.reach.max(Reachability::Unentered);
                } else if let Some(index) = spot.index.filter(|_| spot.place == exits) {
                    let stage = &self.context.stages()[stage];
                    if named.get_or_insert_with(|| NamedExits::of(stage, file)).doubts(index) {
                        finding.reach = finding.reach.max(Reachability::Doubtful);
                    }
                }
            }
        }
    }

    /// Whether a file, of the stage with this index, is never loaded.
    pub fn is_closed(&self, stage: usize, file: &File) -> bool {
        let own = &self.context.stages()[stage];
        is_test_stage(own) && self.unentered.get_or_init(|| self.find_unentered())[stage]
            || file.location.room().is_some_and(|room| is_never_loaded(self.context, own, room))
    }

    fn find_unentered(&self) -> Vec<bool> {
        let (stages, mut entered) = (self.context.stages(), HashSet::new());
        let mut pending: Vec<_> = stages.iter().filter(|stage| !is_test_stage(stage)).collect();
        while let Some(stage) = pending.pop() {
            for (file, exit) in stage.files.iter().flat_map(|it| it.exits().map(move |e| (it, e))) {
                let Some(target) = self.context.stage(stage, exit.stage) else { continue };
                let is_taken = || !NamedExits::of(stage, file).doubts(exit.spot.index.unwrap_or(0));
                if is_test_stage(target) && is_taken() && entered.insert(std::ptr::from_ref(target))
                {
                    pending.push(target);
                }
            }
        }
        stages.iter().map(|stage| !entered.contains(&std::ptr::from_ref(stage))).collect()
    }
}

fn is_test_stage(stage: &Stage) -> bool {
    let retail = || stage.files.first()?.layout.schema().stage(stage.name?);
    retail().is_some_and(|retail| retail.unused)
}

pub(super) fn is_on_unused_layer(spot: Spot) -> bool {
    Loading::of(spot.file.layout.game()).unused_layers.iter().any(|it| it.has_chunk_of(spot))
}

/// Whether no list loads the room, and the player cannot start in it either.
pub(super) fn is_never_loaded(context: &Context, stage: &Stage, room: u8) -> bool {
    let starts_there = |main: &File| {
        let mut spawns = main.spawns().into_iter().flatten().filter_map(|it| it.0.entry());
        spawns.any(|spawn| spawn.referral("room").is_some_and(|it| it.number == i64::from(room)))
    };
    let files = context.stages().iter().flat_map(|stage| &stage.files);
    let leads_there = |exit: Exit| {
        exit.room.number == i64::from(room)
            && stage.name.is_some_and(|it| it.eq_ignore_ascii_case(exit.stage))
    };
    loading::is_unlisted(stage, room.into())
        && !files.flat_map(|file| file.exits()).any(leads_there)
        && !stage.main().is_some_and(starts_there)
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
    pub fn of(stage: &Stage, file: &File) -> Self {
        let (loading, is_main) = (Loading::of(stage.game), file.is(Kind::Stage));
        let mut indexes: HashSet<_> = named_by_entries(file, "exit").map(|it| it.1).collect();
        let (mut has_floors, mut in_any_room) = (true, HashSet::new());
        if is_main {
            let has_entry = |it: &&(Select, _)| !it.0.entries(file).is_empty();
            indexes.extend(loading.engine_exits.iter().filter(has_entry).flat_map(|it| 0..it.1));
            for other in &stage.files {
                indexes.extend(named_by_entries(other, "stage_exit").map(|it| it.1));
            }
        } else if let Some(main) = stage.main() {
            // A door of the stage file acts in the rooms that it names.
            for (entry, index) in named_by_entries(main, "exit") {
                let mut rooms =
                    entry.references().filter(|it| it.reference.role.name == "room").peekable();
                if rooms.peek().is_none() {
                    in_any_room.insert(index);
                } else if rooms
                    .any(|it| file.location.room().is_none_or(|own| it.number == i64::from(own)))
                {
                    indexes.insert(index);
                }
            }
        }
        let rooms = if is_main { stage.rooms().values().copied().collect() } else { vec![file] };
        for room in &rooms {
            match floor_exits(room, loading.plc_exit_mask, is_main) {
                Some(exits) => indexes.extend(exits),
                None => has_floors = false,
            }
        }
        let is_conclusive = has_floors && !rooms.is_empty() || loading.scripts_take_exits;
        Self { indexes, in_any_room, is_conclusive }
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
    let needy = file.actors.iter().filter(|actor| !actor.2.needs.is_empty());
    let code = needy.filter_map(|it| file.at(it.0, it.1).entry()).flat_map(move |entry| {
        entry.needs().filter_map(move |need| match &need.what {
            Resource::Entry(own, number) if own == role => Some((entry, *number)),
            _ => None,
        })
    });
    fields.chain(code)
}

/// The exits that a room's floors name, in its own table or the stage's; `None` if not known.
fn floor_exits(room: &File, plc_mask: u32, of_stage: bool) -> Option<Vec<i64>> {
    if plc_mask == 0 {
        let uses = room.surface_uses()?.iter();
        let exits = uses.filter(|it| it.role == "exit" && it.room.is_none() == of_stage);
        return Some(exits.map(|it| it.number).collect());
    }
    // `SPLC`, the size of an entry, their count, and then the entries.
    let (head, entries) =
        room.siblings.files.first()?.1.strip_prefix(b"SPLC")?.split_first_chunk()?;
    let [size, count] = [u32::from_be_bytes(*head) >> 16, u32::from_be_bytes(*head) & 0xFFFF];
    let entries = entries.chunks(size.max(1) as usize).take(count as usize);
    let exits = entries.filter_map(|it| Some(u32::from_be_bytes(*it.first_chunk()?) & plc_mask));
    let exits = exits.filter(|&exit| exit != plc_mask && !of_stage);
    Some(exits.map(|exit| (exit >> plc_mask.trailing_zeros()).into()).collect())
}
