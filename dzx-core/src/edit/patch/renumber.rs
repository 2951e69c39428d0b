//! Ends a patch: entries take their final places, and every index that points at one follows it.

use std::{collections::HashSet, ops::Range};

use super::{
    engine::Engine,
    error::Outcome,
    file::{File, Target},
    given::Collision,
    sheet::Shift,
};
use crate::{
    Kind,
    analysis::{
        query::Item,
        references::{
            EntryId, Link, ReferenceRules, Resolution, Resolver, {self},
        },
    },
    diagnostic::Diagnostic,
    model::{
        layout::Chunk,
        schema::{Field, Reach, Record, Role, Target as Aim},
    },
    project::source::Update,
};

/// An `Index("label")` that a step has used.
pub(super) struct IndexUse {
    pub target: Target,
    pub span: Range<usize>,
    /// The entries that were given it as a value.
    pub holders: Vec<Target>,
}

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
            if let Some(claims) = &mut self.claims {
                let sheet = self.workspace.files[plan.file].sheets[plan.chunk].id;
                let maker = (self.earlier.len(), plan.shift.span.clone());
                claims.shifts.entry((plan.file, sheet)).or_insert(maker);
            }
            let file = &mut self.workspace.files[plan.file];
            if let Ok(table) = file.layout.chunks[plan.chunk].table_mut() {
                file.sheets[plan.chunk].compact(table);
            }
            if file.sheets[plan.chunk].is_dropped {
                let refused = |it: crate::model::layout::Error| {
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
        let indexes: HashSet<_> = followed.iter().map(|change| change.2).collect();
        let fields: HashSet<_> = followed
            .iter()
            .map(|(it, _, index, _)| (it.file, it.sheet, it.index, *index))
            .collect();
        // A holder that has been moved since is no longer known.
        let follows = |it: &Target, index| match self.workspace.files[it.file].get(it) {
            Some(_) => fields.contains(&(it.file, it.sheet, it.index, index)),
            None => indexes.contains(&index),
        };
        let stale = self.indexes_used.iter().find(|IndexUse { target, holders, .. }| {
            (target.file, target.sheet) == (plan.file, file.sheets[plan.chunk].id)
                && plan.moves(target.index)
                && !holders.iter().all(|holder| follows(holder, target.index))
        });
        let Some(IndexUse { span, .. }) = stale else { return Ok(()) };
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
        let roles = references::roles_into(&file.layout, chunk);
        let is_indexed = !roles.is_empty() || chunk.schema().is_some_and(|it| it.about.indexed);
        if !is_indexed || !plan.shift.renumbers {
            return Ok(Vec::new());
        }
        let habits = ReferenceRules::of(schema)?;
        let positional = habits.positional.iter().find(|it| chunk.base() == *it.0);
        let shifted = (0..plan.goals.len()).find(|&it| plan.moves(it) && plan.goals[it].is_some());
        if let Some(((_, by), index)) = positional.zip(shifted) {
            let help = "change the entries instead, or remove only the last".to_owned();
            return Err(plan
                .error(file, index, format!("the game picks it by {by}"))
                .help(help)
                .into());
        }

        let is_flat_owner = |it: &&Chunk| {
            let mut lists = it.usual_record().into_iter().flat_map(|record| record.lists());
            it.is_flat() && lists.any(|list| list.pool == Some(chunk.magic))
        };
        if let Some((owner, index)) = file.layout.chunks.iter().find(is_flat_owner).zip(shifted) {
            let cause = format!("the flat {} finds its points by their offsets", owner.name());
            let help = "edit the text, and those counts and offsets with it".to_owned();
            return Err(plan.error(file, index, cause).help(help).into());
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
        if needs_rooms {
            *self.update = Update::Alone;
        }
        let stage = self.workspace.stage_of(plan.file, needs_rooms)?;

        let files = &self.workspace.files;
        let own = &files[plan.file];
        let given = self.workspace.referring(&stage);
        let missing =
            references::missing_file(&given).filter(|_| needs_rooms && !self.is_all_there());
        let resolver = Resolver::new(given)?;
        let moved = |to: Resolution| match to {
            Resolution::Found(EntryId { file, chunk, index }) => Some(index)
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
            let goal = plan.goals[index].map(|goal| goal as i64);
            let goal = goal.filter(|&it| references::can_hold(field, link.referral.reference, it));
            let goal = goal.ok_or_else(|| {
                let cause =
                    format!("`{}` of {} points at it", field.name(), self.describe(&holder));
                plan.error(own, index, cause).help("change or remove that first".to_owned())
            })?;
            changes.push((holder, field, index, goal));
        }

        let Some(first_old) = first_old else { return Ok(changes) };
        let (mut unseen, mut lacks_collision) = (None, false);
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
            let uses = match self.collision(file, &habits)? {
                Collision::Read(uses) => uses,
                Collision::NotGiven => {
                    lacks_collision = true;
                    continue;
                }
                Collision::Unreadable(why) => {
                    let name = file.name();
                    unseen =
                        unseen.or(Some(format!("the collision of {name} cannot be read ({why})")));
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
        if self.options.assume_complete {
            return Ok(changes);
        } else if let Some(unseen) = unseen {
            let help = "change the entry instead, or say --assume-complete if nothing there points into the table";
            let error = plan.error(own, first_old, format!("{unseen}, and may point at it"));
            return Err(error.help(help.to_owned()).into());
        }
        let lacks_collision = lacks_collision || in_collision && missing.is_some();
        let absent = match (missing, lacks_collision) {
            (Some(room), true) => format!("the collision and the rooms ({room} was not given)"),
            (Some(room), false) => format!("the rooms ({room} was not given)"),
            (None, true) => "the collision, which was not given,".to_owned(),
            (None, false) => return Ok(changes),
        };
        let (name, file) = (chunk.name(), own.name());
        let message = format!(
            "{absent} could not be checked: whatever there points at {name} {first_old} or later in {file} is now wrong"
        );
        let help = "to have it checked, edit the stage's folder of archives or the whole game, or give a mod's folder its game with --baseline";
        self.warn(Diagnostic::warning(plan.shift.span.clone(), message).help(help.to_owned()));
        Ok(changes)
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
}

/// An entry, its field, the index there now and the one that it gets.
type Renumbering = (Target, &'static Field, usize, i64);
