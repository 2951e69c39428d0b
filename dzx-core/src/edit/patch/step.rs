//! One step of a patch: an action and its settings.

use std::{fmt, ops::Range};

use super::Term;
use crate::{
    diagnostic::{Diagnostic, suggest},
    model::literal,
    syntax::tree::Form,
};

macro_rules! named {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in a patch.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            fn called(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|it| it.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

named! {
    /// What a step does.
    Action {
        /// Changes fields of the entries selected.
        Set = "Set",
        /// Adds an entry to a chunk, or an item to a list of the entries selected.
        Add = "Add",
        /// Removes the entries selected, or an item of their lists.
        Remove = "Remove",
        /// Adds a copy of each entry selected.
        Copy = "Copy",
        /// Moves the entries selected to another layer, chunk or file.
        Move = "Move",
        /// Turns the actors selected into another actor.
        Replace = "Replace",
        /// Changes nothing: labels an entry, or insists on a count or on values.
        Find = "Find",
        /// Adds a whole chunk.
        AddChunk = "AddChunk",
        /// Removes a whole chunk.
        RemoveChunk = "RemoveChunk",
        /// Gives its steps a place, or a condition.
        In = "In",
        /// Runs its steps once for each row of a table, or else for each file.
        For = "For",
    }
}

named! {
    /// A setting of a step. `docs/patches.md` has the values that each takes.
    Key {
        /// The step runs only if this variable is true, or these variables have these values.
        When = "when",
        /// The opposite of [`Self::When`].
        Unless = "unless",
        /// A stage's name, a pattern, or a list of them.
        Stage = "stage",
        /// A room's number, `None` for the stage file, `Range(1, 6)`, `Any`, or a list.
        Room = "room",
        /// The last names of a layout's path.
        Member = "member",
        /// A magic, or a list of them.
        Chunk = "chunk",
        /// A layer's number, `None` for the chunk that always loads, a range, `Any`, or a list.
        Layer = "layer",
        /// Which of several chunks with one magic, from 0.
        Repeat = "repeat",
        /// A query, or a struct of the exact values that an entry has; `index` may be among them.
        Where = "where",
        /// Orders the matches by their distance from this point, and takes the first.
        Nearest = "nearest",
        /// Takes this one of the matches, from 0.
        Nth = "nth",
        /// How many matches are expected: a number, `All` (one or more) or `Any`.
        Count = "count",
        /// The list of each entry selected on which the step works.
        List = "list",
        /// The position of an item in that list.
        Item = "item",
        /// The values that fields must have before the step.
        Old = "old",
        /// The values that the step gives to fields.
        New = "new",
        /// An entry, as in layout text.
        Entry = "entry",
        /// A chunk, as in layout text.
        Body = "body",
        /// The index of the entry before which a new one goes; otherwise it goes last.
        Before = "before",
        /// Where a copy goes: a struct of `stage`, `room`, `member`, `chunk` and `layer`.
        To = "to",
        /// The actor that an entry becomes.
        Actor = "actor",
        /// The parameters or roles whose values the new actor takes over.
        Keep = "keep",
        /// Empties an actor's name, and leaves the entry in its place.
        Blank = "blank",
        /// `false` leaves every index that points into the table as it is, and refuses nothing.
        Renumber = "renumber",
        /// Writes only the values given: no id, room or dependency, and no defaults for a new class.
        Exact = "exact",
        /// The name by which later steps use the entry.
        Label = "label",
        /// A list of structs, whose fields become variables.
        Rows = "rows",
    }
}

const EVERYWHERE: &[Key] =
    &[Key::When, Key::Unless, Key::Stage, Key::Room, Key::Member, Key::Chunk, Key::Layer];
const SELECTING: &[Key] = &[Key::Repeat, Key::Where, Key::Nearest, Key::Nth, Key::Count, Key::Old];

impl Action {
    /// The settings that it takes.
    fn keys(self) -> impl Iterator<Item = Key> {
        use Key::*;
        let own: [&[Key]; 2] = match self {
            Self::Set => [SELECTING, &[List, Item, New, Exact, Label]],
            Self::Add => [SELECTING, &[List, Entry, Before, Renumber, Exact, Label]],
            Self::Remove => [SELECTING, &[List, Item, Blank, Renumber]],
            Self::Copy | Self::Move => [SELECTING, &[To, New, Before, Renumber, Exact, Label]],
            Self::Replace => [SELECTING, &[Actor, Keep, New, Exact, Label]],
            Self::Find => [SELECTING, &[List, Item, Label]],
            Self::AddChunk => [&[], &[Body, Count]],
            Self::RemoveChunk => [&[], &[Repeat, Count, Old, Renumber]],
            Self::In => [&[], &[]],
            Self::For => [&[], &[Rows]],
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
            _ => None,
        }
    }

    fn is_group(self) -> bool {
        matches!(self, Self::In | Self::For)
    }
}

/// One step of a patch. It prints as RON.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(super) action: Action,
    pub(super) settings: Vec<(Key, Term)>,
    pub(super) steps: Vec<Step>,
    pub(super) comment: Option<String>,
    /// Where its action is named.
    pub(super) span: Range<usize>,
}

impl Step {
    /// A step with no settings yet.
    pub fn new(action: Action) -> Self {
        Self { action, settings: Vec::new(), steps: Vec::new(), comment: None, span: 0..0 }
    }

    /// Adds a setting. Settings print in the order in which they were added.
    #[must_use]
    pub fn with(mut self, key: Key, value: impl Into<Term>) -> Self {
        self.settings.push((key, value.into()));
        self
    }

    /// Gives [`Action::In`] or [`Action::For`] its steps.
    #[must_use]
    pub fn with_steps(self, steps: Vec<Self>) -> Self {
        Self { steps, ..self }
    }

    /// Adds a comment, which is printed at the end of the step's line in a patch.
    #[must_use]
    pub fn with_comment(self, comment: impl Into<String>) -> Self {
        Self { comment: Some(comment.into()), ..self }
    }

    /// One of its settings.
    pub fn get(&self, key: Key) -> Option<&Term> {
        self.settings.iter().find(|setting| setting.0 == key).map(|setting| &setting.1)
    }

    /// Reads a list of steps, adding its mistakes to `problems`.
    pub(super) fn read_all(list: Term, problems: &mut Vec<Diagnostic>) -> Vec<Self> {
        let (Form::List(steps) | Form::Tuple(steps)) = list.form else {
            problems.push(Diagnostic::error(list.span, "`steps` takes a list: `[Set(…), Add(…)]`"));
            return Vec::new();
        };
        steps.into_iter().filter_map(|step| Self::read(step, problems)).collect()
    }

    fn read(term: Term, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let actions = || Action::ALL.iter().map(|action| action.name());
        let Form::Tagged(name, inner) = term.form else {
            let error = Diagnostic::error(term.span, "a step starts with its action");
            problems.push(error.help(suggest::hint("", actions())));
            return None;
        };
        let span = term.span.start..inner.span.start;
        let Some(action) = Action::called(&name) else {
            let error = Diagnostic::error(span, format!("there is no action `{name}`"));
            problems.push(error.help(suggest::hint(&name, actions())));
            return None;
        };
        let name = action.name();
        let Form::Struct(members) = inner.form else {
            let message = format!("`{name}` takes named settings, such as `room: 44`");
            problems.push(Diagnostic::error(inner.span, message));
            return None;
        };

        let (mut step, known_problems) = (Self { span, ..Self::new(action) }, problems.len());
        let mut steps = None;
        for member in members {
            let key = Key::called(&member.name).filter(|key| action.keys().any(|it| it == *key));
            let is_steps = action.is_group() && member.name.eq_ignore_ascii_case("steps");
            if key.is_some_and(|key| step.get(key).is_some()) || is_steps && steps.is_some() {
                let message = format!("`{}` is given twice", member.name);
                problems.push(Diagnostic::error(member.span, message));
            } else if let Some(key) = key {
                step.settings.push((key, member.term));
            } else if is_steps {
                steps = Some(Self::read_all(member.term, problems));
            } else {
                let keys = action.keys().map(Key::name).chain(action.is_group().then_some("steps"));
                let message = format!("`{name}` has no setting `{}`", member.name);
                let help = suggest::hint(&member.name, keys);
                problems.push(Diagnostic::error(member.span, message).help(help));
            }
        }
        let missing = action.needs().filter(|&key| step.get(key).is_none()).map(Key::name);
        let missing = missing.or((action.is_group() && steps.is_none()).then_some("steps"));
        if let Some(key) = missing.filter(|_| problems.len() == known_problems) {
            problems.push(Diagnostic::error(step.span.clone(), format!("`{name}` needs `{key}`")));
        }
        Some(step.with_steps(steps.unwrap_or_default()))
    }

    /// Writes `steps: [..]` with one step on each line.
    pub(super) fn write_all(steps: &[Self], depth: usize, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "steps: [")?;
        for step in steps {
            write!(f, "{:1$}", "", 4 * (depth + 1))?;
            step.write(depth + 1, f)?;
            match &step.comment {
                Some(comment) => writeln!(
                    f,
                    ", // {}",
                    crate::model::literal::ascii(crate::diagnostic::printable(comment).into())
                )?,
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
        if self.action.is_group() {
            f.write_str(comma)?;
            Self::write_all(&self.steps, depth, f)?;
        }
        f.write_str(")")
    }
}
