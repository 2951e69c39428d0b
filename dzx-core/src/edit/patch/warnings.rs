//! Checks of an edit that can be made, but may do more or less than was meant.

use super::{
    Term,
    args::Args,
    assign::gives,
    draft::{Drafts, Handle},
    log::Log,
};
use crate::{
    diagnostic::{Diagnostic, Severity},
    model::{
        layout::{Body, Chunk, Entry, Referral},
        schema::{Access, Field, List, Reach, Target},
    },
};

/// Refuses an edit that would give a wrong game, unless its step says `exact`. Format 1 only warns.
fn refuse(log: &mut Log, args: &Args, error: Diagnostic) -> Result<(), Diagnostic> {
    if args.id.patch.is_format_1() {
        log.warn(Diagnostic { severity: Severity::Warning, ..error });
    } else if !args.exact {
        return Err(error);
    }
    Ok(())
}

/// A name that the retail game lacks may be a mod's own. A blank one is how tools remove an actor.
pub(super) fn unknown_actor(log: &mut Log, entry: Entry, values: &Term) {
    if let Some(term) = values.member("name").filter(|_| !log.is_full())
        && let Some(name) = term.as_str().filter(|name| !name.is_empty())
        && entry.record().actor_field().is_some()
        && entry.actor().is_none()
    {
        log.warn(entry.record().schema().unknown_actor(&name.into(), term.span.clone()));
    }
}

/// A new entry uses a flag only because its field cannot be left empty.
pub(super) fn default_flag(
    log: &mut Log,
    args: &Args,
    entry: Entry,
    given: &Term,
) -> Result<(), Diagnostic> {
    // Of parameters that overlap, a dump gives only one, and with it the bits of the others.
    let is_hidden = |field: &Field| {
        let is_it = |other: &Field| std::ptr::eq(other, field);
        entry.all_params().iter().any(is_it) && !entry.params().any(is_it)
    };
    let left_out = entry.references().filter(|it| {
        matches!(it.reference.role.target, Target::Flag)
            && !is_hidden(it.field)
            && !gives(Some(given), entry, it.field)
    });
    let only_reads = |it: &Referral| it.reference.about.access == [Access::Reads];
    let Some(it) = left_out.min_by_key(only_reads) else { return Ok(()) };
    let (field, role) = (it.field.name(), &it.reference.role.name);
    let number = it.field.spell(&it.number.into());
    let message = format!("`{field}` is left out, so this uses {role} {number}, as others may");
    let help = format!("say `{field}: Free()` for a flag of its own, or give a number");
    if only_reads(&it) {
        log.warn(Diagnostic::warning(given.span.clone(), message).help(help));
        return Ok(());
    }
    refuse(log, args, given.error(message).help(help))
}

/// A new entry, which gets `index`, is not where its text or its chunk suggests.
pub(super) fn misplaced(
    log: &mut Log,
    files: &Drafts,
    at: &Handle,
    (entry, index): (&Term, usize),
) {
    let Some((chunk, _)) = files.lookup(at).filter(|_| at.within.is_empty()) else { return };
    if let Some(given) = entry.member("index").filter(|given| given.as_index() != Some(index)) {
        let message = format!("its index will be {index}, not {given}");
        let help = "to insert it, say before which index it goes".to_owned();
        log.warn(Diagnostic::warning(given.span.clone(), message).help(help));
    }
    let is_pool = |list: &&List| list.pool == Some(chunk.magic());
    let mut chunks = files[at.file].layout.chunks().iter();
    let list_in = |it: &Chunk| Some(it.table()?.record().lists().iter().find(is_pool)?.name());
    if let Some((owner, list)) = chunks.find_map(|it| Some((it, list_in(it)?))) {
        let message = format!("this belongs to no entry of {}", owner.name());
        let help = format!("add it to the `{list}` of one instead");
        log.warn(Diagnostic::warning(entry.span.clone(), message).help(help));
    }
}

/// Other chunks have the same body, and so change too.
pub(super) fn shared_body(log: &mut Log, files: &Drafts, args: &Args, at: &Handle) {
    let Some((chunk, _)) = files.lookup(at).filter(|it| it.0.notes.label.is_some()) else { return };
    let shares = |other: &&Chunk| match &other.body {
        Body::Shared { label, .. } => chunk.notes.label.as_ref() == Some(label),
        _ => false,
    };
    let file = &files[at.file];
    let others: Vec<_> = file.layout.chunks().iter().filter(shares).map(Chunk::name).collect();
    if !others.is_empty() {
        let (own, others) = (chunk.name(), others.join(", "));
        let message = format!("this also changes {others}: {own} of {} is shared", file.name());
        log.warn(Diagnostic::warning(args.id.span.clone(), message));
    }
}

/// An index that came with `original` from the file `from` now counts in another table.
pub(super) fn foreign_index(
    log: &mut Log,
    files: &Drafts,
    args: &Args,
    (from, original): (usize, Entry),
    at: &Handle,
) -> Result<(), Diagnostic> {
    let entry = files.entry(at, &args.id.span)?;
    let is_same_stage = files[from].stage == files[at.file].stage;
    let is_foreign = |it: &Referral| match it.reference.role.target {
        Target::Index { file, .. } => file == Reach::Own || !is_same_stage,
        _ => false,
    };
    let stale = original.references().filter(is_foreign).find(|it| {
        entry.references().any(|now| std::ptr::eq(now.field, it.field) && now.number == it.number)
            && !gives(args.values(), entry, it.field)
    });
    let Some(field) = stale.map(|it| it.field.name()) else { return Ok(()) };
    let message = format!("`{field}` of {} now counts in another table", files.describe(at));
    let help = format!("clear `{field}` first, or give it its value there in `new`");
    refuse(log, args, args.error(message).help(help))
}
