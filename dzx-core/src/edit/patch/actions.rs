//! The steps that set, add, remove, copy and move entries.

use super::{
    Action, Key, Step, Term,
    assign::{Assignment, read_entry},
    engine::Engine,
    error::{Fault, Outcome},
    file::Target,
    place::Place,
    select::Count,
    sheet::Shift,
};
use crate::{
    analysis::query::Item,
    diagnostic::Diagnostic,
    formats::layout::binary,
    model::{
        layout::{
            Entry, EntryBuf, EntryMut, Table, {self},
        },
        schema::{Framing, Record},
    },
    syntax::tree::{Form, Member},
};

impl Step {
    pub(super) fn error(&self, message: impl ToString) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message.to_string())
    }
}

/// Takes out of an entry the fields that wait for a free flag, and gives them.
fn take_free(members: &mut Vec<Member>) -> Vec<Member> {
    let mut taken = Vec::new();
    members.retain_mut(|member| {
        if !member.term.any(&|term| term.arguments("Free").is_some()) {
            return true;
        }
        let mut free = member.clone();
        let Form::Struct(inner) = &mut member.term.form else {
            taken.push(free);
            return false;
        };
        free.term.form = Form::Struct(take_free(inner));
        taken.push(free);
        true
    });
    taken
}

impl Engine<'_, '_> {
    /// A setting without which the step could not have been read.
    pub(super) fn needed(&mut self, step: &Step, key: Key) -> Outcome<Term> {
        let missing = || step.error(format!("`{}` needs `{}`", step.action.name(), key.name()));
        Ok(self.setting(step, key)?.ok_or_else(missing)?.into_owned())
    }

    /// Gives an entry the values of a struct. With `start`, it becomes that entry first.
    pub(super) fn assign(
        &mut self,
        step: &Step,
        target: &Target,
        new: &Term,
        start: Option<Entry>,
    ) -> Outcome {
        let before = self.entry(target, new)?.to_buf();
        let (mut after, mut assignment) = (
            start.map_or_else(|| before.clone(), Entry::to_buf),
            Assignment::new(before.as_entry()),
        );
        assignment.apply(&mut after.as_mut(), new.struct_members(Key::New)?)?;
        for (field, term) in std::mem::take(&mut assignment.pending) {
            // The survey of flags has to see the fields that are already set.
            self.store(target, after.as_entry());
            let term = self.choose_flag(target, after.as_entry(), field, term)?;
            assignment.field(&mut after.as_mut(), field, &term)?;
        }
        self.note_heirs(target, new);
        self.store(target, before.as_entry());
        self.change(step, target, after.as_entry(), &assignment.touched)
    }

    /// Stores an entry, of which the step has a claim on the bits in `touched` and those that differ.
    pub(super) fn change(
        &mut self,
        step: &Step,
        target: &Target,
        new: Entry,
        touched: &[u8],
    ) -> Outcome {
        self.claim(step, target, Some(new), touched)?;
        self.doubt_sharing(step, target);
        self.store(target, new);
        Ok(())
    }

    fn store(&mut self, target: &Target, new: Entry) {
        let file = &mut self.workspace.files[target.file];
        if file.get(target).is_some_and(|(_, now)| now != new) {
            file.edit(target, |entry| {
                entry.bytes.copy_from_slice(new.bytes);
                entry.lists.clone_from_slice(new.lists);
            });
        }
    }

    pub(super) fn set(&mut self, step: &Step, place: &Place) -> Outcome<Vec<Target>> {
        let (targets, new) = (self.select(step, place)?, self.needed(step, Key::New)?);
        for target in &targets {
            self.assign(step, target, &new, None)?;
            self.doubt_actor(target, new.member("name"));
        }
        Ok(targets)
    }

    pub(super) fn add(&mut self, step: &Step, place: &Place) -> Outcome<Vec<Target>> {
        let mut entry = self.needed(step, Key::Entry)?;
        let mut members = entry.members().map(<[_]>::to_vec);
        let free = members.as_mut().map(take_free).unwrap_or_default();
        let free = Term { form: Form::Struct(free), span: entry.span.clone() };
        entry.form = members.map_or(entry.form, Form::Struct);
        let read = |record: &'static Record| read_entry(&entry, record).map_err(Fault::Here);

        let mut added = Vec::new();
        if let Some(list) = self.setting(step, Key::List)? {
            for owner in self.select(step, place)? {
                added.push(self.add_item(step, owner, &list, read)?);
            }
        } else if let Some(stray) =
            [Key::Where, Key::Nearest, Key::Nth, Key::Old].into_iter().find_map(|key| step.get(key))
        {
            return Err(stray
                .error("`Add` selects entries only to add to a `list` of theirs")
                .into());
        } else {
            for file in self.counted_files(step, place)? {
                let chunk = self.destination(step, file, place)?;
                let record = self.workspace.files[file].layout.chunks[chunk].table_mut();
                let new = read(record.map_err(|error| step.error(error))?.record())?;
                added.push(self.push(step, (file, chunk), new.as_entry())?);
            }
        }
        for target in &added {
            self.note_heirs(target, &entry);
            self.give_room(step, target, &[&entry, &free])?;
            if free.members().is_some_and(|members| !members.is_empty()) {
                self.assign(step, target, &free, None)?;
            }
            let settled = self.entry(target, &entry)?.to_buf();
            self.claim_flags(step, target, None, settled.as_entry())?;
            self.refuse_displaced_references(step, target, None, settled.as_entry())?;
            self.doubt_actor(target, entry.member("name"));
            self.doubt_flags(target, &[&entry, &free]);
            self.equip(step, target, Some(&entry))?;
            let index = self.number(step, Key::Before)?.unwrap_or(target.index);
            self.doubt_place(target, &entry, index);
            self.report_index(target, index);
        }
        Ok(added)
    }

    /// The files of a place, of which a step that adds to each expects one unless it says otherwise.
    pub(super) fn counted_files(&mut self, step: &Step, place: &Place) -> Outcome<Vec<usize>> {
        let count = self.count(step)?.unwrap_or(Count::Exactly(1));
        let files = self.files(step, place, count == Count::Any)?;
        if count.allows(files.len()) {
            if files.is_empty() {
                self.vet_values(step, None, place)?;
            }
            return Ok(files);
        }
        let cure = self.words(
            "name one with `stage`, `room` or `member`, or say `count: All`",
            "pick one with --stage, --room or --member, or say --all",
        );
        Err(step
            .error(format!("this would add to {} layouts", files.len()))
            .help(cure.to_owned())
            .into())
    }

    /// The place of the one chunk that `place` names in a file, which is added if need be.
    fn destination(&mut self, step: &Step, file: usize, place: &Place) -> Outcome<usize> {
        let (&[magic], None | Some(&[_])) = (&place.magics[..], place.layers.as_deref()) else {
            return Err(step
                .error("a new entry needs one `chunk`, and at most one `layer`")
                .into());
        };
        let is_implied = place.layers.is_none() && self.needs_layer(file, magic)?;
        let layout = &self.workspace.files[file].layout;
        let layer = if is_implied { layout.schema().about().lasting_layer } else { place.layer() };
        let lacks_header = layout.schema().about().framing == Framing::Scene
            && layout.chunks().iter().all(|chunk| chunk.layer() != layer);
        if let Some(layer) = layer.filter(|_| lacks_header)
            && self.switch(step, Key::Exact)? != Some(true)
        {
            let message =
                format!("layer {layer} has no header, and a new one would hold nothing else");
            let help = "write the layer's chunks into the file's text first".to_owned();
            return Err(step.error(message).help(help).into());
        }
        let repeat = self.number(step, Key::Repeat)?.filter(|_| step.action == Action::Add);
        let blamed = step.get(Key::To).or(step.get(Key::Chunk)).map_or(&step.span, |it| &it.span);
        let wrong = |message: String| Diagnostic::error(blamed.clone(), message);
        let file = &mut self.workspace.files[file];
        let first = file.chunk_or_add(&String::from_utf8_lossy(&magic.0), layer);
        let first = first.map_err(|error| wrong(error.to_string()))?;
        let key = |at: usize| (file.layout.chunks[at].magic, file.layout.chunks[at].slot);
        let mut repeats = (first..file.sheets.len()).filter(|&at| key(at) == key(first));
        let chunk = repeats.nth(repeat.unwrap_or(0));
        Ok(chunk.ok_or_else(|| wrong(format!("{} has fewer {magic} chunks", file.name())))?)
    }

    /// Adds an entry to a chunk.
    pub(super) fn push(
        &mut self,
        step: &Step,
        (id, chunk): (usize, usize),
        entry: Entry,
    ) -> Outcome<Target> {
        let file = &mut self.workspace.files[id];
        let table = file.layout.chunks[chunk].table_mut().map_err(|error| step.error(error))?;
        if table.bytes.len() >= binary::MAX_SIZE {
            return Err(step.error(binary::WriteError::TooLarge).into());
        }
        table.push(entry).map_err(|error| step.error(error))?;
        let (index, sheet) = (table.len() - 1, &mut file.sheets[chunk]);
        sheet.push(entry.bytes());
        file.is_touched = true;
        let target = Target { file: id, sheet: sheet.id, index, within: Vec::new() };
        if let Some((claims, key)) = self.claims.as_mut().zip(file.key(&target)) {
            claims.added.insert(key, (self.earlier.len(), step.span.clone()));
        }
        self.put_before(step, &target)?;
        self.doubt_sharing(step, &target);

        Ok(target)
    }

    fn put_before(&mut self, step: &Step, target: &Target) -> Outcome {
        let Some(before) = self.number(step, Key::Before)? else { return Ok(()) };
        self.refuse_displaced(&step.span, &Target { index: before, ..target.clone() })?;
        let chunk = self.note_shift(step, target.file, target.sheet)?;
        let sheet = &mut self.workspace.files[target.file].sheets[chunk];
        if before > sheet.serials.len() || before > target.index && step.action != Action::Move {
            let blamed = step.get(Key::Before).map_or(&step.span, |term| &term.span);
            let message = format!("there is no index {before} to go before");
            return Err(Diagnostic::error(blamed.clone(), message).into());
        }
        sheet.inserted.push((target.index, before));
        Ok(())
    }

    /// Notes that entries of a chunk will change places, and gives the chunk's.
    pub(super) fn note_shift(&mut self, step: &Step, file: usize, sheet: usize) -> Outcome<usize> {
        let renumbers = self.switch(step, Key::Renumber)?.unwrap_or(true);
        let file = &mut self.workspace.files[file];
        let chunk = file.chunk_place(sheet).ok_or_else(|| step.error("its chunk is gone"))?;
        let first = Shift { span: step.span.clone(), renumbers };
        if file.sheets[chunk].shift.get_or_insert(first).renumbers != renumbers
            && file.layout.chunks[chunk].schema().is_some_and(|it| it.about.indexed)
        {
            let message = "an earlier step on this chunk says otherwise about `renumber`";
            return Err(step.error(message).into());
        }
        file.is_touched = true;
        Ok(chunk)
    }

    fn add_item(
        &mut self,
        step: &Step,
        mut owner: Target,
        name: &Term,
        read: impl Fn(&'static Record) -> Outcome<EntryBuf>,
    ) -> Outcome<Target> {
        let before = self.number(step, Key::Before)?;
        let entry = self.entry(&owner, name)?;
        let items = entry.list(name.text(Key::List)?).map_err(|error| name.refusal(error))?;
        let (lists, index) = (entry.record().lists(), before.unwrap_or(items.len()));
        let item = read(items.record())?;
        let insert = |items: &mut Table| items.insert(index, item.as_entry()).map(drop);
        let blamed = step.get(Key::Before).unwrap_or(name);
        self.change_list(step, &owner, name.text(Key::List)?, blamed, insert)?;
        if let Some(list) = lists.iter().find(|list| name.is_word(list.name())) {
            self.names.shift_items(&owner, Item { list, index }, true);
            owner.within.push(Item { list, index });
        }
        Ok(owner)
    }

    /// Edits a list where it is, since a copy for each item would make long lists slow.
    fn change_list(
        &mut self,
        step: &Step,
        owner: &Target,
        list: &str,
        blamed: &Term,
        edit: impl Fn(&mut Table) -> Result<(), layout::Error>,
    ) -> Outcome {
        let edit = |mut entry: EntryMut| {
            entry.list_mut(list).and_then(&edit).map_err(|error| blamed.refusal(error))
        };
        if self.claims.is_some() {
            let mut changed = self.entry(owner, blamed)?.to_buf();
            edit(changed.as_mut())?;
            self.claim(step, owner, Some(changed.as_entry()), &[])?;
        }
        self.doubt_sharing(step, owner);
        Ok(self.workspace.files[owner.file].edit(owner, edit).unwrap_or(Ok(()))?)
    }

    pub(super) fn remove(&mut self, step: &Step, place: &Place) -> Outcome {
        let (targets, blank) = (self.select(step, place)?, self.switch(step, Key::Blank)?);
        let blamed = Term::word("").at(&step.span);
        // From the back, since the items of a list close up at once.
        for mut target in targets.into_iter().rev() {
            if blank == Some(true) {
                let name = self.entry(&target, &blamed)?.record().actor_field();
                let name = name.filter(|name| !name.is_whole_number()).ok_or_else(|| {
                    step.error(format!("{} has no actor's name to empty", self.describe(&target)))
                })?;
                let new = Term::fields([(name.name(), "".into())]).at(&step.span);
                self.assign(step, &target, &new, None)?;
            } else if let Some(Item { list, index }) = target.within.pop() {
                let remove = |items: &mut Table| items.remove(index).map(drop);
                self.change_list(step, &target, list.name(), &blamed, remove)?;
                self.names.shift_items(&target, Item { list, index }, false);
            } else {
                self.take_out(step, &target)?;
            }
        }
        Ok(())
    }

    pub(super) fn take_out(&mut self, step: &Step, target: &Target) -> Outcome {
        self.claim(step, target, None, &[])?;
        self.doubt_sharing(step, target);
        let chunk = self.note_shift(step, target.file, target.sheet)?;
        let file = &mut self.workspace.files[target.file];
        let entry = file.layout.chunks[chunk].table().and_then(|it| it.entry(target.index).ok());
        file.sheets[chunk].update(target.index, entry.map(Entry::bytes), None);
        file.sheets[chunk].removed.insert(target.index, step.span.clone());
        Ok(())
    }

    /// Copies or moves.
    pub(super) fn copy(&mut self, step: &Step, place: &Place) -> Outcome<Vec<Target>> {
        let sources = self.select(step, place)?;
        let (to, new) = (self.setting(step, Key::To)?, self.setting(step, Key::New)?);
        let (is_move, mut made) = (step.action == Action::Move, Vec::new());
        for source in sources {
            let found = self.workspace.files[source.file].get(&source);
            let Some((chunk, entry)) = found.filter(|_| source.within.is_empty()) else {
                return Err(step.error("the item of a list cannot be copied or moved").into());
            };
            let original = entry.to_buf();
            let mut goal = Place::default().of_file(self, source.file);
            goal = to.iter().try_fold(goal, |goal, to| goal.towards(to))?;
            let names_layer =
                self.workspace.files[source.file].layout.schema().about().framing == Framing::Dzx;
            if goal.layers.is_none() && (goal.magics.is_empty() || !names_layer) {
                goal.layers = Some(vec![chunk.layer()]);
            }
            if goal.magics.is_empty() {
                goal.magics.push(chunk.base());
            }
            let files = self.files(step, &goal, false)?;
            if files.len() != 1 && (is_move || !goal.names_rooms()) {
                return Err(step
                    .error(format!("`to` names {} layouts, not one", files.len()))
                    .into());
            }
            for file in files {
                let chunk = match self.workspace.files[file].chunk_place(source.sheet) {
                    Some(own) if to.is_none() => own,
                    _ => self.destination(step, file, &goal)?,
                };
                let is_home = (file, self.workspace.files[file].sheets[chunk].id)
                    == (source.file, source.sheet);
                let target = if is_move && is_home {
                    self.put_before(step, &source)?;
                    source.clone()
                } else {
                    if is_move {
                        self.take_out(step, &source)?;
                    }
                    self.push(step, (file, chunk), original.as_entry())?
                };
                self.pass_on(&source, &target);
                if file != source.file {
                    self.give_room(step, &target, &Vec::from_iter(new.as_deref()))?;
                }
                if let Some(new) = &new {
                    self.assign(step, &target, new, None)?;
                }
                if file != source.file {
                    self.doubt_references(step, &target, original.as_entry());
                }
                if is_move && (!is_home || step.get(Key::Before).is_some()) {
                    let first = self.workspace.files[source.file].first_spot(&source);
                    self.workspace.files[file].note_move(first, &target);
                }
                self.equip(step, &target, new.as_deref())?;
                made.push(target);
            }
        }
        Ok(made)
    }
}
