//! Chooses flags that nothing uses.

use std::{collections::HashMap, fmt, ops::Range, rc::Rc};

use super::{
    Error, Term,
    engine::Engine,
    error::Outcome,
    file::{File, Target},
};
use crate::{
    Game, Value,
    flags::{self, Gap, Rules, Scope, Survey},
    layout::{Entry, Referral},
    schema::{Field, Magic, Target as Aim},
    source::{Location, Selection},
    text::term::Form,
};

/// Something that dzx chose or added for a step. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The layout that holds the entry, unless it was given in memory.
    pub location: Option<Location>,
    /// The entry's chunk.
    pub chunk: Magic,
    /// The field that was given a value.
    pub field: String,
    /// The flag or the first of its run, the id, or the name.
    pub value: Value<'static>,
    /// All of it in words.
    pub message: String,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

/// What patches know about flags.
#[derive(Default)]
pub(super) struct Flags {
    rules: HashMap<Game, Rc<Rules>>,
    /// The flags chosen so far, which no field may use yet, by role.
    chosen: Vec<(&'static str, Scope, Range<i64>)>,
}

impl Flags {
    pub fn rules(&mut self, file: &File) -> Result<Rc<Rules>, Error> {
        if let Some(rules) = self.rules.get(&file.layout.game()) {
            return Ok(rules.clone());
        }
        let rules = Rc::new(Rules::load(file.layout.schema())?);
        self.rules.insert(file.layout.game(), rules.clone());
        Ok(rules)
    }
}

impl Engine<'_, '_> {
    /// `term`, with a flag for `field` of `entry` in the place of each `Free(..)`.
    pub(super) fn choose_flag(
        &mut self,
        target: &Target,
        entry: Entry,
        field: &'static Field,
        mut term: Term,
    ) -> Outcome<Term> {
        if let Some(arguments) = term.arguments("Free") {
            let wrong =
                || term.error("write Free(), Free(\"name\") or Free(\"name\", 3) for a run");
            let name = arguments.first().map(|name| name.as_str().ok_or_else(wrong)).transpose()?;
            let run = match arguments {
                [] | [_] => 1,
                [_, run] => run.as_int().filter(|run| (1..=256).contains(run)).ok_or_else(wrong)?,
                _ => return Err(wrong().into()),
            };
            let name = name.map(str::to_ascii_lowercase);
            let flag = match name.as_ref().and_then(|name| self.names.flags.get(name)) {
                Some(&flag) => flag,
                None => self.first_free(target, entry, field, run, &term)?,
            };
            self.names.flags.extend(name.map(|name| (name, flag)));
            return Ok(Term::from(flag).at(&term.span));
        }
        match &mut term.form {
            Form::Tagged(_, inner) => {
                **inner = self.choose_flag(target, entry, field, (**inner).clone())?
            }
            Form::Tuple(items) | Form::List(items) => {
                for item in items {
                    *item = self.choose_flag(target, entry, field, item.clone())?;
                }
            }
            Form::Struct(_) => return Err(term.error("a free flag cannot go here").into()),
            Form::Value(..) => {}
        }
        Ok(term)
    }

    fn first_free(
        &mut self,
        target: &Target,
        entry: Entry,
        field: &'static Field,
        least_run: i64,
        term: &Term,
    ) -> Outcome<i64> {
        let in_force = entry.possible_references().filter(|it| std::ptr::eq(it.field, field));
        let mut references = in_force.map(|it| it.reference).chain(field.refers());
        let reference = references
            .find(|reference| matches!(reference.role.target, Aim::Flag))
            .ok_or_else(|| term.error(format!("`{}` is not known to hold a flag", field.name())))?;
        let (role, offset) = (reference.role.name.as_str(), i64::from(reference.about.offset));
        let used = flags::run(entry, Referral { field, reference, number: i64::from(u16::MAX) });
        let run = least_run.max(used.end - used.start);

        // An actor of any stage may keep its flag in this save slot.
        self.workspace.read_around(&Selection::default())?;
        let missing_room = self.missing_room(target.file)?;
        let (files, own) = (&self.workspace.files, &self.workspace.files[target.file]);
        let rules = self.flags.rules(own)?;
        let ours = files.iter().filter(|file| file.layout.game() == own.layout.game());
        let survey = Survey::new(&rules, ours.map(|file| (&file.layout, file.place())));
        let home = survey.home(own.place()).of_reference(entry, reference);
        // Some actors take switch 0 for "none", and any blank byte could be it.
        let avoids_zero = rules.kind(role).is_ok_and(|kind| kind.fills_a_byte);
        let fits = |flag: i64| {
            !(avoids_zero && flag == 0)
                && field.bits.place(flag).is_some()
                && field.none() != Some(flag)
                && reference.about.below.is_none_or(|bound| flag < bound)
        };
        let found =
            survey.free(role, &home).into_iter().filter(|it| it.range.saved).find_map(|free| {
                let is_unchosen = |first: i64| {
                    self.flags.chosen.iter().all(|(other, scope, flags)| {
                        *other != role
                            || !scope.may_meet(&free.scope)
                            || flags.end <= first
                            || first + run <= flags.start
                    })
                };
                let mut firsts = free.flags.start..=free.flags.end - run;
                Some((
                    firsts.find(|&first| fits(first - offset) && is_unchosen(first))?,
                    free.scope,
                ))
            });
        let wanted =
            if run == 1 { format!("saved {role}") } else { format!("run of {run} of {role}") };
        let (first, scope) = found.ok_or_else(|| {
            let help = "`dzx flags` shows what uses each one".to_owned();
            term.error(format!("no {wanted} is known to be free for {}", own.name())).help(help)
        })?;

        let gaps = survey.gaps(&scope);
        let unseen = gaps.iter().find_map(|gap| match gap {
            Gap::MissingStage(stage) => Some(format!("{stage}, which has the same save slot,")),
            Gap::UnknownSlot(stage) if *stage == *home.stage => Some("its stage file".to_owned()),
            _ => None,
        });
        if let Some(unseen) = unseen.or(missing_room).filter(|_| !self.is_all_there()) {
            let message = format!("which {role} is free cannot be told: {unseen} was not given");
            let help = "give the whole game, or say --assume-complete".to_owned();
            return Err(term.error(message).help(help).into());
        }
        let spell = |flag: i64| field.spell(&flag.into());
        let last = if run > 1 { format!(" to {}", spell(first + run - 1)) } else { String::new() };
        let (name, owner) = (field.name(), self.describe(target));
        let mut message =
            format!("chose {role} {}{last} ({scope}) for `{name}` of {owner}", spell(first));
        let is_unread = |gap: &&Gap| !matches!(gap, Gap::MissingStage(_) | Gap::UnknownSlot(_));
        if gaps.iter().any(|gap| is_unread(&gap)) {
            message += "; `dzx flags --free` lists what might use it unseen";
        }
        self.flags.chosen.push((role, scope, first..first + run));
        self.report(target, name, Value::Int(first), message);
        Ok(first - offset)
    }
}
