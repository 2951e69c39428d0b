//! Validates a step that touches no entry against the game's schemas, so that a misspelling is not
//! taken for a condition that fails or for an entry that is absent.

use std::sync::Arc;

use super::{
    Key, Patch, Step, Term,
    args::{Args, Resolved},
    assign::flatten,
    bindings::Bindings,
    draft::Drafts,
    error::{Fault, Outcome, PatchSource, StepId},
    log::Log,
    predicate::{Predicate, check_query, into_patch, parse_query},
    scope::StepScope,
    workspace::Workspace,
};
use crate::{
    Schemas,
    analysis::query::Query,
    diagnostic::{Diagnostic, suggest},
    model::{
        layout::EntryBuf,
        schema::{Field, GameSchema, Magic, Record},
    },
    syntax::tree::NamedTerm,
};

/// Whether one of `records` has properties, and some action is known to have this one.
fn is_property(schema: &GameSchema, records: &[&Record], name: &str) -> bool {
    let whole = name.split('.').next().unwrap_or_default();
    let known = schema.performers().flat_map(|it| {
        it.about.actions.iter().flat_map(|it| &it.properties).chain(&it.about.properties)
    });
    records.iter().flat_map(|record| record.lists()).any(|list| list.is_properties())
        && known.into_iter().any(|it| it.name.eq_ignore_ascii_case(whole))
}

pub(super) struct Validator<'a> {
    files: &'a Drafts,
    log: &'a mut Log,
    patch: &'a Arc<PatchSource>,
    schema: Option<&'static GameSchema>,
}

/// Validates every step of a patch without running any.
pub(super) fn patch(patch: &Patch, schemas: Schemas) -> Vec<Diagnostic> {
    let (files, mut log, mut bindings) = (Drafts::default(), Log::default(), Bindings::default());
    patch
        .variables
        .iter()
        .for_each(|(name, default)| bindings.variables.set(name, default.clone()));
    let schema = patch.game().map(|game| schemas.game(game).in_format(patch.source.format));
    let mut validator = Validator { files: &files, log: &mut log, patch: &patch.source, schema };
    let results =
        patch.steps.iter().map(|it| validator.skipped(it, &StepScope::default(), Some(&bindings)));
    let mistakes =
        results.flat_map(|it| if let Err(Fault::Here(all)) = it { all } else { Vec::new() });
    let mistakes = Vec::from_iter(mistakes);
    [mistakes, log.warnings].concat()
}

impl<'a> Validator<'a> {
    pub fn new(workspace: &'a Workspace, log: &'a mut Log, patch: &'a Arc<PatchSource>) -> Self {
        let schema = workspace.schema(patch.game.as_ref().map(|it| it.0));
        let schema = schema.map(|it| it.in_format(patch.format));
        Self { files: &workspace.files, log, patch, schema }
    }

    /// A step that ran and found nothing.
    pub fn unmatched(&mut self, args: &Args, predicate: Option<&Predicate>) -> Outcome {
        if let Some(Predicate::Query(query)) = predicate {
            self.query(args.step, query)?;
        }
        self.values(args.step, args.get(Key::Where), &args.scope)
    }

    /// A step that does not run, as far as it is spelt out. Inside a loop over rows, the variables
    /// are not known.
    pub fn skipped(
        &mut self,
        step: &Step,
        outer: &StepScope,
        bindings: Option<&Bindings>,
    ) -> Outcome {
        let bindings = bindings.filter(|_| step.get(Key::Rows).is_none());
        let unknown = |term: &Term| match term.arguments("Var") {
            Some([name]) => bindings?.variable(name).err(),
            _ => None,
        };
        let mut terms =
            step.settings.iter().filter_map(|it| it.1.find(&|it| unknown(it).is_some()));
        terms.next().and_then(unknown).map_or(Ok(()), Err)?;

        let mut literal = Step::new(step.action);
        literal.span = step.span.clone();
        let settings =
            step.settings.iter().filter(|it| !it.1.calls(&["Var", "Index", "Of", "Free", "Sum"]));
        literal.settings.extend(settings.cloned());
        let id = StepId { patch: self.patch.clone(), order: 0, span: 0..0 };
        let mut scope = Args::new(&literal, id, outer, Resolved::default())?.scope;
        if step.get(Key::Chunk).is_some() && literal.get(Key::Chunk).is_none() {
            scope.magics.clear();
        }
        literal.get(Key::To).map(|to| StepScope::default().towards(to)).transpose()?;
        if let Some(text) =
            literal.get(Key::Where).and_then(Term::as_str).filter(|it| !it.contains('$'))
        {
            self.query(step, &parse_query(&self.patch.text, step, text)?)?;
        }
        self.values(step, step.get(Key::Where), &scope)?;
        step.steps.iter().try_for_each(|inner| self.skipped(inner, &scope, bindings))
    }

    fn query(&mut self, step: &Step, query: &Query) -> Outcome {
        let Some(schema) = self.schema else { return Ok(()) };
        check_query(&self.patch.text, step, query, [schema])?;
        let warnings = into_patch(&self.patch.text, step, query.text(), query.warnings(&[schema]));
        warnings.into_iter().for_each(|warning| self.log.warn(warning));
        Ok(())
    }

    /// Checks the scope of a step, the exact values that it wants, and the fields that it would set.
    fn values(&mut self, step: &Step, wanted: Option<&Term>, scope: &StepScope) -> Outcome {
        let Some(schema) = self.schema else { return Ok(()) };
        self.scope(step, schema, scope);
        let family = |&magic: &Magic| schema.chunk(magic, None).map_or(magic, |it| it.0.base());
        let families: Vec<_> = scope.magics.iter().map(family).collect();
        let chunks = schema.chunks().filter(|chunk| families.contains(&chunk.base()));
        let mut records: Vec<_> = chunks.flat_map(|chunk| chunk.records()).copied().collect();
        // A query can pick the items of an entry that has a key.
        if records.iter().all(|record| record.key().is_some())
            || [Key::List, Key::To].iter().any(|&key| step.get(key).is_some())
        {
            records = schema.records().collect();
        }
        let given = [Key::Old, Key::New, Key::Entry].map(|key| step.get(key));
        for term in given.into_iter().chain([wanted]).flatten() {
            // The `old` of a whole chunk names no field.
            let members = term.members().filter(|_| term.member("digest").is_none());
            members.into_iter().try_for_each(|it| self.members(schema, &records, it))?;
        }
        Ok(())
    }

    fn scope(&mut self, step: &Step, schema: &'static GameSchema, scope: &StepScope) {
        let span = |key| step.span_of(key).clone();
        let files = self.files;
        let is_known = |magic: Magic| {
            let mut held = files.iter().flat_map(|file| file.layout.chunks());
            schema.magics().any(|it| it == magic) || held.any(|it| it.magic() == magic)
        };
        // Mods add chunks and stages of their own.
        let magic = scope.magics.iter().find(|&&magic| !is_known(magic)).map(|magic| {
            Diagnostic::warning(span(Key::Chunk), format!("the retail game has no chunk {magic}"))
                .help(schema.magic_hint(&magic.to_string()))
        });
        let names = || schema.stages().iter().flat_map(|stage| [&*stage.name, &*stage.title]);
        let is_odd = |stage: &&String| {
            let mut known = names().chain(files.iter().filter_map(|it| it.stage.as_deref()));
            !stage.contains(['*', '?']) && !known.any(|it| it.eq_ignore_ascii_case(stage))
        };
        let stage = scope.stages.iter().find(is_odd).and_then(|stage| {
            let help = format!("did you mean {:?}?", suggest::nearest(stage, names())?);
            let message = format!("the retail game has no stage {stage:?}");
            Some(Diagnostic::warning(span(Key::Stage), message).help(help))
        });
        magic.into_iter().chain(stage).for_each(|warning| self.log.warn(warning));
    }

    fn members(
        &mut self,
        schema: &'static GameSchema,
        records: &[&'static Record],
        members: &[NamedTerm],
    ) -> Outcome {
        let lists: Vec<_> = records.iter().flat_map(|record| record.lists()).collect();
        let list_of = |member: &NamedTerm| {
            let outer = member.name.split('.').next().unwrap_or_default();
            lists.iter().any(|list| list.name().eq_ignore_ascii_case(outer))
        };
        let is_index = |member: &NamedTerm| member.name.eq_ignore_ascii_case("index");
        let own: Vec<_> =
            members.iter().filter(|it| !list_of(it) && !is_index(it)).cloned().collect();
        let leaves = records.first().map(|record| flatten(record, &own)).unwrap_or_default();

        let name = own.iter().find(|it| it.name.eq_ignore_ascii_case("name")).map(|it| &it.term);
        let class = name.and_then(|name| Some(schema.actor(name.as_str()?)?.0));
        let places_actors = records.iter().any(|record| record.places_actors());
        if let Some(name) = name.filter(|_| class.is_none() && places_actors)
            && let Some(nearest) = name.as_str().and_then(|name| schema.nearest_actor(name))
        {
            let message = format!("the retail game has no actor {name}");
            let help = format!("did you mean {nearest:?}?");
            self.log.warn(Diagnostic::warning(name.span.clone(), message).help(help));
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
            let mut results = groups().filter_map(|(record, fields, are_params)| {
                let field = match are_params {
                    true => Field::find(fields, name.strip_prefix("params.").unwrap_or(name))?,
                    false => record.field(name)?,
                };
                let mut probe = EntryBuf::new(record);
                Some(value.iter().try_for_each(|it| probe.as_mut().set_field(field, it).map(drop)))
            });

            let Some(first) = results.next() else {
                if is_property(schema, records, name) {
                    continue;
                }
                let names = groups().flat_map(|group| group.1).map(Field::name);
                let short = name.strip_prefix("params.").unwrap_or(name);
                let help = suggest::nearest(short, names).map(|it| format!("did you mean `{it}`?"));
                let message = format!("no entry that this step could take has a field `{name}`");
                return Err(Diagnostic::error(span.clone(), message).help(help).into());
            };
            if let Err(error) = first
                && !results.any(|result| result.is_ok())
            {
                return Err(term.refusal(error).into());
            }
        }
        Ok(())
    }
}
