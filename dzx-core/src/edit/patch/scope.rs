//! Where a step looks: its files and its chunks.

use itertools::Itertools;
use wildmatch::WildMatch;

use super::{
    Key, Term,
    draft::Drafts,
    error::{Outcome, StepId},
    workspace::Workspace,
};
use crate::{
    Kind, Layout, Value,
    diagnostic::{Diagnostic, Remedy, suggest},
    formats::MemberKind,
    model::{layout::Chunk, schema::Magic},
    project::{Room, Selection},
};

const KEYS: [Key; 5] = [Key::Stage, Key::Room, Key::Member, Key::Chunk, Key::Layer];

/// The limits that a step and the groups around it set. An empty list is no limit.
#[derive(Clone, Default)]
pub(super) struct StepScope {
    pub stages: Vec<String>,
    pub rooms: Vec<Option<u8>>,
    member: Option<String>,
    /// The one file for which a group is being run.
    file: Option<usize>,
    pub magics: Vec<Magic>,
    /// If these are given, a magic such as `ACTR` also stands for those of its layers.
    pub layers: Option<Vec<Option<u8>>>,
}

impl StepScope {
    pub fn of_stages(stages: Vec<String>) -> Self {
        Self { stages, ..Self::default() }
    }

    /// Whether it names files within a stage.
    pub fn names_files(&self) -> bool {
        !self.rooms.is_empty() || self.member.is_some() || self.file.is_some()
    }

    /// This scope with the settings of a step inside it.
    pub fn narrowed<'t>(
        &self,
        setting: impl Fn(Key) -> Option<&'t Term>,
    ) -> Result<Self, Diagnostic> {
        let mut scope = self.clone();
        for (key, term) in KEYS.into_iter().filter_map(|key| Some((key, setting(key)?))) {
            scope.set(key, term)?;
        }
        Ok(scope)
    }

    fn set(&mut self, key: Key, term: &Term) -> Result<(), Diagnostic> {
        let texts = |what: &str| {
            let texts = term.one_or_many().iter().map(|it| it.as_str().map(str::to_owned));
            let texts = texts.collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty());
            texts.ok_or_else(|| term.error(format!("`{}` takes {what}, or a list", key.name())))
        };
        match key {
            Key::Stage => self.stages = texts("a name such as \"sea\"")?,
            Key::Room => self.rooms = numbers(key, term)?,
            Key::Member => self.member = Some(term.text(key)?.to_owned()),
            Key::Layer => self.layers = Some(numbers(key, term)?),
            _ => {
                let items = term.items().filter(|items| !items.is_empty());
                let items = items.unwrap_or(std::slice::from_ref(term));
                self.magics = items.iter().map(magic).try_collect()?;
            }
        }
        if matches!(key, Key::Stage | Key::Room | Key::Member) {
            self.file = None;
        }
        Ok(())
    }

    /// This scope, changed by the struct that `to` holds.
    pub fn towards(mut self, to: &Term) -> Result<Self, Diagnostic> {
        for member in to.struct_members(Key::To)? {
            let key = KEYS.into_iter().find(|key| key.name().eq_ignore_ascii_case(&member.name));
            let key = key.ok_or_else(|| {
                Diagnostic::error(member.span.clone(), format!("`to` has no `{}`", member.name))
                    .help(suggest::hint(&member.name, KEYS.map(Key::name)))
            })?;
            self.set(key, &member.term)?;
        }
        Ok(self)
    }

    /// The scope of one file, in which a step may then name another room of the same stage.
    pub fn of_file(&self, files: &Drafts, file: usize) -> Self {
        let known = &files[file];
        let is_stage = matches!(known.layout.kind(), Some(Kind::Stage | Kind::Events));
        let rooms = if is_stage || known.room.is_some() { vec![known.room] } else { Vec::new() };
        let stages = Vec::from_iter(known.stage.clone());
        Self { stages, rooms, file: Some(file), ..self.clone() }
    }

    /// The same places in the event lists, unless it says itself which members it means.
    pub fn in_event_lists(&self) -> Option<Self> {
        let is_open = self.member.is_none() && self.file.is_none() && self.magics.is_empty();
        is_open.then(|| Self { member: Some(MemberKind::Events.word().to_owned()), ..self.clone() })
    }

    /// The members of this kind in the same stages and rooms, unless it already names some of those.
    pub fn of_kind(&self, kind: MemberKind, files: &Drafts) -> Self {
        let mut scope = self.clone();
        scope.file = self.file.filter(|&file| MemberKind::from(files[file].layout.kind()) == kind);
        if self.member.as_deref().and_then(MemberKind::of) != Some(kind) {
            scope.member = Some(kind.word().to_owned());
        }
        scope
    }

    /// Its files. One that is named outright has to be there, unless `may_be_absent`.
    pub fn files(
        &self,
        workspace: &mut Workspace,
        step: &StepId,
        may_be_absent: bool,
    ) -> Outcome<Vec<usize>> {
        if let Some(file) = self.file {
            return Ok(vec![file]);
        }
        let stages = self.stages.iter().map(Some).chain(self.stages.is_empty().then_some(None));
        let rooms = self.rooms.iter().map(|room| Some(room.map_or(Room::None, Room::Number)));
        let rooms = rooms.chain(self.rooms.is_empty().then_some(None));
        let mut files = Vec::new();
        for (stage, room) in stages.cartesian_product(rooms) {
            let pattern = stage.filter(|stage| stage.contains(['*', '?']));
            let stage = stage.filter(|_| pattern.is_none()).cloned();
            let mut selection = Selection { stage, room, member: self.member.clone() };
            let mut found = workspace.select(&selection)?;
            // A chunk of an event list or of collision says where to look.
            let first = found.first().map(|&file| &workspace.files[file].layout);
            if let Some(kind) = first.and_then(|layout| self.other_kind(layout)) {
                selection.member.get_or_insert_with(|| kind.word().to_owned());
                found = workspace.select(&selection)?;
            }
            if found.is_empty() && selection.member.is_none() && !self.magics.is_empty() {
                found = self.holders_without_layouts(workspace, &selection)?;
            }
            if let Some(pattern) = pattern.map(|it| WildMatch::new_case_insensitive(it)) {
                let stage = |file: usize| workspace.files[file].stage.as_deref();
                found.retain(|&file| stage(file).is_some_and(|stage| pattern.matches(stage)));
            } else if found.is_empty() && !may_be_absent {
                return Err(no_file(step, &selection).into());
            }
            files.extend(found);
        }
        if self.stages.len() > 1 || self.rooms.len() > 1 {
            files.sort_by_key(|&file| workspace.files[file].location().cloned());
            files.dedup();
        }
        if let Some((game, span)) = &step.patch.game {
            let is_ours = |&file: &usize| workspace.files[file].layout.game() == *game;
            if let Some(other) = files.first().filter(|_| !files.iter().any(is_ours)) {
                let other = &workspace.files[*other];
                let (name, found) = (other.name(), other.layout.game());
                let message = format!("this patch is for {game}, but {name} is of {found}");
                return Err(Diagnostic::error(span.clone(), message).into());
            }
            files.retain(is_ours);
        }
        Ok(files)
    }

    /// The event lists or collision that can hold its chunks, in a place that has no layout to ask.
    fn holders_without_layouts(
        &self,
        workspace: &mut Workspace,
        place: &Selection,
    ) -> Outcome<Vec<usize>> {
        let mut found = Vec::new();
        for kind in [MemberKind::Events, MemberKind::Collision] {
            let member = Some(kind.word().to_owned());
            found.extend(workspace.select(&Selection { member, ..place.clone() })?);
        }
        found.retain(|&file| {
            let layout = &workspace.files[file].layout;
            let own = layout.schema().chunk(self.magics[0], layout.kind());
            own.is_some() && self.other_kind(layout).is_none()
        });
        Ok(found)
    }

    /// The kind of member that has its chunks, if that is not the kind of `layout`.
    fn other_kind(&self, layout: &Layout) -> Option<MemberKind> {
        let magic = *self.magics.first()?;
        let has_it = |&kind: &Option<Kind>| layout.schema().chunk(magic, kind).is_some();
        let mut kinds = [layout.kind()].into_iter().chain(Kind::ALL.map(Some));
        kinds.find(has_it).map(MemberKind::from).filter(|&kind| kind != layout.kind().into())
    }

    pub fn holds(&self, chunk: &Chunk) -> bool {
        let is_it = |magic: &Magic| {
            *magic == chunk.magic() || self.layers.is_some() && *magic == chunk.base()
        };
        (self.magics.is_empty() || self.magics.iter().any(is_it))
            && self.layers.iter().all(|layers| layers.is_empty() || layers.contains(&chunk.layer()))
    }
}

fn magic(term: &Term) -> Result<Magic, Diagnostic> {
    let magic = match term.value() {
        Some(Value::Bytes(bytes)) => Magic::new(bytes),
        _ => term.as_str().and_then(Magic::new),
    };
    let help = || format!("`dzx explain {term}` finds a chunk by its title");
    magic
        .ok_or_else(|| term.error("a magic has three or four letters, as in \"ACTR\"").help(help()))
}

/// `3`, `None`, `Range(1, 6)` or a list of them. `Any` gives an empty list.
fn numbers(key: Key, term: &Term) -> Result<Vec<Option<u8>>, Diagnostic> {
    if term.is_word("Any") {
        return Ok(Vec::new());
    }
    let wrong = |term: &Term| {
        term.error(format!("`{}` cannot be {term}", key.name()))
            .help("it takes a number, None, Range(1, 6), a list of those, or Any".to_owned())
    };
    let number = |term: &Term| term.as_int()?.try_into().ok();
    let mut numbers = Vec::new();
    for item in term.one_or_many() {
        match (item.arguments("Range"), number(item)) {
            (Some([first, last]), _) => {
                let ends = number(first).zip(number(last)).filter(|(first, last)| first <= last);
                let (first, last): (u8, u8) = ends.ok_or_else(|| wrong(item))?;
                numbers.extend((first..=last).map(Some));
            }
            (_, Some(number)) => numbers.push(Some(number)),
            _ if item.value() == Some(Value::None) => numbers.push(None),
            _ => return Err(wrong(item)),
        }
    }
    if numbers.is_empty() { Err(wrong(term)) } else { Ok(numbers) }
}

fn no_file(step: &StepId, Selection { stage, room, member }: &Selection) -> Diagnostic {
    let words = [
        stage.as_ref().map(|stage| format!("stage {stage:?}")),
        room.map(|room| match room {
            Room::None => "the stage file".to_owned(),
            Room::Number(room) => format!("room {room}"),
        }),
        member.as_ref().map(|member| format!("member {member:?}")),
    ];
    let message = match &*words.into_iter().flatten().join(", ") {
        "" => "the source holds no layout".to_owned(),
        words => format!("the source has no layout for {words}"),
    };
    let help = "`dzx list` shows the stage and room of each layout".to_owned();
    step.error(message).help(help).remedy(Remedy::GiveBaseline)
}
