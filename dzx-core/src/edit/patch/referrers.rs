//! Finds what points by index at the entries of a table that is about to be reordered.

use std::ops::Range;

use super::{
    draft::{ChunkAt, Draft, Drafts, Handle},
    error::Outcome,
    workspace::Workspace,
};
use crate::{
    Kind,
    analysis::references::{self, EntryId, ReferenceRules, Resolution},
    diagnostic::{Diagnostic, Remedy},
    formats::MemberKind,
    model::{
        layout::{Chunk, Referral},
        schema::{FORMAT, Field, Reach, Record, Role, Target},
    },
};

/// Where the entries of one chunk go.
pub(super) struct Reorder {
    pub chunk: ChunkAt,
    /// For each index, the new one, unless the entry is removed.
    pub new_indexes: Vec<Option<usize>>,
    /// What errors point at.
    span: Range<usize>,
    /// The roles that point into the chunk.
    roles: Vec<(&'static Role, Reach)>,
    /// `None` if nothing points into such a chunk.
    rules: Option<ReferenceRules>,
}

/// A field that points at an entry which moves.
pub(super) struct Referrer {
    pub holder: Handle,
    pub referral: Referral,
    /// The present index of that entry.
    pub index: usize,
}

impl Referrer {
    pub fn describe(&self, files: &Drafts) -> String {
        format!("`{}` of {} points at it", self.referral.field.name(), files.describe(&self.holder))
    }
}

impl Reorder {
    pub fn new(
        files: &Drafts,
        chunk: ChunkAt,
        new_indexes: Vec<Option<usize>>,
        span: Range<usize>,
    ) -> Outcome<Self> {
        let layout = &files[chunk.0].layout;
        let roles = references::roles_into(layout, files.chunk(chunk));
        let is_indexed = !roles.is_empty() || files.chunk(chunk).is_indexed();
        let rules = is_indexed.then(|| ReferenceRules::of(layout.schema())).transpose()?;
        Ok(Self { chunk, new_indexes, span, roles, rules })
    }

    /// The indexes of the entries that move or are removed.
    pub fn moved(&self) -> impl Iterator<Item = usize> {
        (0..self.new_indexes.len()).filter(|&index| self.new_indexes[index] != Some(index))
    }

    /// Refuses to move the entry at `index`.
    pub fn error(&self, files: &Drafts, index: usize, cause: &str, help: &str) -> Diagnostic {
        let (file, at) = (&files[self.chunk.0], self.chunk.1);
        let change =
            self.new_indexes[index].map_or("be removed".into(), |new| format!("become {new}"));
        let span = file.edits[at].removed.get(&index).unwrap_or(&self.span).clone();
        let (chunk, file) = (file.layout.chunks[at].name(), file.name());
        let message = format!("{chunk} {index} in {file} cannot {change}: {cause}");
        Diagnostic::error(span, message).help(help.to_owned())
    }

    /// The fields that point at an entry which moves, in every file of the stage that can be read.
    pub fn referrers(&self, workspace: &mut Workspace) -> Outcome<Vec<Referrer>> {
        self.check_positional(&workspace.files)?;
        if self.concerns_rooms(&workspace.files) {
            workspace.read_stage(self.chunk.0)?;
            workspace.depends_on_others = true;
        }
        if self.concerns_collision(&workspace.files) {
            workspace.read_collision(self.chunk.0);
        }
        self.known_referrers(workspace)
    }

    /// Those in the files that have been read so far.
    pub fn known_referrers(&self, workspace: &mut Workspace) -> Outcome<Vec<Referrer>> {
        if self.roles.is_empty() {
            return Ok(Vec::new());
        }
        let (stage, files) = (workspace.known_stage(self.chunk.0), &workspace.files);
        let resolver = files.resolver(&stage)?;
        let links = self.searched(files, &stage).flat_map(|file| resolver.links(file));
        let links =
            links.filter(|it| matches!(it.referral.reference.role.target, Target::Index { .. }));
        let referrers = links.filter_map(|link| {
            let (index, from) = (self.moved_target(&stage, link.to)?, link.from);
            let owner = files.handle((stage[from.file], from.chunk), from.index);
            let holder = Handle { within: link.within, ..owner };
            files.lookup(&holder).map(|_| Referrer { holder, referral: link.referral, index })
        });
        Ok(referrers.collect())
    }

    /// Refuses to shift entries that the game, or another chunk, finds by position alone.
    fn check_positional(&self, files: &Drafts) -> Result<(), Diagnostic> {
        let shifted = self.moved().find(|&index| self.new_indexes[index].is_some());
        let Some((rules, index)) = self.rules.as_ref().zip(shifted) else { return Ok(()) };
        let chunks = &files[self.chunk.0].layout.chunks;
        let chunk = &chunks[self.chunk.1];
        let is_flat_owner = |it: &&Chunk| {
            let mut lists = it.usual_record().into_iter().flat_map(|record| record.lists());
            it.is_flat() && lists.any(|list| list.pool == Some(chunk.magic))
        };
        if let Some((_, by)) = rules.positional.iter().find(|it| chunk.base() == *it.0) {
            let help = "change the entries instead, or remove only the last";
            Err(self.error(files, index, &format!("the game picks it by {by}"), help))
        } else if let Some(owner) = chunks.iter().find(is_flat_owner) {
            let cause = format!("the flat {} finds its points by their offsets", owner.name());
            let help = "edit the text, and those counts and offsets with it";
            Err(self.error(files, index, &cause, help))
        } else {
            Ok(())
        }
    }

    /// Refuses if something that cannot be read or changed may point at an entry that moves.
    pub fn check_hidden_referrers(&self, workspace: &mut Workspace) -> Outcome {
        let Some(first) = self.rules.as_ref().and(self.first_original(&workspace.files)) else {
            return Ok(());
        };
        let concerns_collision = self.concerns_collision(&workspace.files);
        let (mut unreadable, mut absent) = (Vec::new(), Vec::new());
        if concerns_collision {
            unreadable = workspace.read_collision(self.chunk.0);
        }
        let (stage, files) = (workspace.known_stage(self.chunk.0), &workspace.files);
        let chunks = &files[self.chunk.0].layout.chunks;
        let chunk = &chunks[self.chunk.1];
        let is_rival =
            |it: &&Chunk| it.magic == chunk.magic && it.slot != chunk.slot && !it.is_shared();
        if self.roles.is_empty() {
            unreadable.push("the game's code or the collision is beyond dzx".to_owned());
        } else if let Some(rival) = chunks.iter().find(is_rival) {
            // One entry elsewhere may count in either table, as the layer has it.
            unreadable.push(format!("what uses {} cannot be told apart", rival.name()));
        }
        if self.concerns_rooms(files) && !workspace.is_complete() {
            absent.extend(references::missing_file(&files.stage_layouts(&stage)));
        }
        for own in self.searched(files, &stage) {
            let (file, name) = (&files[stage[own]], files[stage[own]].name());
            let may_point = |record| self.roles.iter().any(|role| may_hold(record, role.0));
            let hex = file.layout.hex_chunks().find(|it| it.usual_record().is_some_and(may_point));
            unreadable.extend(hex.map(|it| format!("{} of {name} cannot be read", it.name())));
            if concerns_collision
                && !self.sees_collision(workspace, &stage, own, &mut unreadable)?
            {
                absent.push(format!("the collision of {name}"));
            }
        }
        let (cause, help) = match (unreadable.first(), absent.first()) {
            _ if workspace.assumes_complete => return Ok(()),
            (Some(what), _) => (what.clone(), "change the entry instead"),
            (_, Some(what)) => {
                (format!("{what} was not given"), "edit the stage's folder of archives")
            }
            _ => return Ok(()),
        };
        let error = self.error(files, first, &format!("{cause}, and may point at it"), help);
        Err(error.remedy(Remedy::AssumeComplete).into())
    }

    /// Whether the collision that goes with the file at `own` in `stage` was given, or there is none. It
    /// refuses if that only lies beside the source, and points at an entry which moves.
    fn sees_collision(
        &self,
        workspace: &Workspace,
        stage: &[usize],
        own: usize,
        unreadable: &mut Vec<String>,
    ) -> Outcome<bool> {
        let files = &workspace.files;
        let (all, name) = (files.stage_layouts(stage), files[stage[own]].name());
        let mut around = all.iter().filter(|it| it.room == all[own].room);
        match all[own].layout.kind() {
            Some(Kind::Plc) if stage[own] == self.chunk.0 => {
                return Ok(
                    around.any(|it| it.layout.kind() != Some(Kind::Plc) && all[own].is_plc_of(it))
                );
            }
            None | Some(Kind::Room) if !around.any(|it| it.layout.chunk("SURF").is_some()) => {}
            _ => return Ok(true),
        }
        let (siblings, resolver) =
            (workspace.siblings(stage[own])?.unwrap_or_default(), files.resolver(stage)?);
        let parts = siblings.collision.parts().unwrap_or_else(|why| {
            unreadable.push(format!("the collision of {name} cannot be read ({why})"));
            &[]
        });
        let mut uses = parts.iter().flat_map(|part| part.collision.uses());
        let hit = uses.find_map(|it| {
            let is_index = matches!(it.role.target, Target::Index { .. });
            self.moved_target(stage, resolver.look_up(it.role, it.number, Some(own), None))
                .filter(|_| is_index)
        });
        let Some(index) = hit else { return Ok(!parts.is_empty() || siblings.archive.is_some()) };
        let help = "that file is outside the source; edit a folder that holds both";
        Err(self.error(files, index, &format!("the collision of {name} points at it"), help).into())
    }

    /// The first entry to move that was there at the start. No unread file can point at a new one.
    fn first_original(&self, files: &Drafts) -> Option<usize> {
        self.moved().find(|&index| files[self.chunk.0].edits[self.chunk.1].origin(index).is_some())
    }

    fn is_in_stage_file(&self, files: &Drafts) -> bool {
        files[self.chunk.0].layout.kind() == Some(Kind::Stage)
    }

    /// Whether another file, which is collision, can point into the chunk.
    fn concerns_collision(&self, files: &Drafts) -> bool {
        let (layout, chunk) = (&files[self.chunk.0].layout, files.chunk(self.chunk));
        let schema = layout.schema().in_format(FORMAT);
        let is_collision = |kind: &Kind| MemberKind::from(Some(*kind)) == MemberKind::Collision;
        let reaches = |role: &&Role| match (&role.target, layout.kind()) {
            (_, Some(Kind::Collision | Kind::Kcl | Kind::Map)) => false,
            (Target::Index { chunks, file }, kind) => {
                chunks.iter().any(|it| chunk.base() == **it)
                    && (*file == Reach::Stage) == (kind == Some(Kind::Stage))
            }
            _ => false,
        };
        schema.roles().iter().filter(reaches).any(|role| {
            let chunks = schema.chunks().filter(|it| it.about.only_in.iter().any(is_collision));
            chunks.flat_map(|it| it.records()).any(|record| may_hold(record, role))
        })
    }

    fn concerns_rooms(&self, files: &Drafts) -> bool {
        let schema = files[self.chunk.0].layout.schema();
        let rooms_point = |&(role, reach): &(_, _)| {
            let chunks = schema.chunks().filter(|it| it.about.read_in.contains(&Kind::Room));
            reach != Reach::Own && chunks.flat_map(|it| it.records()).any(|it| may_hold(it, role))
        };
        self.is_in_stage_file(files)
            && self.first_original(files).is_some()
            && (self.concerns_collision(files) || self.roles.iter().any(rooms_point))
    }

    /// The positions in `stage` of the files that can point into the chunk.
    fn searched(&self, files: &Drafts, stage: &[usize]) -> impl Iterator<Item = usize> {
        let (is_stage, room) = (self.is_in_stage_file(files), files[self.chunk.0].room);
        let concerns_collision = self.concerns_collision(files);
        let is_its_collision = move |file: &Draft| {
            concerns_collision && file.room == room && file.stage_layout().is_collision()
        };
        (0..stage.len()).filter(move |&it| {
            is_stage || stage[it] == self.chunk.0 || is_its_collision(&files[stage[it]])
        })
    }

    fn moved_target(&self, stage: &[usize], to: Resolution) -> Option<usize> {
        let Resolution::Found(EntryId { file, chunk, index }) = to else { return None };
        ((stage[file], chunk) == self.chunk && *self.new_indexes.get(index)? != Some(index))
            .then_some(index)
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
