//! The four edits that every step is made of: assign, insert, remove and edit a list.
//!
//! Each is checked for conflicts with earlier patches before it reaches its draft.

use super::{
    Action, Key, Term,
    args::Args,
    assign::Assignment,
    autofill::Autofill,
    bindings::Bindings,
    conflicts::Conflicts,
    draft::{ChunkAt, Handle},
    error::Outcome,
    flag_alloc::{FlagAllocator, FlagField},
    keys::{self, NameTracker},
    log::Log,
    renumber::Renumberer,
    shortlist::Shortlists,
    warnings,
    workspace::Workspace,
};
use crate::{
    analysis::query::Item,
    diagnostic::Diagnostic,
    formats::binary,
    model::layout::{self, Entry, EntryMut, Table},
};

/// The state of a run of patches, in parts that each have one job.
pub(super) struct Editor<'s> {
    pub workspace: Workspace<'s>,
    pub bindings: Bindings,
    pub conflicts: Conflicts,
    pub flags: FlagAllocator,
    pub autofill: Autofill,
    pub renumberer: Renumberer,
    pub names: NameTracker,
    pub shortlists: Shortlists,
    pub log: Log,
}

impl<'s> Editor<'s> {
    pub fn new(workspace: Workspace<'s>, flags: FlagAllocator) -> Self {
        let (bindings, conflicts, autofill, renumberer, names, shortlists, log) =
            Default::default();
        Self { workspace, bindings, conflicts, flags, autofill, renumberer, names, shortlists, log }
    }

    /// Forgets the patches that have run, but not their edits or the flags that they allocated.
    pub fn reset(&mut self) {
        (self.conflicts, self.renumberer, self.names, self.log) = Default::default();
        self.autofill.reset();
    }

    /// Gives an entry the values of the struct `new`. With `start`, it becomes that entry first.
    pub fn assign(
        &mut self,
        args: &Args,
        at: &Handle,
        new: &Term,
        start: Option<Entry>,
    ) -> Outcome {
        let before = self.workspace.files.entry(at, &new.span)?.to_buf();
        let mut after = start.unwrap_or(before.as_entry()).to_buf();
        let mut assignment = Assignment::new(before.as_entry());
        assignment.apply(&mut after.as_mut(), new.struct_members(Key::New)?)?;
        for (field, mut term) in std::mem::take(&mut assignment.pending) {
            // The allocator has to see the fields that are already set.
            self.workspace.files.store(at, after.as_entry());
            self.allocate_flags((at, after.as_entry(), field), &mut term)?;
            assignment.field(&mut after.as_mut(), field, &term)?;
            self.workspace.files.store(at, before.as_entry());
        }
        if !args.exact && after.as_entry().key() != before.as_entry().key() {
            keys::label_apart(
                &mut after.as_mut(),
                keys::siblings(&self.workspace.files, at).into_iter(),
            );
        }
        let old_names = keys::names_if_renamed(&self.workspace.files, at, after.as_entry());
        self.flags.track(&self.workspace.files, args, at, new);
        self.claim(args, at, Some(after.as_entry()), &assignment.touched)?;
        self.workspace.files.store(at, after.as_entry());
        if let Some(old_names) = old_names {
            keys::follow_rename(&mut self.workspace.files, at, &old_names);
        }
        for (way, list) in assignment.replaced {
            let owner = Handle { within: [&at.within[..], &way].concat(), ..*at };
            self.workspace.files.renew_items(&owner, list);
        }
        Ok(())
    }

    /// Keeps labels and handles on their items, once `owner` has gained or lost `item`.
    pub fn shift_items(&mut self, owner: &Handle, item: Item, is_added: bool) {
        self.bindings.shift_items(owner, item, is_added);
        self.workspace.files.shift_item(owner, item, is_added);
    }

    /// Puts a flag in the place of each `Free(..)` in `term`.
    fn allocate_flags(&mut self, target: FlagField, term: &mut Term) -> Outcome {
        let Some(arguments) = term.arguments("Free") else {
            return term.each_child(|child| self.allocate_flags(target, child));
        };
        let wrong = || term.error("write Free(), Free(\"name\") or Free(\"name\", 3) for a run");
        let name = arguments.first().map(|name| name.as_str().ok_or_else(wrong)).transpose()?;
        let len = match arguments {
            [] | [_] => 1,
            [_, len] => len.as_int().filter(|len| (1..=256).contains(len)).ok_or_else(wrong)?,
            _ => return Err(wrong().into()),
        };
        let value = match name.and_then(|name| self.bindings.flags.get(name)) {
            Some(&value) => value,
            None => self.flags.allocate(&mut self.workspace, &mut self.log, target, (term, len))?,
        };
        name.inspect(|name| self.bindings.flags.set(name, value));
        *term = Term::from(value).at(&term.span);
        Ok(())
    }

    /// Adds an entry to a chunk: last, or where the step's `before` says.
    pub fn insert(&mut self, args: &Args, chunk: ChunkAt, entry: Entry) -> Outcome<Handle> {
        let files = &mut self.workspace.files;
        let table = files.chunk(chunk).table();
        if table.is_some_and(|table| table.bytes.len() >= binary::MAX_SIZE) {
            return Err(args.error(binary::Error::TooLarge).into());
        }
        let at = files.append(chunk, entry).map_err(|error| args.error(error))?;
        if self.conflicts.is_stacked {
            self.conflicts.positions.added.extend(files.key(&at).map(|key| (key, args.id.clone())));
        }
        warnings::shared_body(&mut self.log, files, args, &at);
        self.names.note_edit(files, args, &at);
        self.reposition(args, &at)?;
        Ok(at)
    }

    /// Moves an entry to where the step's `before` says, once the patch ends.
    pub fn reposition(&mut self, args: &Args, at: &Handle) -> Outcome {
        let Some(before) = args.before else { return Ok(()) };
        let files = &mut self.workspace.files;
        let next = Handle { index: before, ..at.owner() };
        self.conflicts.positions.check_index(files, (args, &args.id.span), &next)?;
        let chunk = self.renumberer.schedule(files, args, at)?;
        let edits = &mut files[at.file].edits[chunk];
        if before > edits.serials.len() || before > at.index && args.step.action != Action::Move {
            let message = format!("there is no index {before} to go before");
            return Err(Diagnostic::error(args.span(Key::Before).clone(), message).into());
        }
        edits.inserted.push((at.index, before));
        Ok(())
    }

    /// Marks an entry as removed. It keeps its index until the patch ends.
    pub fn remove(&mut self, args: &Args, at: &Handle) -> Outcome {
        self.claim(args, at, None, &[])?;
        self.discard(args, at)
    }

    /// The same for an entry that nothing is lost with, so that no earlier patch can object.
    pub fn discard(&mut self, args: &Args, at: &Handle) -> Outcome {
        let chunk = self.renumberer.schedule(&mut self.workspace.files, args, at)?;
        let file = &mut self.workspace.files[at.file];
        let entry = file.layout.chunks[chunk].table().and_then(|it| it.entry(at.index).ok());
        file.edits[chunk].reindex(at.index, entry.map(Entry::bytes), None);
        file.edits[chunk].removed.insert(at.index, args.id.span.clone());
        Ok(())
    }

    /// Edits a list in place, since a copy for each item would make long lists slow.
    pub fn edit_list(
        &mut self,
        args: &Args,
        (owner, list): (&Handle, &str),
        blamed: &Term,
        edit: impl Fn(&mut Table) -> Result<(), layout::Error>,
    ) -> Outcome {
        let lists = self.workspace.files.entry(owner, &blamed.span)?.record().lists();
        if lists.iter().any(|it| it.is_properties() && it.name().eq_ignore_ascii_case(list)) {
            let help =
                "set one on its action, as in `Timer: 30`; `Timer: None` removes it".to_owned();
            return Err(blamed
                .error("properties are not added or removed as items")
                .help(help)
                .into());
        }
        let edit = |mut entry: EntryMut| {
            entry.list_mut(list).and_then(&edit).map_err(|error| blamed.refusal(error))
        };
        // Only a search for conflicts needs the result in advance.
        let mut changed = None;
        if self.conflicts.is_stacked {
            let entry = self.workspace.files.entry(owner, &blamed.span)?;
            edit(changed.insert(entry.to_buf()).as_mut())?;
        }
        self.claim(args, owner, changed.as_ref().map(|it| it.as_entry()), &[])?;
        Ok(self.workspace.files.edit(owner, edit).unwrap_or(Ok(()))?)
    }

    /// See [`Autofill::set_room`].
    pub fn set_room(&mut self, args: &Args, at: &Handle) -> Outcome {
        self.autofill.set_room(&mut self.workspace.files, &mut self.log, args, at)
    }

    /// See [`Autofill::register`].
    pub fn register(&mut self, args: &Args, at: &Handle) -> Outcome {
        self.autofill.register(&mut self.workspace.files, &mut self.log, args, at)
    }

    /// Checks for conflicts before an entry becomes `new`, or with `None` is removed.
    fn claim(&mut self, args: &Args, at: &Handle, new: Option<Entry>, touched: &[u8]) -> Outcome {
        let files = &self.workspace.files;
        warnings::shared_body(&mut self.log, files, args, at);
        self.names.note_edit(files, args, at);
        if !self.conflicts.is_stacked {
            return Ok(());
        }
        self.conflicts.fields.claim(files, args, at, new, touched)?;
        let old = files.entry(at, &args.id.span)?.to_buf();
        new.map_or(Ok(()), |new| self.claim_references(args, at, (Some(old.as_entry()), new)))
    }

    /// Checks the flags and indexes that an entry gains against those of earlier patches.
    pub fn claim_references(
        &mut self,
        args: &Args,
        at: &Handle,
        change: (Option<Entry>, Entry),
    ) -> Outcome {
        let Self { workspace, conflicts, flags, .. } = self;
        if conflicts.is_stacked {
            conflicts.flags.claim(workspace, flags, (&args.id, at.file), change)?;
            conflicts.positions.check_references(workspace, (args, at), change)?;
        }
        Ok(())
    }
}
