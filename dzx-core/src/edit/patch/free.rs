//! Chooses flags that nothing uses.

use std::{collections::HashMap, fmt, rc::Rc};

use super::{
    Error, Term,
    engine::Engine,
    error::Outcome,
    file::{File, Target},
    foresight::{Heirs, Run},
};
use crate::{
    Game, Value,
    analysis::{
        flags::{
            Gap, NoneFree, Rules, Survey, {self},
        },
        query::Place,
        references,
    },
    model::{
        layout::{Entry, Referral},
        schema::{Field, Magic, Target as Aim},
    },
    project::source::{Document, Location, Pairing, Selection, Source, Update},
    syntax::tree::Form,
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
    pub rules: HashMap<Game, Rc<Rules>>,
    /// The flags chosen so far, which no field may use yet.
    pub chosen: Vec<Run>,
    pub heirs: Heirs,
    /// The flags that an earlier run saw written out.
    reserved: Vec<Run>,
    /// [`Options::baseline`](super::Options::baseline), once it is needed.
    baseline: Option<Baseline>,
    surveyed: flags::Earlier,
}

struct Baseline {
    documents: Vec<Document>,
    is_whole_game: bool,
}

impl Flags {
    /// Forgets its choices, and keeps later ones off `written`.
    pub fn start_again(&mut self, written: Vec<Run>) {
        self.reserved.extend(written);
        self.chosen.clear();
        self.heirs.clear();
    }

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
            let flag = match name.and_then(|name| self.names.flags.get(name)) {
                Some(&flag) => flag,
                None => self.first_free(target, entry, field, run, &term)?,
            };
            name.inspect(|name| self.names.flags.set(name, flag));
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
            Form::Value(..) | Form::Error => {}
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
        *self.update = Update::Alone;
        let is_read = self.workspace.source.and_then(Source::underlay).is_some();
        if let Some(source) = &self.options.baseline
            && !is_read
            && self.flags.baseline.is_none()
        {
            let whole = source.clone().narrow(&Selection::default());
            let (documents, is_whole_game) = (whole.documents()?, whole.is_whole_game());
            self.flags.baseline = Some(Baseline { documents, is_whole_game });
        }
        let (files, own) = (&self.workspace.files, &self.workspace.files[target.file]);
        let rules = self.flags.rules(own)?;
        let over = Pairing::new(files.iter().filter_map(File::location));
        let under = self.flags.baseline.iter().flat_map(|it| &it.documents);
        let under = under.filter(|it| over.find(&it.location).is_none());
        let layouts = under
            .map(|it| (&it.layout, Place::of(&it.layout, &it.location)))
            .chain(files.iter().map(|file| (&file.layout, file.place())));
        let layouts = layouts.filter(|it| it.0.game() == own.layout.game());
        let mut survey = Survey::again(&rules, layouts, &mut self.flags.surveyed);
        if self.is_all_there() || self.flags.baseline.as_ref().is_some_and(|it| it.is_whole_game) {
            survey = survey.assume_complete();
        }
        let home = survey.home(own.place()).of_reference(entry, reference);
        let found = survey.first_free(role, &home, run, |first, scope| {
            let mut taken = self.flags.chosen.iter().chain(&self.flags.reserved);
            references::can_hold(field, reference, first - offset)
                && !taken.any(|it| it.meets(role, scope, first..first + run))
        });
        let (first, scope) = found.map_err(|why| {
            let wanted =
                if run == 1 { format!("saved {role}") } else { format!("run of {run} of {role}") };
            let (message, help) = match why {
                NoneFree::AllTaken => (
                    format!("no {wanted} is known to be free for {}", own.name()),
                    "`dzx flags` shows what uses each one, and with --free any that are free but not saved",
                ),
                why => (
                    format!("which {role} is free cannot be told: {why}"),
                    "give the whole game, as the source or with --baseline GAME; or say --assume-complete",
                ),
            };
            term.error(message).help(help.to_owned())
        })?;

        let spell = |flag: i64| field.spell(&flag.into());
        let last = if run > 1 { format!(" to {}", spell(first + run - 1)) } else { String::new() };
        let (name, owner) = (field.name(), self.describe(target));
        let mut message =
            format!("chose {role} {}{last} ({scope}) for `{name}` of {owner}", spell(first));
        let is_unread = |gap: &Gap| {
            matches!(gap, Gap::UnreadChunk(_) | Gap::UnknownActor(_) | Gap::UnknownFields(_))
        };
        if survey.gaps([&scope]).iter().any(is_unread) {
            message += "; `dzx flags --free` lists what might use it unseen";
        }
        self.flags.chosen.push(Run { role, scope, flags: first..first + run });
        self.report(target, name, Value::Int(first), message);
        Ok(first - offset)
    }
}
