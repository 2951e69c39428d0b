//! The steps that set, add, remove, copy and move entries.

use super::{
    Action, Key, Term,
    args::Args,
    draft::{ChunkAt, Handle},
    editor::Editor,
    error::{Fault, Outcome},
    keys, replace,
    scope::StepScope,
    select::select,
    validate::Validator,
    warnings,
};
use crate::{
    analysis::query::Item,
    diagnostic::{Diagnostic, Remedy},
    formats::text,
    model::{
        layout::{EntryBuf, Table},
        schema::{Framing, Record},
    },
    syntax::tree::Form,
};

pub(super) fn set(editor: &mut Editor, args: &Args) -> Outcome<Vec<Handle>> {
    let (entries, new) = (select(editor, args)?, args.required(Key::New)?);
    for at in &entries {
        if replace::assign_or_replace(editor, args, at, new)? {
            editor.set_room(args, at)?;
            editor.register(args, at)?;
        }
        let entry = editor.workspace.files.entry(at, &new.span)?;
        warnings::unknown_actor(&mut editor.log, entry, new);
        if entry.record().key().is_some_and(|key| new.member(key.name()).is_some()) {
            keys::require_unique(&editor.workspace.files, args, at)?;
        }
    }
    Ok(entries)
}

pub(super) fn add(editor: &mut Editor, args: &Args) -> Outcome<Vec<Handle>> {
    // A flag can be allocated only once the entry is in its file.
    let given = args.required(Key::Entry)?;
    let mut known = given.clone();
    let free = take_free(&mut known);
    let read = |record, owner: &[u8]| {
        known.read_as_text(|text| text::read_item(text, record, owner)).map_err(Fault::Here)
    };

    let mut added = Vec::new();
    let selectors = [Key::Where, Key::Nearest, Key::Nth, Key::Old];
    if let Some(list) = args.get(Key::List) {
        for owner in select(editor, args)? {
            added.push(add_item(editor, args, (owner, list), read)?);
        }
    } else if let Some(stray) = selectors.into_iter().find_map(|key| args.get(key)) {
        return Err(stray.error("`Add` selects entries only to add to a `list` of theirs").into());
    } else {
        for file in destination_files(editor, args)? {
            let chunk = destination_chunk(editor, args, file, &args.scope)?;
            let table = editor.workspace.files[file].layout.chunks[chunk.1].table_mut();
            let new = read(table.map_err(|error| args.error(error))?.record(), b"")?;
            added.push(editor.insert(args, chunk, new.as_entry())?);
        }
    }
    for at in &added {
        keys::require_unique(&editor.workspace.files, args, at)?;
        editor.flags.track(&editor.workspace.files, args, at, &known);
        editor.set_room(args, at)?;
        if let Some(free) = &free {
            editor.assign(args, at, free, None)?;
        }
        let entry = editor.workspace.files.entry(at, &given.span)?.to_buf();
        editor.claim_references(args, at, (None, entry.as_entry()))?;
        warnings::unknown_actor(&mut editor.log, entry.as_entry(), given);
        warnings::default_flag(&mut editor.log, args, entry.as_entry(), given)?;
        editor.register(args, at)?;

        let (files, index) = (&editor.workspace.files, args.before.unwrap_or(at.index));
        warnings::misplaced(&mut editor.log, files, at, (given, index));
        // A command has no labels, so it says by which index others can point at its new entry.
        if let Some((chunk, _)) = files.lookup(at).filter(|_| at.within.is_empty())
            && args.id.patch.is_command()
            && chunk.is_indexed()
        {
            let message =
                format!("the new entry is {} {index} in {}", chunk.name(), files[at.file].name());
            editor.log.chose(files, at, ("index", (index as i64).into()), message);
        }
    }
    Ok(added)
}

/// Moves the fields that hold `Free(..)` out of a struct and into a new one, if there are any.
fn take_free(values: &mut Term) -> Option<Term> {
    if let Form::Tagged(..) = values.form {
        values.form = Form::Struct(values.members()?.to_vec());
    }
    let Form::Struct(members) = &mut values.form else { return None };
    let mut taken = Vec::new();
    members.retain_mut(|member| {
        if !member.term.calls(&["Free"]) {
            return true;
        }
        let (mut free, is_struct) = (member.clone(), matches!(member.term.form, Form::Struct(_)));
        if is_struct && let Some(inner) = take_free(&mut member.term) {
            free.term = inner;
        }
        taken.push(free);
        is_struct
    });
    (!taken.is_empty()).then(|| Term { form: Form::Struct(taken), span: values.span.clone() })
}

/// The files that a step adds to: one, unless its `count` says otherwise.
pub(super) fn destination_files(editor: &mut Editor, args: &Args) -> Outcome<Vec<usize>> {
    let files = args.scope.files(&mut editor.workspace, &args.id, args.allows_none())?;
    if !args.allows(files.len()) {
        let error = args.error(format!("this would add to {} layouts", files.len()));
        let help = "name one with `stage`, `room` or `member`, or say `count: All`";
        return Err(args.advise(error, help, Remedy::Select).into());
    } else if files.is_empty() {
        Validator::new(&editor.workspace, &mut editor.log, &args.id.patch).unmatched(args, None)?;
    }
    Ok(files)
}

/// The one chunk that `scope` names in a file, which is added if need be.
fn destination_chunk(
    editor: &mut Editor,
    args: &Args,
    id: usize,
    scope: &StepScope,
) -> Outcome<ChunkAt> {
    let (&[magic], None | Some(&[_])) = (&scope.magics[..], scope.layers.as_deref()) else {
        return Err(args.error("a new entry needs one `chunk`, and at most one `layer`").into());
    };
    let file = &mut editor.workspace.files[id];
    let about = file.layout.schema().about();
    let layer = match scope.layers.as_deref() {
        Some(layers) => layers[0],
        None if editor.autofill.needs_layer(file, magic)? => about.lasting_layer,
        None => None,
    };
    if let Some(number) = layer.filter(|_| about.framing == Framing::Scene && !args.exact)
        && file.layout.chunks().iter().all(|chunk| chunk.layer() != layer)
    {
        let message =
            format!("layer {number} has no header, and a new one would hold nothing else");
        let help = "write the layer's chunks into the file's text first".to_owned();
        return Err(args.error(message).help(help).into());
    }
    let blamed = args.span(if args.get(Key::To).is_some() { Key::To } else { Key::Chunk });
    let wrong = |message: String| Diagnostic::error(blamed.clone(), message);
    let first = file.chunk_or_add(&String::from_utf8_lossy(&magic.0), layer);
    let first = first.map_err(|error| wrong(error.to_string()))?;
    let key = |at: usize| (file.layout.chunks[at].magic, file.layout.chunks[at].slot);
    let mut repeats = (first..file.edits.len()).filter(|&at| key(at) == key(first));
    let chunk = repeats.nth(args.repeat.filter(|_| args.step.action == Action::Add).unwrap_or(0));
    Ok((id, chunk.ok_or_else(|| wrong(format!("{} has fewer {magic} chunks", file.name())))?))
}

fn add_item(
    editor: &mut Editor,
    args: &Args,
    (mut owner, name): (Handle, &Term),
    read: impl Fn(&'static Record, &[u8]) -> Outcome<EntryBuf>,
) -> Outcome<Handle> {
    let (entry, list) = (editor.workspace.files.entry(&owner, &name.span)?, name.text(Key::List)?);
    let items = entry.list(list).map_err(|error| name.refusal(error))?;
    let (lists, index) = (entry.record().lists(), keys::position(args, items)?);
    let mut item = read(items.record(), entry.record().key().map_or(&[], |key| entry.text(key)))?;
    if !args.exact {
        keys::label_apart(&mut item.as_mut(), items.entries());
    }
    let insert = |items: &mut Table| items.insert(index, item.as_entry()).map(drop);
    editor.edit_list(args, (&owner, list), args.get(Key::Before).unwrap_or(name), insert)?;
    if let Some(list) = lists.iter().find(|list| name.is_word(list.name())) {
        editor.shift_items(&owner, Item { list, index }, true);
        owner.within.push(Item { list, index });
    }
    Ok(owner)
}

pub(super) fn remove(editor: &mut Editor, args: &Args) -> Outcome {
    // From the back, since the items of a list close up at once.
    for mut at in select(editor, args)?.into_iter().rev() {
        let (files, span) = (&editor.workspace.files, &args.id.span);
        if args.blank {
            let name = files.entry(&at, span)?.record().actor_field();
            let name = name.filter(|name| !name.is_whole_number()).ok_or_else(|| {
                args.error(format!("{} has no actor's name to empty", files.describe(&at)))
            })?;
            editor.assign(args, &at, &Term::fields([(name.name(), "".into())]).at(span), None)?;
        } else if let Some(item) = at.within.pop() {
            editor.names.note_removal(&editor.workspace.files, args, (&at, item));
            let remove = |items: &mut Table| items.remove(item.index).map(drop);
            editor.edit_list(args, (&at, item.list.name()), &Term::word("").at(span), remove)?;
            editor.shift_items(&at, item, false);
        } else {
            editor.remove(args, &at)?;
        }
    }
    Ok(())
}

/// Copies or moves.
pub(super) fn copy(editor: &mut Editor, args: &Args) -> Outcome<Vec<Handle>> {
    let (to, is_move, mut made) = (args.get(Key::To), args.step.action == Action::Move, Vec::new());
    for from in select(editor, args)? {
        let files = &editor.workspace.files;
        let Some((chunk, entry)) = files.lookup(&from).filter(|_| from.within.is_empty()) else {
            return Err(args.error("the item of a list cannot be copied or moved").into());
        };
        let original = entry.to_buf();
        let scope = StepScope::default().of_file(files, from.file);
        let mut scope = to.into_iter().try_fold(scope, |scope, to| scope.towards(to))?;
        let magic_tells_layer = entry.record().schema().about().framing == Framing::Dzx;
        if scope.layers.is_none() && (scope.magics.is_empty() || !magic_tells_layer) {
            scope.layers = Some(vec![chunk.layer()]);
        }
        if scope.magics.is_empty() {
            scope.magics.push(chunk.base());
        }
        let files = scope.files(&mut editor.workspace, &args.id, false)?;
        if files.len() != 1 && (is_move || scope.rooms.len() < 2) {
            return Err(args.error(format!("`to` names {} layouts, not one", files.len())).into());
        }
        for file in files {
            let chunk = match editor.workspace.files[file].chunk_index(from.chunk_id) {
                Some(own) if to.is_none() => (file, own),
                _ => destination_chunk(editor, args, file, &scope)?,
            };
            made.push(copy_into(editor, args, (&from, &original), chunk)?);
        }
    }
    Ok(made)
}

fn copy_into(
    editor: &mut Editor,
    args: &Args,
    (from, original): (&Handle, &EntryBuf),
    chunk: ChunkAt,
) -> Outcome<Handle> {
    let (new, is_move) = (args.get(Key::New), args.step.action == Action::Move);
    let is_same_file = chunk.0 == from.file;
    let stays = is_move
        && is_same_file
        && editor.workspace.files[chunk.0].edits[chunk.1].id == from.chunk_id;
    let at = if stays {
        editor.reposition(args, from)?;
        from.clone()
    } else {
        if is_move {
            editor.remove(args, from)?;
        }
        editor.insert(args, chunk, original.as_entry())?
    };
    editor.flags.track_copy(&editor.workspace.files, from, &at);
    if !is_same_file {
        editor.set_room(args, &at)?;
    }
    let is_renamed =
        new.map_or(Ok(false), |new| replace::assign_or_replace(editor, args, &at, new))?;
    let files = &mut editor.workspace.files;
    if !is_same_file {
        let source = (from.file, original.as_entry());
        warnings::foreign_index(&mut editor.log, files, args, source, &at)?;
    }
    if is_move && (!stays || args.before.is_some()) {
        files.record_move(from, &at);
    }
    if is_renamed {
        editor.set_room(args, &at)?;
    }
    keys::require_unique(&editor.workspace.files, args, &at)?;
    editor.register(args, &at)?;
    Ok(at)
}
