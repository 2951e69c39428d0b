//! Steps of a patch that a program puts together.

use super::super::{
    Action, EntryHandle, Key, LayoutHandle, Patch, Step, Term,
    draft::Drafts,
    engine::{TARGET, Target},
    error::PatchSource,
};
use crate::{
    diagnostic::{Cause, Error},
    model::{
        layout::EntryBuf,
        schema::{FORMAT, Record},
    },
    syntax::tree::{Form, NamedTerm},
};

/// One or more steps, as `docs/reference/patches.md` describes them, for [`Session::run`](super::Session::run).
///
/// ```
/// # use dzx_core::{Session, patch::Term, session::Edit};
/// # let mut game = Session::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game"))?;
/// let bat = &game.find("name = keeth")?[0];
/// game.run(Edit::new("Move").on(bat).with("to", Term::fields([("layer", 3.into())])))?;
/// assert_eq!(game.entry(bat)?.chunk.name(), "ACT3");
/// # Ok::<(), dzx_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Edit(Vec<Part>);

#[derive(Clone, Debug)]
struct Part {
    action: String,
    settings: Vec<NamedTerm>,
    entry: Option<EntryHandle>,
    layout: Option<LayoutHandle>,
}

impl Edit {
    /// A step with no settings yet, such as `Set`. The default has no step.
    pub fn new(action: &str) -> Self {
        Self(vec![Part { action: action.into(), settings: Vec::new(), entry: None, layout: None }])
    }

    /// Gives the last step a setting.
    #[must_use]
    pub fn with(self, setting: &str, value: impl Into<Term>) -> Self {
        let term = value.into();
        self.last(|it| it.settings.push(NamedTerm { name: setting.into(), span: 0..0, term }))
    }

    /// Runs the last step on this entry, in the place of a `where`.
    #[must_use]
    pub fn on(self, entry: &EntryHandle) -> Self {
        let label = Term::call("Label", [TARGET.into()]);
        self.with(Key::Where.name(), label).last(|it| it.entry = Some(entry.clone()))
    }

    /// Runs the last step in this layout alone.
    #[must_use]
    pub fn within(self, layout: LayoutHandle) -> Self {
        self.last(|it| it.layout = Some(layout))
    }

    /// These steps and then others, as one patch: indexes are renumbered and checked at its end.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn last(mut self, change: impl FnOnce(&mut Part)) -> Self {
        self.0.last_mut().map(change);
        self
    }

    /// The patch, and what each of its steps is run on.
    pub(super) fn compile(self, files: &Drafts) -> Result<(Patch, Vec<Target>), Error> {
        let (name, text) = Default::default();
        let source = PatchSource { name, text, format: FORMAT, game: None };
        let (mut steps, mut targets, mut mistakes) = (Vec::new(), Vec::new(), Vec::new());
        for Part { action, settings, entry, layout } in self.0 {
            let action = Action::read(&action, &(0..0)).map_err(|it| source.locate(vec![it]))?;
            steps.push(Step::read(action, 0..0, settings, &mut mistakes));
            targets.push(match (entry, layout) {
                (Some(entry), _) => {
                    Target::Entry(entry.resolve(files).ok_or_else(|| removed(files, &entry))?)
                }
                (_, Some(layout)) => Target::File(require(files, layout)?),
                _ => Target::Source,
            });
        }
        if !mistakes.is_empty() {
            return Err(source.locate(mistakes).into());
        }
        Ok((Patch { source: source.into(), variables: Vec::new(), steps }, targets))
    }
}

/// Fields as layout text has them: parameters within `params`, and tuples whole.
pub(super) fn as_entry<'a>(
    record: &'static Record,
    fields: impl IntoIterator<Item = (&'a str, Term)>,
) -> Term {
    let (blank, mut members) = (EntryBuf::new(record), Vec::<(String, Term)>::new());
    for (name, term) in fields {
        let outer = name.split('.').next().unwrap_or(name);
        let Some(field) = record.field(outer) else {
            members.push((
                if record.places_actors() { format!("params.{name}") } else { name.into() },
                term,
            ));
            continue;
        };
        let Some(part) = field.parts().iter().position(|it| it.name().eq_ignore_ascii_case(name))
        else {
            members.push((name.into(), term));
            continue;
        };
        let whole = members.iter().position(|it| it.0 == outer).unwrap_or_else(|| {
            members.push((outer.into(), blank.as_entry().own_value(field).into()));
            members.len() - 1
        });
        if let Form::Tuple(parts) | Form::List(parts) = &mut members[whole].1.form
            && let Some(slot) = parts.get_mut(part)
        {
            *slot = term;
        }
    }
    Term::fields(members)
}

pub(super) fn removed(files: &Drafts, entry: &EntryHandle) -> Error {
    Error::new(files.get(entry.origin().0).map_or("", |file| file.name()), Cause::Removed("entry"))
}

/// The file of a layout, unless that has been removed.
pub(super) fn require(files: &Drafts, LayoutHandle(file): LayoutHandle) -> Result<usize, Error> {
    if files[file].is_removed {
        return Err(Error::new(files[file].name(), Cause::Removed("layout")));
    }
    Ok(file)
}
