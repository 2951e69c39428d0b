//! Runs the steps of patches in order.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use super::{
    Action, Applied, Error, Key, Options, Patch, Step, Term,
    adding::Placed,
    claims::Claims,
    error::{Fault, Outcome},
    file::Target,
    free::{Choice, Flags},
    model::read_variables,
    names::Names,
    place::Place,
    renumber::IndexUse,
    workspace::Workspace,
};
use crate::{
    diagnostic::{Diagnostic, suggest},
    project::source::Update,
};

/// Loops within loops stop after so many steps.
const MAX_STEPS: usize = 10_000_000;
/// A patch gives at most so many warnings.
const MAX_WARNINGS: usize = 20;

/// One patch at work.
pub(super) struct Engine<'a, 's> {
    pub workspace: &'a mut Workspace<'s>,
    pub options: &'a Options,
    pub patch: &'a Patch,
    /// The patches before it.
    pub earlier: &'a [Cow<'a, Patch>],
    /// What patches have changed, if there are several.
    pub claims: Option<&'a mut Claims>,
    pub flags: &'a mut Flags,
    pub choices: &'a mut Vec<Choice>,
    pub update: &'a mut Update,
    pub names: Names,
    pub indexes_used: Vec<IndexUse>,
    /// Where the current step takes a value from a named flag or from another entry.
    pub handed_on: Vec<Range<usize>>,
    /// Where the steps start that have been judged without running.
    pub vetted: HashSet<usize>,
    pub placed: Placed,
    warnings: Vec<Diagnostic>,
    steps_run: usize,
}

pub(super) fn run<'s>(
    open: impl Fn() -> Result<Workspace<'s>, Error>,
    patches: &[Patch],
    options: &Options,
) -> Result<(Workspace<'s>, Applied), Error> {
    // Messages point into a text, so a patch that a program built is given one.
    let with_text = patches.iter().map(|patch| match patch.origin {
        Some(_) => Ok(Cow::Borrowed(patch)),
        None => Patch::read("<patch>", &patch.to_string()).map(Cow::Owned),
    });
    let patches = with_text.collect::<Result<Vec<_>, _>>()?;
    let declared = || patches.iter().flat_map(|patch| &patch.variables).map(|it| &it.0);
    let is_declared = |name: &str| declared().any(|known| known.eq_ignore_ascii_case(name));
    if let Some((name, _)) = options.variables.iter().find(|given| !is_declared(&given.0)) {
        let help = suggest::hint(name, declared());
        return Err(Error::UnknownVariable { name: name.clone(), help });
    }

    // Each round reserves a flag that the last one chose, so this ends.
    let mut flags = Flags::default();
    loop {
        let mut workspace = open()?;
        let applied = run_once(&mut workspace, &patches, options, &mut flags)?;
        let Some(written) = flags.clashes(&workspace) else { return Ok((workspace, applied)) };
        flags.start_again(written);
    }
}

fn run_once(
    workspace: &mut Workspace,
    patches: &[Cow<Patch>],
    options: &Options,
    flags: &mut Flags,
) -> Result<Applied, Error> {
    let mut applied = Applied::default();
    let mut claims = (patches.len() > 1).then(Claims::default);
    for (place, patch) in patches.iter().enumerate() {
        let mut engine = Engine {
            workspace,
            options,
            patch,
            earlier: &patches[..place],
            claims: claims.as_mut(),
            flags,
            choices: &mut applied.choices,
            update: &mut applied.update,
            names: Names::default(),
            indexes_used: Vec::new(),
            handed_on: Vec::new(),
            vetted: HashSet::new(),
            placed: Placed::default(),
            warnings: Vec::new(),
            steps_run: 0,
        };
        engine.whole().map_err(|fault| match fault {
            Fault::Here(mistakes) => patch.locate(mistakes).into(),
            Fault::Elsewhere(error) => error,
        })?;
        applied.warnings.append(patch.locate(engine.warnings));
    }
    Ok(applied)
}

impl Engine<'_, '_> {
    fn whole(&mut self) -> Outcome {
        let patch = self.patch;
        for (name, default) in &patch.variables {
            let given = self.options.variables.iter().rfind(|it| it.0.eq_ignore_ascii_case(name));
            let value = given.map_or_else(|| default.clone(), |given| given.1.clone().at(&(0..0)));
            self.names.variables.set(name, value);
        }
        self.steps(&patch.steps, &Place::default())?;
        self.list_names()?;
        self.settle()?;
        if let Some(((file, stage), first)) =
            self.workspace.renamed_stage().zip(patch.steps.first())
        {
            let message = format!("{file} is taken to be in {stage}, though its folder is not");
            self.warn(Diagnostic::warning(first.span.clone(), message));
        }
        Ok(())
    }

    pub fn may_warn(&self) -> bool {
        self.warnings.len() < MAX_WARNINGS
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        let is_new = self
            .warnings
            .iter()
            .all(|known| (&known.span, &known.message) != (&warning.span, &warning.message));
        if is_new && self.may_warn() {
            self.warnings.push(warning);
        }
    }

    /// Advice as it is put in a patch, or else on a command line.
    pub fn words(&self, in_patch: &'static str, in_command: &'static str) -> &'static str {
        if self.patch.game.is_some() { in_patch } else { in_command }
    }

    fn steps(&mut self, steps: &[Step], outer: &Place) -> Outcome {
        steps.iter().try_for_each(|step| self.step(step, outer))
    }

    fn step(&mut self, step: &Step, outer: &Place) -> Outcome {
        self.spend(step)?;
        self.handed_on.clear();
        if !self.is_wanted(step)? {
            return self.vet_skipped(step, outer, false);
        }
        // A row may say where its steps go.
        if let Some(rows) = self.setting(step, Key::Rows)? {
            return self.for_rows(step, outer, &rows);
        }
        let place = &self.place(step, outer)?;
        let earlier_uses = self.indexes_used.len();
        let targets = match step.action {
            Action::In => return self.steps(&step.steps, place),
            Action::For => return self.for_files(step, place),
            Action::AddChunk => return self.add_chunk(step, place),
            Action::RemoveChunk => return self.remove_chunk(step, place),
            Action::Remove => return self.remove(step, place),
            Action::Find => self.select(step, place)?,
            Action::Set => self.set(step, place)?,
            Action::Add => self.add(step, place)?,
            Action::Copy | Action::Move => self.copy(step, place)?,
            Action::Replace => self.replace(step, place)?,
        };
        let values = step.get(Key::New).or(step.get(Key::Entry));
        for used in &mut self.indexes_used[earlier_uses..] {
            if values.is_some_and(|it| it.span.contains(&used.span.start)) {
                used.holders = targets.iter().map(Target::owner).collect();
            }
        }
        if let Some(label) = self.setting(step, Key::Label)? {
            let [only] = &targets[..] else {
                let message = format!("a label names one entry, not {}", targets.len());
                return Err(label.error(message).into());
            };
            self.names.labels.set(label.text(Key::Label)?, only.clone());
        }
        Ok(())
    }

    fn spend(&mut self, step: &Step) -> Outcome {
        self.steps_run += 1;
        if self.steps_run > MAX_STEPS {
            let message = format!("a patch runs at most {MAX_STEPS} steps");
            return Err(Diagnostic::error(step.span.clone(), message).into());
        }
        Ok(())
    }

    fn for_rows(&mut self, step: &Step, outer: &Place, rows: &Term) -> Outcome {
        let rows = rows.items().ok_or_else(|| rows.error("`rows` takes a list of structs"))?;
        if rows.is_empty() {
            return self.vet_skipped(step, outer, true);
        }
        for (number, row) in rows.iter().enumerate() {
            self.spend(step)?;
            let columns = read_variables(row)?;
            let result = self.round(|engine| {
                columns
                    .into_iter()
                    .for_each(|(name, term)| engine.names.variables.set(&name, term));
                let place = engine.place(step, outer)?;
                engine.steps(&step.steps, &place)
            });
            result.map_err(|fault| fault.during(|| format!("row {number}, {row}")))?;
        }
        Ok(())
    }

    fn for_files(&mut self, step: &Step, place: &Place) -> Outcome {
        let files = self.files(step, place, false)?;
        if files.is_empty() {
            return self.vet_skipped(step, place, false);
        }
        for file in files {
            self.spend(step)?;
            let place = place.of_file(self, file);
            let result = self.round(|engine| engine.steps(&step.steps, &place));
            result
                .map_err(|fault| fault.during(|| self.workspace.files[file].name().to_owned()))?;
        }
        Ok(())
    }

    /// Runs one round of a loop, whose names end with it.
    fn round(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.names.enter();
        run(self)?;
        self.names.leave();
        Ok(())
    }
}

impl Fault {
    /// Adds the round of a loop in which it happened.
    fn during(mut self, round: impl Fn() -> String) -> Self {
        if let Self::Here(mistakes) = &mut self {
            mistakes.iter_mut().for_each(|it| it.message += &format!(" (for {})", round()));
        }
        self
    }
}
