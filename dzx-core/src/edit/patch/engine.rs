//! Runs the steps of patches in order: conditions, loops and labels.
//!
//! A step's settings are resolved into [`Args`], its action [selects](super::select) entries and
//! changes them through the [`Editor`], and when its patch ends the indexes are
//! [renumbered](super::renumber).

use super::{
    Action, Applied, Error, Key, Options, Patch, Step, Term, actions,
    args::Args,
    chunks,
    draft::Handle,
    editor::Editor,
    error::{Fault, Outcome, StepId, name_iteration},
    failures::Failures,
    flag_alloc::FlagAllocator,
    handle::EntryHandle,
    members, replace,
    scope::StepScope,
    select::select,
    surfaces,
    validate::Validator,
    workspace::Workspace,
};
use crate::diagnostic::{Cause, Diagnostic, Diagnostics, suggest};

/// Loops within loops stop after so many steps.
const MAX_STEPS: usize = 10_000_000;

/// What a step is run on, instead of what its settings select.
#[derive(Clone)]
pub(super) enum Target {
    Source,
    File(usize),
    Entry(Handle),
}

/// The label that a [`Target::Entry`] has.
pub(super) const TARGET: &str = "it";

pub(super) fn run<'s>(
    open: impl Fn() -> Result<Workspace<'s>, Error>,
    patches: &[Patch],
    options: &Options,
) -> Result<(Workspace<'s>, Applied), Error> {
    // Each retry reserves a flag that the last attempt allocated, so this ends.
    let mut flags = FlagAllocator::default();
    loop {
        let mut editor = Editor::new(open()?, flags);
        if let Some(applied) = attempt(&mut editor, patches, options, &[])? {
            return Ok((editor.workspace, applied));
        }
        flags = editor.flags;
    }
}

/// Runs the patches once. With `None` they have to run again on the files as they were, since they
/// wrote a flag that they had allocated. `targets` are those of the first steps of each.
pub(super) fn attempt(
    editor: &mut Editor,
    patches: &[Patch],
    options: &Options,
    targets: &[Target],
) -> Result<Option<Applied>, Error> {
    let declared = || patches.iter().flat_map(|patch| &patch.variables).map(|it| &it.0);
    let is_declared = |name: &str| declared().any(|known| known.eq_ignore_ascii_case(name));
    if let Some((name, _)) = options.variables.iter().find(|given| !is_declared(&given.0)) {
        let help = suggest::tail(&suggest::hint(name, declared()));
        return Err(Cause::refused(format!("no patch has a variable `{name}`{help}")).into());
    }

    editor.conflicts.is_stacked = patches.len() > 1;
    let (mut applied, mut mistakes) = (Applied::default(), Diagnostics::default());
    for (order, patch) in patches.iter().enumerate() {
        let (validated, failures) = Default::default();
        let mut engine = Engine { editor, patch, order, steps_run: 0, validated, failures };
        let outcome = engine.run(options, targets);
        let mut own = engine.failures.mistakes;
        let can_go_on = outcome.is_ok();
        match outcome {
            Ok(()) => {}
            Err(Fault::Here(last)) => own.extend(last),
            Err(Fault::Elsewhere(error)) if own.is_empty() && mistakes.is_empty() => {
                return Err(error);
            }
            // It comes up again once the steps before it are mended.
            Err(Fault::Elsewhere(_)) => {}
        }
        mistakes.append(patch.source.locate(own));
        if !can_go_on {
            break;
        }
        applied.warnings.append(patch.source.locate(std::mem::take(&mut editor.log.warnings)));
    }
    if !mistakes.is_empty() {
        return Err(mistakes.into());
    }
    applied.choices = std::mem::take(&mut editor.log.choices);
    applied.exclusive = editor.workspace.depends_on_others;
    Ok((!editor.flags.needs_retry(&mut editor.workspace.files)).then_some(applied))
}

/// The state of the patch that is running.
struct Engine<'e, 's> {
    editor: &'e mut Editor<'s>,
    patch: &'e Patch,
    order: usize,
    steps_run: usize,
    /// The start of each skipped step that has been validated, in order.
    validated: Vec<usize>,
    failures: Failures,
}

impl Engine<'_, '_> {
    fn run(&mut self, options: &Options, targets: &[Target]) -> Outcome {
        self.editor.workspace.files.set_format(self.patch.source.format);
        (self.editor.bindings, self.editor.shortlists) = Default::default();
        self.editor.workspace.files.written.clear();
        for (name, default) in &self.patch.variables {
            let given = options.variables.iter().rfind(|it| it.0.eq_ignore_ascii_case(name));
            let value = given.map_or_else(|| default.clone(), |given| given.1.clone().at(&(0..0)));
            self.editor.bindings.variables.set(name, value);
        }
        for what in self.patch.left_out() {
            let message = format!("this patch is incomplete: it does not carry {what}");
            self.editor.log.warn(Diagnostic::warning(0..0, message));
        }
        for (position, step) in self.patch.steps.iter().enumerate() {
            let (all, files) = (StepScope::default(), &self.editor.workspace.files);
            let scope = match targets.get(position) {
                None | Some(Target::Source) => all,
                Some(Target::File(file)) => all.of_file(files, *file),
                Some(Target::Entry(at)) => {
                    self.editor.bindings.labels.set(TARGET, at.clone());
                    all.of_file(files, at.file)
                }
            };
            self.step(step, &scope)?;
        }
        let Some(first) = self.patch.steps.first().map(|step| self.id(step)) else { return Ok(()) };
        let Editor { workspace, conflicts, autofill, renumberer, names, log, .. } =
            &mut *self.editor;
        names.check(&workspace.files)?;
        autofill.list_dependencies(&mut workspace.files, log, &first)?;
        renumberer.commit(workspace, conflicts)?;
        if let Some((file, stage)) = workspace.renamed_stage() {
            let message = format!("{file} is taken to be in {stage}, though its folder is not");
            log.warn(Diagnostic::warning(first.span, message));
        }
        Ok(())
    }

    fn id(&self, step: &Step) -> StepId {
        StepId { patch: self.patch.source.clone(), order: self.order, span: step.span.clone() }
    }

    fn resolve<'a>(&self, step: &'a Step, outer: &StepScope) -> Outcome<Args<'a>> {
        let is_argument = |key| !matches!(key, Key::When | Key::Unless | Key::Rows);
        let resolved =
            self.editor.bindings.resolve(&self.editor.workspace.files, step, is_argument)?;
        Ok(Args::new(step, self.id(step), outer, resolved)?)
    }

    fn steps(&mut self, steps: &[Step], outer: &StepScope) -> Outcome {
        steps.iter().try_for_each(|step| self.step(step, outer))
    }

    /// Runs a step, and notes its failure. Only a failure that ends the whole run is returned.
    fn step(&mut self, step: &Step, outer: &StepScope) -> Outcome {
        self.count(step)?;
        if self.failures.rules_out(step) {
            return Ok(());
        }
        let outcome = self.try_step(step, outer);
        self.note_failure(step, outcome)
    }

    fn note_failure(&mut self, step: &Step, outcome: Outcome) -> Outcome {
        // A patch for another game would fail in every step.
        let is_about_game =
            |it: &Diagnostic| self.patch.source.game.as_ref().is_some_and(|game| game.1 == it.span);
        match outcome {
            Err(Fault::Here(mistakes))
                if self.steps_run <= MAX_STEPS
                    && !self.failures.is_full()
                    && !mistakes.iter().any(is_about_game) =>
            {
                self.failures.add(step, mistakes);
                Ok(())
            }
            other => other,
        }
    }

    /// Runs one round of a loop in a scope of its own, and names the round in its mistakes.
    fn round(
        &mut self,
        step: &Step,
        name: impl Fn(&Self) -> String,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.count(step)?;
        let known = self.failures.mistakes.len();
        self.editor.bindings.enter_scope();
        let outcome = run(self);
        self.editor.bindings.leave_scope();
        let outcome = self.note_failure(step, outcome);
        if outcome.is_err() || self.failures.mistakes.len() > known {
            let name = name(self);
            name_iteration(&mut self.failures.mistakes[known..], &name);
            return outcome.map_err(|fault| fault.during(&name));
        }
        Ok(())
    }

    fn try_step(&mut self, step: &Step, outer: &StepScope) -> Outcome {
        let Editor { workspace, bindings, .. } = &*self.editor;
        if !bindings.enables(&workspace.files, step)? {
            return self.skip(step, outer);
        }
        // Before the scope is resolved, since a row may say where its steps go.
        if let Some(rows) = bindings.setting(&workspace.files, step, Key::Rows)? {
            return self.for_rows(step, outer, &rows);
        }
        let args = &self.resolve(step, outer)?;
        let editor = &mut *self.editor;
        let entries = match step.action {
            Action::In => return self.steps(&step.steps, &args.scope),
            Action::For => return self.for_files(args),
            Action::AddChunk => return chunks::add(editor, args),
            Action::RemoveChunk => return chunks::remove(editor, args),
            Action::AddMember => return members::add(editor, args),
            Action::RemoveMember => return members::remove(editor, args),
            Action::Remove => return actions::remove(editor, args),
            Action::Find | Action::Set if let Some(found) = surfaces::run(editor, args)? => found,
            Action::Find => select(editor, args)?,
            Action::Set => actions::set(editor, args)?,
            Action::Add => actions::add(editor, args)?,
            Action::Copy | Action::Move => actions::copy(editor, args)?,
            Action::Replace => replace::run(editor, args)?,
        };
        editor.renumberer.track_label_indexes(&editor.workspace.files, args, &entries);
        if let Some(all) = &mut editor.log.entries {
            all.extend(
                entries.iter().filter_map(|at| EntryHandle::of(&editor.workspace.files, at)),
            );
        }
        if let Some(label) = args.get(Key::Label) {
            let [only] = &entries[..] else {
                let message = format!("a label names one entry, not {}", entries.len());
                return Err(label.error(message).into());
            };
            editor.bindings.labels.set(label.text(Key::Label)?, only.clone());
        }
        Ok(())
    }

    fn count(&mut self, step: &Step) -> Outcome {
        self.steps_run += 1;
        if self.steps_run > MAX_STEPS {
            let message = format!("a patch runs at most {MAX_STEPS} steps");
            return Err(self.id(step).error(message).into());
        }
        Ok(())
    }

    /// Validates a step that does not run, once.
    fn skip(&mut self, step: &Step, outer: &StepScope) -> Outcome {
        let Err(at) = self.validated.binary_search(&step.span.start) else { return Ok(()) };
        self.validated.insert(at, step.span.start);
        let Editor { workspace, bindings, log, .. } = &mut *self.editor;
        Validator::new(workspace, log, &self.patch.source).skipped(step, outer, Some(bindings))
    }

    fn for_rows(&mut self, step: &Step, outer: &StepScope, rows: &Term) -> Outcome {
        let rows = rows.items().ok_or_else(|| rows.error("`rows` takes a list of structs"))?;
        if rows.is_empty() {
            return self.skip(step, outer);
        }
        for (number, row) in rows.iter().enumerate() {
            self.round(
                step,
                |_| format!("row {number}, {row}"),
                |engine| {
                    for (name, term) in row.named_values()? {
                        engine.editor.bindings.variables.set(&name, term);
                    }
                    let scope = engine.resolve(step, outer)?.scope;
                    engine.steps(&step.steps, &scope)
                },
            )?;
        }
        Ok(())
    }

    fn for_files(&mut self, args: &Args) -> Outcome {
        let scope = &args.scope;
        let files = scope.files(&mut self.editor.workspace, &args.id, false)?;
        if files.is_empty() {
            return self.skip(args.step, scope);
        }
        for file in files {
            let scope = scope.of_file(&self.editor.workspace.files, file);
            let name = |engine: &Self| engine.editor.workspace.files[file].name().to_owned();
            self.round(args.step, name, |engine| engine.steps(&args.step.steps, &scope))?;
        }
        Ok(())
    }
}
