//! Turns an actor into another, carrying over the values that a step keeps.

use super::{Key, Step, Term, engine::Engine, error::Outcome, file::Target, place::Place};
use crate::{
    diagnostic::{Diagnostic, suggest},
    model::{
        layout::{Entry, EntryBuf, Referral},
        schema::Field,
    },
};

impl Engine<'_, '_> {
    pub(super) fn replace(&mut self, step: &Step, place: &Place) -> Outcome<Vec<Target>> {
        let (targets, actor) = (self.select(step, place)?, self.needed(step, Key::Actor)?);
        let (keep, new) = (self.setting(step, Key::Keep)?, self.setting(step, Key::New)?);
        let kept = keep.as_deref().map(|it| it.items().unwrap_or(std::slice::from_ref(it)));
        let name = actor.text(Key::Actor)?;
        let new =
            new.map_or_else(|| Term::fields::<&str>([]).at(&actor.span), |new| new.into_owned());
        for target in &targets {
            let old = self.entry(target, &actor)?.to_buf();
            let mut entry = old.clone();
            entry.as_mut().set_actor(name).map_err(|error| actor.refusal(error))?;
            if entry.as_entry().class().is_none() {
                let nearest = old.as_entry().record().schema().nearest_actor(name);
                let help = nearest.map(|nearest| format!("did you mean \"{nearest}\"?"));
                return Err(actor
                    .error(format!("the game has no actor {name:?}"))
                    .help(help)
                    .into());
            }
            for name in kept.unwrap_or_default() {
                carry(old.as_entry(), &mut entry, name)?;
            }
            self.spread(target);
            self.assign(step, target, &new, Some(entry.as_entry()))?;
            self.give_room(step, target, &[&new])?;
            self.equip(step, target, None)?;
        }
        Ok(targets)
    }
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
            term.error(format!(
                "{} has no field `{name}`, and no role is called so",
                old.describe()
            ))
            .help(suggest::hint(name, old.all_params().iter().map(Field::name).chain(roles)))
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
        let mut alike = open.iter().filter(|to| to.reference.about.access == *access);
        let only_alike = alike.next().filter(|_| alike.next().is_none());
        let Some(to) = same_name.or(only_alike).map(|to| to.field) else {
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
