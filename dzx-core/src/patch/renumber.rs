//! Ends a patch: entries take their final places, and every index that points at one follows it.

use std::collections::HashSet;

use super::{
    engine::Engine,
    error::Outcome,
    file::{File, Target},
    sheet::Shift,
};
use crate::{
    Kind, collision,
    diagnostic::Diagnostic,
    layout::Chunk,
    query::Item,
    references::{self, Habits, Link, Resolution, Resolver, Spot},
    schema::{Field, GameSchema, Reach, Record, Role, Target as Aim},
    source::{Companion, Room, Selection},
};

const ASSUME: &str = "or say --assume-complete if nothing there points into it";

/// Where the entries of one chunk go.
struct Plan {
    file: usize,
    chunk: usize,
    shift: Shift,
    /// For each position, the new one, unless the entry is removed.
    goals: Vec<Option<usize>>,
}

impl Plan {
    fn moves(&self, index: usize) -> bool {
        self.goals.get(index).is_some_and(|goal| *goal != Some(index))
    }

    fn error(&self, file: &File, index: usize, cause: String) -> Diagnostic {
        let (name, sheet) = (file.layout.chunks[self.chunk].name(), &file.sheets[self.chunk]);
        let change = self.goals[index].map_or("be removed".into(), |goal| format!("become {goal}"));
        let span = sheet.removed.get(&index).unwrap_or(&self.shift.span).clone();
        Diagnostic::error(
            span,
            format!("{name} {index} in {} cannot {change}: {cause}", file.name()),
        )
    }
}

/// The roles that point into a chunk by position.
fn roles_into(schema: &'static GameSchema, chunk: &Chunk) -> Vec<(&'static Role, Reach)> {
    let reach = |role: &'static Role| match &role.target {
        Aim::Index { chunks, file } if chunks.iter().any(|it| chunk.base() == **it) => {
            Some((role, *file))
        }
        _ => None,
    };
    schema.roles().iter().filter_map(reach).collect()
}

/// Whether an entry of this shape could have a field with this role.
fn may_hold(record: &Record, role: &Role) -> bool {
    let mut references = record.fields().iter().flat_map(Field::refers);
    let mut params = record.schema().classes().flat_map(|class| &class.params);
    references.any(|reference| reference.role.name == role.name)
        || record.places_actors()
            && params.any(|it| it.refers.iter().any(|it| it.role == role.name))
        || record.lists().iter().any(|list| may_hold(list.record(), role))
}

impl Engine<'_, '_> {
    pub(super) fn settle(&mut self) -> Outcome {
        let mut plans = Vec::new();
        for (id, file) in self.workspace.files.iter().enumerate() {
            for (chunk, sheet) in file.sheets.iter().enumerate() {
                let Some(shift) = sheet.shift.clone() else { continue };
                let mut goals = vec![None; sheet.serials.len()];
                sheet.order().into_iter().enumerate().for_each(|(new, old)| goals[old] = Some(new));
                plans.push(Plan { file: id, chunk, shift, goals });
            }
        }
        // All is judged before anything is renumbered.
        let mut changes = Vec::new();
        for plan in &plans {
            let followed = self.follow(plan)?;
            self.check_labels(plan, &followed)?;
            changes.extend(followed);
        }
        for (target, field, _, goal) in changes {
            self.workspace.files[target.file].edit(&target, |it| field.bits.set(it.bytes, goal));
        }
        for plan in plans.iter().rev() {
            let file = &mut self.workspace.files[plan.file];
            if let Ok(table) = file.layout.chunks[plan.chunk].table_mut() {
                file.sheets[plan.chunk].compact(table);
            }
            if file.sheets[plan.chunk].is_dropped {
                let refused = |it: crate::layout::Error| {
                    Diagnostic::error(plan.shift.span.clone(), it.to_string())
                };
                file.remove_chunk(plan.chunk).map_err(refused)?;
            }
        }
        Ok(())
    }

    /// An index that a label gave must not be left behind in a field of unknown meaning.
    fn check_labels(&self, plan: &Plan, followed: &[Renumbering]) -> Outcome {
        let file = &self.workspace.files[plan.file];
        let followed: HashSet<_> = followed.iter().map(|change| change.2).collect();
        let stale = self.indexes_used.iter().find(|(target, _)| {
            (target.file, target.sheet) == (plan.file, file.sheets[plan.chunk].id)
                && plan.moves(target.index)
                && !followed.contains(&target.index)
        });
        let Some((_, span)) = stale else { return Ok(()) };
        let message =
            "this index changes when the patch ends, and no field that holds it is renumbered";
        let help = "remove and insert entries in a patch of their own, before this one";
        Err(Diagnostic::error(span.clone(), message).help(help.to_owned()).into())
    }

    /// The fields that have to follow the entries of one chunk.
    fn follow(&mut self, plan: &Plan) -> Outcome<Vec<Renumbering>> {
        let file = &self.workspace.files[plan.file];
        let (schema, chunk) = (file.layout.schema(), &file.layout.chunks[plan.chunk]);
        let is_stage = file.layout.kind() == Some(Kind::Stage);
        let mut roles = roles_into(schema, chunk);
        let is_indexed = !roles.is_empty() || chunk.schema().is_some_and(|it| it.about.indexed);
        if !is_indexed || !plan.shift.renumbers {
            return Ok(Vec::new());
        }
        roles.retain(|role| is_stage || role.1 != Reach::Stage);
        let habits = Habits::of(schema)?;
        let positional = habits.positional.iter().find(|it| chunk.base() == *it.0);
        let shifted = (0..plan.goals.len()).find(|&it| plan.moves(it) && plan.goals[it].is_some());
        if let Some(((_, by), index)) = positional.zip(shifted) {
            let help = "change the entries instead, or remove only the last".to_owned();
            return Err(plan
                .error(file, index, format!("the game picks it by {by}"))
                .help(help)
                .into());
        }

        // Nothing outside this patch can point at an entry that it added.
        let sheet = &file.sheets[plan.chunk];
        let first_old =
            (0..plan.goals.len()).find(|&it| plan.moves(it) && sheet.origin(it).is_some());
        let in_collision = roles.iter().any(|role| habits.in_collision.contains(&role.0.name));
        let room_chunks = || schema.chunks().filter(|it| it.about.read_in.contains(&Kind::Room));
        let rooms_point = roles.iter().any(|&(role, reach)| {
            let mut records = room_chunks().flat_map(|chunk| chunk.records());
            is_stage && reach != Reach::Own && records.any(|record| may_hold(record, role))
        });
        let needs_rooms = is_stage && first_old.is_some() && (rooms_point || in_collision);
        let stage = self.workspace.stage_of(plan.file, needs_rooms)?;
        let missing = if needs_rooms { self.missing_room(plan.file)? } else { None };

        let files = &self.workspace.files;
        let own = &files[plan.file];
        let given = stage
            .iter()
            .map(|&id| references::File { layout: &files[id].layout, room: files[id].room });
        let resolver = Resolver::new(given)?;
        let moved = |to: Resolution| match to {
            Resolution::Found(Spot { file, chunk, index }) => Some(index)
                .filter(|&it| (stage[file], chunk) == (plan.file, plan.chunk) && plan.moves(it)),
            _ => None,
        };
        let mut changes = Vec::new();
        let searched = (0..stage.len()).filter(|&it| is_stage || stage[it] == plan.file);
        for link in searched.clone().flat_map(|file| resolver.links(file)) {
            let by_position = matches!(link.referral.reference.role.target, Aim::Index { .. });
            let Some(index) = moved(link.to).filter(|_| by_position) else { continue };
            let Some(holder) = self.holder(stage[link.from.file], &link) else { continue };
            let field = link.referral.field;
            let goal = plan.goals[index].map(|goal| goal as i64).filter(|&goal| {
                field.bits.place(goal).is_some()
                    && field.none() != Some(goal)
                    && link.referral.reference.about.below.is_none_or(|bound| goal < bound)
            });
            let goal = goal.ok_or_else(|| {
                let cause =
                    format!("`{}` of {} points at it", field.name(), self.describe(&holder));
                plan.error(own, index, cause).help("change or remove that first".to_owned())
            })?;
            changes.push((holder, field, index, goal));
        }

        let Some(first_old) = first_old else { return Ok(changes) };
        let mut unseen = missing.map(|room| format!("{room} was not given"));
        let chunk = &own.layout.chunks[plan.chunk];
        let is_rival =
            |it: &&Chunk| it.magic == chunk.magic && it.slot != chunk.slot && !it.is_shared();
        if roles.is_empty() {
            unseen = Some("the game's code or the collision is beyond dzx".to_owned());
        } else if let Some(rival) = own.layout.chunks.iter().find(is_rival) {
            // One entry elsewhere may count in either table, as the layer has it.
            unseen = Some(format!("what uses {} cannot be told apart", rival.name()));
        }
        for place in searched {
            let file = &files[stage[place]];
            let hides = |hex: &&Chunk| {
                hex.usual_record().is_some_and(|it| roles.iter().any(|role| may_hold(it, role.0)))
            };
            let hex = file.layout.hex_chunks().find(hides);
            unseen =
                unseen.or(hex.map(|it| format!("{} of {} cannot be read", it.name(), file.name())));
            if !in_collision || matches!(file.layout.kind(), Some(Kind::Stage | Kind::Map)) {
                continue;
            }
            let uses = match self.collision_uses(file, &habits)? {
                Ok(uses) => uses,
                Err(why) => {
                    unseen = unseen.or(Some(format!("the collision of {} {why}", file.name())));
                    continue;
                }
            };
            for (role, number, in_stage) in uses {
                let seen_from = if in_stage { resolver.stage_file() } else { Some(place) };
                let role = roles.iter().find(|known| known.0.name == role);
                let to = role.map(|role| resolver.look_up(role.0, number.into(), seen_from, None));
                if let Some(index) = to.and_then(moved) {
                    let cause = format!("the collision of {} points at it", file.name());
                    let help = "dzx never changes collision; leave the entry there, unused, or change its fields";
                    return Err(plan.error(own, index, cause).help(help.to_owned()).into());
                }
            }
        }
        match unseen.filter(|_| !self.options.assume_complete) {
            Some(unseen) => {
                let help =
                    format!("give the stage's folder of archives or the whole game, {ASSUME}");
                Err(plan
                    .error(own, first_old, format!("{unseen}, and may point at it"))
                    .help(help)
                    .into())
            }
            None => Ok(changes),
        }
    }

    /// The entry or item that holds a link, unless it has been removed.
    fn holder(&self, id: usize, link: &Link) -> Option<Target> {
        let file = &self.workspace.files[id];
        let (sheet, index) = (file.sheets[link.from.chunk].id, link.from.index);
        let mut target = Target { file: id, sheet, index, within: Vec::new() };
        let mut record = file.get(&target)?.1.record();
        for &(name, index) in &link.within {
            let list = record.lists().iter().find(|list| list.name() == name)?;
            target.within.push(Item { list, index });
            record = list.record();
        }
        Some(target)
    }

    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub(super) fn is_all_there(&self) -> bool {
        let whole = self.workspace.source.map(|it| it.clone().narrow(&Selection::default()));
        self.options.assume_complete || whole.is_some_and(|source| source.is_whole_game())
    }

    /// A file of the stage of `file` that the source lacks. The stage file tells its rooms.
    pub(super) fn missing_room(&mut self, file: usize) -> Outcome<Option<String>> {
        let stage = self.workspace.stage_of(file, true)?;
        let files = || stage.iter().map(|&id| &self.workspace.files[id]);
        let Some(own) = files().find(|file| file.layout.kind() == Some(Kind::Stage)) else {
            return Ok(Some("the stage file".to_owned()));
        };
        let is_room = |file: &&File| file.layout.kind() == Some(Kind::Room);
        let given: HashSet<_> = files().filter(is_room).map(|it| it.room.map(i64::from)).collect();
        if self.is_all_there() {
            return Ok(None);
        }
        let tables = own.layout.entries().map(|it| it.2).filter(|it| !it.record().places_actors());
        let items = tables.flat_map(|entry| entry.lists()).flat_map(|(_, items)| items.entries());
        let named =
            items.flat_map(|item| item.references()).filter(|it| it.reference.role.name == "room");
        let missing = named.map(|it| it.number).find(|&room| !given.contains(&Some(room)));
        Ok(missing
            .map(|room| format!("room {room}"))
            .or(given.is_empty().then(|| "a room".to_owned())))
    }

    /// The role and the number of each index in a room's collision, and whether it counts in the
    /// stage file; or else why that cannot be told.
    fn collision_uses(&self, file: &File, habits: &Habits) -> Outcome<Result<Vec<Use>, String>> {
        let (Some(source), Some(location)) = (self.workspace.source, file.location()) else {
            return Ok(Err("was not given".to_owned()));
        };
        let selection = Selection {
            stage: location.stage().map(str::to_owned),
            room: location.room().map(Room::Number),
            member: None,
        };
        let schema = file.layout.schema();
        let found = source.clone().narrow(&selection).scan(|found| {
            if found.location() != location {
                return Ok(None);
            }
            let members = found.archive().map(|archive| archive.members());
            let Some(bytes) = found.companion(schema.game(), Companion::Collision)? else {
                let is_it = |path: &str| {
                    habits.collision_member.as_ref().is_some_and(|it| path.ends_with(it))
                };
                return Ok(Some(match members {
                    None => Err("was not given".to_owned()),
                    Some(all) if all.iter().any(|it| is_it(&it.path)) => {
                        Err("cannot be read by dzx".to_owned())
                    }
                    Some(_) => Ok(Vec::new()),
                }));
            };
            let read = collision::Reader::new(schema).and_then(|reader| reader.read(&bytes));
            Ok(Some(read.map_err(|error| format!("cannot be read ({error})")).map(|collision| {
                let uses = collision.uses().into_iter();
                uses.map(|it| (it.role.to_owned(), it.number, it.room.is_none())).collect()
            })))
        });
        let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(found.into_iter().flatten().next().unwrap_or_else(|| Err("was not given".to_owned())))
    }
}

/// An entry, its field, the index there now and the one that it gets.
type Renumbering = (Target, &'static Field, usize, i64);

type Use = (String, u32, bool);
