//! A whole patch, to and from text.

use std::{fmt, sync::Arc};

use super::{
    Key, Step, Term,
    error::PatchSource,
    step::{read_settings, take_setting},
};
use crate::{
    Game,
    diagnostic::{Diagnostic, Diagnostics, printable},
    formats::text,
    model::schema::{FORMAT, check_format},
    syntax::tree::Form,
};

/// Starts each line that names a difference which a patch from a diff cannot carry.
const INCOMPLETE: &str = "// This patch is incomplete: it cannot carry ";
/// A patch is reported to have at most so many mistakes.
const MAX_PROBLEMS: usize = 100;

/// Steps that change the layouts of one game, in order. It displays as it was written.
#[derive(Clone, Debug)]
pub struct Patch {
    pub(super) source: Arc<PatchSource>,
    pub(super) variables: Vec<(String, Term)>,
    pub(super) steps: Vec<Step>,
}

impl Patch {
    /// A patch of these steps. Its first lines say which differences it has `left_out`.
    pub(crate) fn new(
        game: Game,
        steps: &[Step],
        left_out: &[String],
    ) -> Result<Self, Diagnostics> {
        let notes = left_out.iter().map(|what| format!("{INCOMPLETE}{}\n", printable(what)));
        let (notes, steps) =
            (notes.collect::<String>(), fmt::from_fn(|f| Step::write_all(steps, 1, f)));
        let text =
            format!("{notes}Patch(\n    format: {FORMAT},\n    game: {game},\n    {steps},\n)\n");
        Self::read("<patch>", &text)
    }

    /// Reads RON or JSON, which messages call `file`.
    ///
    /// # Errors
    /// The text is not a patch, or is one of a later format.
    pub fn read(file: &str, text: &str) -> Result<Self, Diagnostics> {
        let locate = |mistakes| Diagnostics::new(file, text, mistakes);
        if text.len() > text::MAX_SIZE {
            let message = format!("a patch holds at most {} MiB", text::MAX_SIZE >> 20);
            return Err(locate(vec![Diagnostic::error(0..0, message)]));
        }
        let (term, mut problems) = (Term::read(text).map_err(locate)?, Vec::new());
        let patch = Self::of(term, (file, text), &mut problems).map_err(|it| locate(vec![it]))?;
        problems.truncate(MAX_PROBLEMS);
        if problems.is_empty() { Ok(patch) } else { Err(locate(problems)) }
    }

    /// The game that it is for, unless it suits any.
    pub fn game(&self) -> Option<Game> {
        self.source.game.as_ref().map(|game| game.0)
    }

    pub(crate) fn declares(&self, variable: &str) -> bool {
        self.variables.iter().any(|it| it.0.eq_ignore_ascii_case(variable))
    }

    /// The differences that it says it does not carry, if it was made from a diff.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        let text = self.source.text.trim_start_matches('\u{FEFF}');
        text.lines().map_while(|line| line.strip_prefix(INCOMPLETE))
    }

    fn of(
        term: Term,
        (file, text): (&str, &str),
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let start = term.span.start..term.span.start + 1;
        let shape = format!("a patch is `Patch(format: {FORMAT}, game: WindWaker, steps: […])`");
        let wrong = |message: &str| Diagnostic::error(start.clone(), message).help(shape.clone());
        if term.member("chunks").is_some() {
            return Err(wrong("this is a layout, not a patch"));
        }
        // Before all else, since a later format may have any other setting.
        let format = term.member("format").ok_or_else(|| wrong("this patch has no `format`"))?;
        let number = format.as_int().and_then(|number| number.try_into().ok());
        let number = number.ok_or_else(|| format.error("`format` takes a number"))?;
        check_format("patches", number, format.span.clone())?;
        let form = if let Form::Tagged(_, inner) = term.form { inner.form } else { term.form };
        let Form::Struct(members) = form else { return Err(wrong("this is not a patch")) };

        let keys = [Key::Format, Key::Game, Key::Variables, Key::Steps];
        let mut settings = read_settings("a patch", keys.into_iter(), members, problems);
        let [_, game, variables, steps] = keys.map(|key| take_setting(&mut settings, key));
        let mut missing = |message| problems.drain(..).next().unwrap_or_else(|| wrong(message));
        let game = game.ok_or_else(|| missing("this patch has no `game`"))?;
        let steps = steps.ok_or_else(|| missing("this patch has no `steps`"))?;
        let (name, text, game) =
            (file.to_owned(), text.to_owned(), Some((game.as_game()?, game.span)));
        let variables = variables.map_or(Ok(Vec::new()), |term| term.named_values())?;
        let source = Arc::new(PatchSource { name, text, format: number, game });
        Ok(Self { source, variables, steps: Step::read_all(steps, problems) })
    }
}

impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source.text)
    }
}
