//! Turns an actor into another, carrying over the values that a step keeps.

use super::{
    Key, Term, args::Args, carry::Carrier, draft::Handle, editor::Editor, error::Outcome,
    select::select,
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
        let (files, mut carrier) = (&editor.workspace.files, Carrier::new(old, entry, args));
        for term in args.get(Key::Keep).into_iter().flat_map(Term::one_or_many) {
            carrier
                .carry(term, Key::Keep)?
                .into_iter()
                .next()
                .map_or(Ok(()), |lost| Err(lost.1))?;
        }
        for term in args.get(Key::TryKeep).into_iter().flat_map(Term::one_or_many) {
            for (field, _) in carrier.carry(term, Key::TryKeep)? {
                let (value, owner) = (old.value(field).into_owned(), files.describe(at));
                let (lost, spelt) = (field.name(), field.spell(&value));
                let message =
                    format!("dropped `{lost}` {spelt} of {owner}: {name:?} has no place for it");
                editor.log.dropped(files, at, (lost, value), message);
            }
        }
        let (entry, carried) = carrier.finish();
        editor.flags.track_replacement(&editor.workspace.files, at);
        editor.assign(args, at, new, Some(entry.as_entry()))?;
        carried.map_or(Ok(()), |it| editor.assign(args, at, &it.at(&actor.span), None))?;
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
