//! Turns an actor into another, carrying over the values that a step keeps.

use itertools::Itertools;

use super::{Key, Term, args::Args, draft::Handle, editor::Editor, error::Outcome, select::select};
use crate::{
    diagnostic::{Diagnostic, suggest},
    model::{
        layout::{Entry, EntryBuf, Referral},
        schema::Field,
    },
};

pub(super) fn run(editor: &mut Editor, args: &Args) -> Outcome<Vec<Handle>> {
    let (entries, actor) = (select(editor, args)?, args.required(Key::Actor)?);
    let (name, nothing) = (actor.text(Key::Actor)?, Term::fields::<&str>([]).at(&actor.span));
    let new = args.get(Key::New).unwrap_or(&nothing);
    for at in &entries {
        let old = editor.workspace.files.entry(at, &actor.span)?;
        let mut entry = old.to_buf();
        entry.as_mut().set_actor(name).map_err(|error| actor.refusal(error))?;
        if entry.as_entry().class().is_none() {
            let nearest = old.record().schema().nearest_actor(name);
            let help = nearest.map(|nearest| format!("did you mean \"{nearest}\"?"));
            return Err(actor.error(format!("the game has no actor {name:?}")).help(help).into());
        }
        let mut kept = args.get(Key::Keep).into_iter().flat_map(Term::one_or_many);
        kept.try_for_each(|name| carry(old, &mut entry, name))?;
        editor.flags.track_replacement(&editor.workspace.files, at);
        editor.assign(args, at, new, Some(entry.as_entry()))?;
        editor.set_room(args, at)?;
        editor.register(args, at)?;
    }
    Ok(entries)
}

/// Assigns `new`, and tells whether that makes the entry another actor.
///
/// The bits of one class mean something else to another, so an actor that changes class starts from
/// its defaults, as with `Replace`. A blank or unknown name has no class, and keeps the bits.
pub(super) fn assign_or_replace(
    editor: &mut Editor,
    args: &Args,
    at: &Handle,
    new: &Term,
) -> Outcome<bool> {
    let old = editor.workspace.files.entry(at, &new.span)?;
    let renamed = || {
        let field =
            old.record().actor_field().filter(|_| !args.exact && !args.id.patch.is_format_1())?;
        let (value, mut entry) = (new.member(field.name())?.value()?, old.to_buf());
        entry.as_mut().set_field(field, &value).ok()?;
        let (actor, class) = (entry.as_entry().actor()?, entry.as_entry().class()?);
        let changes_class = old.class().is_some_and(|old| old.name != class.name);
        (entry.as_entry() != old).then_some((&actor.name, changes_class))
    };
    let renamed = renamed();
    let Some((name, true)) = renamed else {
        return editor.assign(args, at, new, None).map(|()| renamed.is_some());
    };
    let mut entry = old.to_buf();
    entry.as_mut().set_actor(name).map_err(|error| new.refusal(error))?;
    let files = &editor.workspace.files;
    let actor = files.describe(at);
    let message =
        format!("{actor} becomes {name:?}, of another class, and starts from its defaults");
    editor.log.chose(files, at, ("name", name.clone().into()), message);
    editor.assign(args, at, new, Some(entry.as_entry())).map(|()| true)
}

/// Carries over the field with this name, or else every field that has this role.
fn carry(old: Entry, new: &mut EntryBuf, term: &Term) -> Result<(), Diagnostic> {
    let (name, schema) = (term.text(Key::Keep)?, old.record().schema());
    let give = |new: &mut EntryBuf, to: &Field, from: &'static Field| {
        new.as_mut().set_field(to, &old.value(from)).map(drop).map_err(|error| term.refusal(error))
    };
    let Some(role) = schema.role(name) else {
        let from = old.find(name).ok_or_else(|| {
            let roles = schema.roles().iter().map(|role| role.name.as_str());
            let help = suggest::hint(name, old.all_params().iter().map(Field::name).chain(roles));
            let message =
                format!("{} has no field `{name}`, and no role is called so", old.describe());
            term.error(message).help(help)
        })?;
        let to = new.as_entry().field(name).map_err(|error| term.refusal(error))?;
        return give(new, to, from);
    };
    let has_role = |referral: &Referral| referral.reference.role.name == role.name;
    let mut open: Vec<_> = new.as_entry().possible_references().filter(has_role).collect();
    let mut wanted: Vec<_> = old.references().filter(has_role).collect();
    wanted.dedup_by_key(|referral| referral.field.name());
    for from in wanted {
        let same_name = open.iter().find(|to| to.field.name() == from.field.name());
        let access = &from.reference.about.access;
        let only_alike =
            open.iter().filter(|to| to.reference.about.access == *access).exactly_one();
        let Some(to) = same_name.or(only_alike.ok()).map(|to| to.field) else {
            let (actor, field) = (new.as_entry().describe(), from.field.name());
            let help = format!("leave `{name}` out, and say `FIELD: Old(\"{field}\")` in `new`");
            let message = format!("{actor} has no one field that does what `{field}` does");
            return Err(term.error(message).help(help));
        };
        give(new, to, from.field)?;
        open.retain(|other| other.field.name() != to.name());
    }
    Ok(())
}
