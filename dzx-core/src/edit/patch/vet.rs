//! Holds a step that touches no entry to the game's schemas, so that a misspelling is not taken for
//! a condition that fails or for an entry that is absent.

use super::{
    Key, Step, Term,
    assign::flatten,
    engine::Engine,
    error::Outcome,
    place::{KEYS, Place},
};
use crate::{
    analysis::query::Query,
    diagnostic::{Diagnostic, suggest},
    model::{
        layout::EntryBuf,
        schema::{Field, GameSchema, Magic, Record},
    },
    syntax::tree::{Form, Member},
};

impl Term {
    /// Whether its value depends on nothing that a run supplies.
    fn is_plain(&self) -> bool {
        let supplied = ["Var", "Index", "Of", "Free", "Sum"];
        !self.any(&|term| supplied.iter().any(|form| term.arguments(form).is_some()))
    }
}

impl Engine<'_, '_> {
    fn schema(&self) -> Option<&'static GameSchema> {
        match (self.workspace.source, self.patch.game()) {
            (Some(source), Some(game)) => Some(source.options().schemas.game(game)),
            _ => Some(self.workspace.files.first()?.layout.schema()),
        }
    }

    /// Judges what a step that does not run spells out. `in_rows`: it has variables unknown here.
    pub(super) fn vet_skipped(&mut self, step: &Step, outer: &Place, in_rows: bool) -> Outcome {
        if !self.vetted.insert(step.span.start) {
            return Ok(());
        }
        let in_rows = in_rows || step.get(Key::Rows).is_some();
        if !in_rows {
            step.settings.iter().try_for_each(|setting| self.vet_variables(&setting.1))?;
        }
        let plain = |key| step.get(key).filter(|term| term.is_plain());
        let mut place = outer.clone();
        for key in KEYS {
            match plain(key) {
                Some(term) => place.set(key, term)?,
                None if key == Key::Chunk && step.get(key).is_some() => place.magics.clear(),
                None => {}
            }
        }
        for (key, term) in step.settings.iter().filter(|setting| setting.1.is_plain()) {
            match key {
                Key::Count => drop(self.count(step)?),
                Key::Repeat | Key::Nth | Key::Item | Key::Before => drop(self.number(step, *key)?),
                Key::Blank | Key::Renumber | Key::Exact => drop(self.switch(step, *key)?),
                Key::To => drop(Place::default().towards(term)?),
                _ => {}
            }
        }
        let query = plain(Key::Where).and_then(Term::as_str).filter(|text| !text.contains('$'));
        if let Some(text) = query {
            let query = Query::parse(text).map_err(|all| self.in_query(step, text, all))?;
            self.vet_query(step, &query)?;
        }
        self.vet_values(step, step.get(Key::Where), &place)?;
        step.steps.iter().try_for_each(|inner| self.vet_skipped(inner, &place, in_rows))
    }

    fn vet_variables(&mut self, term: &Term) -> Outcome {
        match &term.form {
            Form::Value(..) | Form::Error => Ok(()),
            Form::Struct(members) => members.iter().try_for_each(|it| self.vet_variables(&it.term)),
            Form::Tuple(items) | Form::List(items) => {
                items.iter().try_for_each(|item| self.vet_variables(item))
            }
            Form::Tagged(_, inner) => match term.arguments("Var") {
                Some([name]) => self.variable(name).map(drop),
                _ => self.vet_variables(inner),
            },
        }
    }

    pub(super) fn vet_query(&mut self, step: &Step, query: &Query) -> Outcome {
        let games = Vec::from_iter(self.schema());
        if games.is_empty() {
            return Ok(());
        }
        query.check(&games).map_err(|all| self.in_query(step, query.text(), all))?;
        let doubts = self.move_to_patch(step, query.text(), query.doubts(&games));
        doubts.into_iter().for_each(|doubt| self.warn(doubt));
        Ok(())
    }

    /// Judges the place of a step, its exact `wanted` values, and the fields that it would set.
    pub(super) fn vet_values(
        &mut self,
        step: &Step,
        wanted: Option<&Term>,
        place: &Place,
    ) -> Outcome {
        let Some(schema) = self.schema() else { return Ok(()) };
        self.vet_place(step, schema, place)?;
        let family = |magic: &Magic| {
            let known = schema.chunk(*magic, None).map(|it| it.0.base());
            known.unwrap_or(*magic)
        };
        let families: Vec<_> = place.magics.iter().map(family).collect();
        let chunks = schema.chunks().filter(|chunk| families.contains(&chunk.base()));
        let mut records: Vec<_> = chunks.flat_map(|chunk| chunk.records()).copied().collect();
        if records.is_empty() || [Key::List, Key::To].iter().any(|&key| step.get(key).is_some()) {
            records = schema.records().collect();
        }
        let given = [Key::Old, Key::New, Key::Entry].map(|key| step.get(key));
        for term in given.into_iter().chain([wanted]).flatten() {
            // The `old` of a whole chunk names no field.
            let members = term.members().filter(|_| term.member("digest").is_none());
            members.into_iter().try_for_each(|it| self.vet_members(schema, &records, it))?;
        }
        Ok(())
    }

    fn vet_place(&mut self, step: &Step, schema: &'static GameSchema, place: &Place) -> Outcome {
        let span = |key| step.get(key).map_or(&step.span, |term| &term.span).clone();
        let files = &self.workspace.files;
        let is_known = |magic: Magic| {
            let mut held = files.iter().flat_map(|file| file.layout.chunks());
            schema.magics().any(|it| it == magic) || held.any(|it| it.magic() == magic)
        };
        // Mods add chunks and stages of their own.
        let magic = place.magics.iter().find(|&&magic| !is_known(magic)).map(|magic| {
            Diagnostic::warning(span(Key::Chunk), format!("the retail game has no chunk {magic}"))
                .help(schema.magic_hint(&magic.to_string()))
        });
        let names = || schema.stages().iter().flat_map(|stage| [&*stage.name, &*stage.title]);
        let is_odd = |stage: &&String| {
            let mut known = names().chain(files.iter().filter_map(|it| it.stage.as_deref()));
            !stage.contains(['*', '?']) && !known.any(|it| it.eq_ignore_ascii_case(stage))
        };
        let stage = place.stages.iter().find(is_odd).and_then(|stage| {
            let help = format!("did you mean {:?}?", suggest::nearest(stage, names())?);
            let message = format!("the retail game has no stage {stage:?}");
            Some(Diagnostic::warning(span(Key::Stage), message).help(help))
        });
        magic.into_iter().chain(stage).for_each(|doubt| self.warn(doubt));
        Ok(())
    }

    fn vet_members(
        &mut self,
        schema: &'static GameSchema,
        records: &[&'static Record],
        members: &[Member],
    ) -> Outcome {
        let lists: Vec<_> = records.iter().flat_map(|record| record.lists()).collect();
        let list_of = |member: &Member| {
            let outer = member.name.split('.').next().unwrap_or_default();
            lists.iter().any(|list| list.name().eq_ignore_ascii_case(outer))
        };
        let is_place = |member: &Member| member.name.eq_ignore_ascii_case("index");
        let own: Vec<_> =
            members.iter().filter(|it| !list_of(it) && !is_place(it)).cloned().collect();
        let mut leaves = Vec::new();
        records.first().inspect(|record| flatten(record, "", &own, &mut leaves));

        let name = own.iter().find(|it| it.name.eq_ignore_ascii_case("name")).map(|it| &it.term);
        let class = name.and_then(|name| Some(schema.actor(name.as_str()?)?.0));
        let places_actors = records.iter().any(|record| record.places_actors());
        if let Some(name) = name.filter(|_| class.is_none() && places_actors)
            && let Some(nearest) = name.as_str().and_then(|name| schema.nearest_actor(name))
        {
            let message = format!("the retail game has no actor {name}");
            let help = format!("did you mean {nearest:?}?");
            self.warn(Diagnostic::warning(name.span.clone(), message).help(help));
        }
        // Classes are decoded one by one, so a search that ends early is cheap.
        let groups = || {
            let placing = records.iter().filter(|record| record.places_actors());
            let params = placing.flat_map(|&record| {
                let classes =
                    schema.classes().filter(|it| class.is_none_or(|own| own.name == it.name));
                classes.map(move |class| (record, record.params_of(&class.name), true))
            });
            records.iter().map(|&record| (record, record.fields(), false)).chain(params)
        };
        for (name, span, term) in
            leaves.iter().filter(|it| !it.0.eq_ignore_ascii_case("params.rest"))
        {
            let value = term.value();
            let mut verdicts = groups().filter_map(|(record, fields, are_params)| {
                let field = match are_params {
                    true => Field::find(fields, name.strip_prefix("params.").unwrap_or(name))?,
                    false => record.field(name)?,
                };
                let mut probe = EntryBuf::new(record);
                Some(value.iter().try_for_each(|it| probe.as_mut().set_field(field, it).map(drop)))
            });

            let Some(first) = verdicts.next() else {
                let names = groups().flat_map(|group| group.1).map(Field::name);
                let short = name.strip_prefix("params.").unwrap_or(name);
                let help = suggest::nearest(short, names).map(|it| format!("did you mean `{it}`?"));
                let message = format!("no entry that this step could take has a field `{name}`");
                return Err(Diagnostic::error(span.clone(), message).help(help).into());
            };
            if let Err(error) = first
                && !verdicts.any(|verdict| verdict.is_ok())
            {
                return Err(term.refusal(error).into());
            }
        }
        Ok(())
    }
}
