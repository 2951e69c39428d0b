//! One step of a patch: an action and its settings.

use std::{fmt, ops::Range};

use strum::{EnumMessage, EnumString, IntoStaticStr, VariantNames};

use super::Term;
use crate::{
    diagnostic::{Diagnostic, printable, suggest},
    model::literal,
    syntax::tree::{Form, NamedTerm},
};

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, EnumMessage, EnumString, IntoStaticStr, VariantNames)]
#[strum(ascii_case_insensitive)]
pub(crate) enum Action {
    /// Changes fields of the entries selected.
    Set,
    /// Adds an entry to a chunk, or an item to a list of the entries selected.
    Add,
    /// Removes the entries selected, or an item of their lists.
    Remove,
    /// Adds a copy of each entry selected.
    Copy,
    /// Moves the entries selected to another layer, chunk or file.
    Move,
    /// Turns the actors selected into another actor.
    Replace,
    /// Changes nothing: labels an entry, or insists on a count or on values.
    Find,
    /// Adds a whole chunk.
    AddChunk,
    /// Removes a whole chunk.
    RemoveChunk,
    /// Adds a whole file, or a member of an archive.
    AddMember,
    /// Removes a whole file or member.
    RemoveMember,
    /// Gives its steps a place, or a condition.
    In,
    /// Runs its steps once for each row of a table, or else for each file.
    For,
}

/// A setting of a patch or of a step. `docs/reference/patches.md` has the values that each takes.
#[derive(Clone, Copy, Debug, PartialEq, EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Key {
    /// The format that the patch was written for.
    Format,
    /// The game that the patch is for.
    Game,
    /// The variables of the patch, with their defaults.
    Variables,
    /// The steps of the patch or of a group.
    Steps,
    /// The step runs only if this variable is true, or these variables have these values.
    When,
    /// The opposite of `when`.
    Unless,
    /// A stage's name, a pattern, or a list of them.
    Stage,
    /// A room's number, `None` for the stage file, `Range(1, 6)`, `Any`, or a list.
    Room,
    /// The last names of a layout's path.
    Member,
    /// A magic, or a list of them.
    Chunk,
    /// A layer's number, `None` for the chunk that always loads, a range, `Any`, or a list.
    Layer,
    /// Which of several chunks with one magic, from 0.
    Repeat,
    /// A query, or a struct of the exact values that an entry has; `index` may be among them.
    Where,
    /// Orders the matches by their distance from this point, and takes the first.
    Nearest,
    /// Takes the surfaces of the floor at this point.
    Floor,
    /// Takes the surfaces of the wall that is nearest to this point.
    Wall,
    /// How far around that point the floor or wall is meant.
    Radius,
    /// Cuts the triangles along a square of that radius, so that only what is within it changes.
    Cut,
    /// Takes this one of the matches, from 0.
    Nth,
    /// How many matches are expected: a number, `All` (one or more) or `Any`.
    Count,
    /// The list of each entry selected on which the step works.
    List,
    /// The position of an item in that list.
    Item,
    /// The values that fields must have before the step.
    Old,
    /// The values that the step gives to fields.
    New,
    /// An entry, as in layout text.
    Entry,
    /// A chunk, as in layout text.
    Body,
    /// The path of a whole file or member.
    Path,
    /// Where the game has what a new member is a copy of.
    From,
    /// A whole layout, as in its text.
    Layout,
    /// The index of the entry before which a new one goes; otherwise it goes last.
    Before,
    /// Where a copy goes: a struct of `stage`, `room`, `member`, `chunk` and `layer`.
    To,
    /// The actor that an entry becomes.
    Actor,
    /// The parameters or roles whose values the new actor takes over.
    Keep,
    /// The same, but a value for which the new actor has no place is dropped and reported.
    #[strum(serialize = "try_keep")]
    TryKeep,
    /// Empties an actor's name, and leaves the entry in its place.
    Blank,
    /// `false` leaves every index that points into the table as it is, and refuses nothing.
    Renumber,
    /// Writes only the values given: no id, room or dependency, and no defaults for a new class.
    Exact,
    /// The name by which later steps use the entry.
    Label,
    /// A list of structs, whose fields become variables.
    Rows,
}

impl Key {
    /// Its name in a patch.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

const EVERYWHERE: &[Key] =
    &[Key::When, Key::Unless, Key::Stage, Key::Room, Key::Member, Key::Chunk, Key::Layer];
const SELECTING: &[Key] = &[Key::Repeat, Key::Where, Key::Nearest, Key::Nth, Key::Count, Key::Old];

impl Action {
    /// Its name in a patch.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The action with this name, which is written at `span`.
    pub(super) fn read(name: &str, span: &Range<usize>) -> Result<Self, Diagnostic> {
        let error = || Diagnostic::error(span.clone(), format!("there is no action `{name}`"));
        name.parse().map_err(|_| error().help(suggest::hint(name, Self::VARIANTS)))
    }

    /// The settings that it takes.
    pub fn keys(self) -> impl Iterator<Item = Key> + Clone {
        use Key::*;
        let own: [&[Key]; 2] = match self {
            Self::Set => [SELECTING, &[List, Item, New, Exact, Label, Floor, Wall, Radius, Cut]],
            Self::Add => [SELECTING, &[List, Entry, Before, Renumber, Exact, Label]],
            Self::Remove => [SELECTING, &[List, Item, Blank, Renumber]],
            Self::Copy | Self::Move => [SELECTING, &[To, New, Before, Renumber, Exact, Label]],
            Self::Replace => [SELECTING, &[Actor, Keep, TryKeep, New, Exact, Label]],
            Self::Find => [SELECTING, &[List, Item, Label, Floor, Wall, Radius]],
            Self::AddChunk => [&[], &[Body, Count]],
            Self::RemoveChunk => [&[], &[Repeat, Count, Old, Renumber]],
            Self::AddMember => [&[], &[Path, From, Layout]],
            Self::RemoveMember => [&[], &[Path, Count]],
            Self::In => [&[], &[Steps]],
            Self::For => [&[], &[Rows, Steps]],
        };
        EVERYWHERE.iter().chain(own.into_iter().flatten()).copied()
    }

    /// The setting without which it means nothing.
    fn needs(self) -> Option<Key> {
        match self {
            Self::Set => Some(Key::New),
            Self::Add => Some(Key::Entry),
            Self::Move => Some(Key::To),
            Self::Replace => Some(Key::Actor),
            Self::AddChunk => Some(Key::Body),
            Self::AddMember | Self::RemoveMember => Some(Key::Path),
            Self::In | Self::For => Some(Key::Steps),
            _ => None,
        }
    }
}

/// Reads the fields of a struct as the settings of `owner`, each of which has to be among `keys`.
pub(super) fn read_settings(
    owner: impl fmt::Display,
    keys: impl Iterator<Item = Key> + Clone,
    members: Vec<NamedTerm>,
    problems: &mut Vec<Diagnostic>,
) -> Vec<(Key, Term)> {
    let mut settings: Vec<(Key, Term)> = Vec::new();
    for NamedTerm { name, span, term } in members {
        match keys.clone().find(|key| key.name().eq_ignore_ascii_case(&name)) {
            Some(key) if settings.iter().all(|it| it.0 != key) => settings.push((key, term)),
            Some(_) => problems.push(Diagnostic::error(span, format!("`{name}` is given twice"))),
            None => {
                let error = Diagnostic::error(span, format!("{owner} has no setting `{name}`"));
                problems.push(error.help(suggest::hint(&name, keys.clone().map(Key::name))));
            }
        }
    }
    settings
}

/// Takes a setting out of those that [`read_settings`] gave.
pub(super) fn take_setting(settings: &mut Vec<(Key, Term)>, key: Key) -> Option<Term> {
    settings.iter().position(|it| it.0 == key).map(|at| settings.remove(at).1)
}

/// One step of a patch. It prints as RON.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(super) action: Action,
    pub(super) settings: Vec<(Key, Term)>,
    pub(super) steps: Vec<Step>,
    pub(super) comment: Option<String>,
    /// The text that it prints as its `layout`, which would be unreadable on one line.
    layout_text: Option<String>,
    /// Where its action is named.
    pub(super) span: Range<usize>,
}

impl Step {
    /// A step with no settings yet.
    pub fn new(action: Action) -> Self {
        let (settings, steps, comment, layout_text) = Default::default();
        Self { action, settings, steps, comment, layout_text, span: 0..0 }
    }

    /// Adds a setting. Settings print in the order in which they were added.
    pub fn with(mut self, key: Key, value: impl Into<Term>) -> Self {
        self.settings.push((key, value.into()));
        self
    }

    /// Gives [`Action::In`] or [`Action::For`] its steps.
    pub fn with_steps(self, steps: Vec<Self>) -> Self {
        Self { steps, ..self }
    }

    /// Gives [`Action::AddMember`] its layout, for printing.
    pub fn with_layout(self, text: String) -> Self {
        Self { layout_text: Some(text), ..self }
    }

    /// Adds a comment, which is printed at the end of the step's line in a patch.
    pub fn with_comment(self, comment: impl Into<String>) -> Self {
        Self { comment: Some(comment.into()), ..self }
    }

    pub fn get(&self, key: Key) -> Option<&Term> {
        self.settings.iter().find(|setting| setting.0 == key).map(|setting| &setting.1)
    }

    /// Where a setting is written, or else the step.
    pub(super) fn span_of(&self, key: Key) -> &Range<usize> {
        self.get(key).map_or(&self.span, |term| &term.span)
    }

    /// Reads a list of steps, adding its mistakes to `problems`.
    pub(super) fn read_all(list: Term, problems: &mut Vec<Diagnostic>) -> Vec<Self> {
        let (Form::List(steps) | Form::Tuple(steps)) = list.form else {
            problems.push(Diagnostic::error(list.span, "`steps` takes a list: `[Set(…), Add(…)]`"));
            return Vec::new();
        };
        let mut read = Vec::with_capacity(steps.len());
        for step in steps {
            match split_step(step) {
                Ok((action, span, members)) => {
                    read.push(Self::read(action, span, members, problems))
                }
                Err(error) => problems.push(error),
            }
        }
        read
    }

    /// Reads the settings of a step whose action is named at `span`.
    pub(super) fn read(
        action: Action,
        span: Range<usize>,
        members: Vec<NamedTerm>,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let name = action.name();
        let known_problems = problems.len();
        let settings = read_settings(format_args!("`{name}`"), action.keys(), members, problems);
        let mut step = Self { settings, span, ..Self::new(action) };
        let missing = action.needs().filter(|&key| step.get(key).is_none()).map(Key::name);
        if let Some(key) = missing.filter(|_| problems.len() == known_problems) {
            problems.push(Diagnostic::error(step.span.clone(), format!("`{name}` needs `{key}`")));
        }
        if let Some(steps) = take_setting(&mut step.settings, Key::Steps) {
            step.steps = Self::read_all(steps, problems);
        }
        step
    }

    /// Writes `steps: [..]` with one step on each line.
    pub(super) fn write_all(steps: &[Self], depth: usize, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "steps: [")?;
        for step in steps {
            write!(f, "{:1$}", "", 4 * (depth + 1))?;
            step.write(depth + 1, f)?;
            match &step.comment {
                Some(comment) => writeln!(f, ", // {}", literal::ascii(printable(comment).into()))?,
                None => writeln!(f, ",")?,
            }
        }
        write!(f, "{:1$}]", "", 4 * depth)
    }

    fn write(&self, depth: usize, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}(", self.action.name())?;
        let mut comma = "";
        for (key, value) in &self.settings {
            let value = literal::ascii(value.to_string());
            write!(f, "{}{}: {value}", std::mem::replace(&mut comma, ", "), key.name())?;
        }
        if let Some(text) = &self.layout_text {
            let text = text.trim().replace('\n', &format!("\n{:1$}", "", 4 * depth));
            write!(f, "{comma}{}: {}", Key::Layout.name(), literal::ascii(text))?;
        }
        if matches!(self.action, Action::In | Action::For) {
            f.write_str(comma)?;
            Self::write_all(&self.steps, depth, f)?;
        }
        f.write_str(")")
    }
}

/// The action of a step, where that is named, and the settings.
fn split_step(step: Term) -> Result<(Action, Range<usize>, Vec<NamedTerm>), Diagnostic> {
    let Form::Tagged(name, inner) = step.form else {
        let help = suggest::hint("", Action::VARIANTS);
        return Err(step.error("a step starts with its action").help(help));
    };
    let span = step.span.start..inner.span.start;
    let action = Action::read(&name, &span)?;
    let Form::Struct(members) = inner.form else {
        let message = format!("`{}` takes named settings, such as `room: 44`", action.name());
        return Err(Diagnostic::error(inner.span, message));
    };
    Ok((action, span, members))
}
