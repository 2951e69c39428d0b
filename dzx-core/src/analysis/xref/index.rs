//! The files that references lead into, read a stage at a time.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use super::flags::{self, FlagUses};
use crate::{
    Layout,
    analysis::{
        entry_ref::Place,
        flags::{Home, Inventory, save_slot},
        references::{Resolver, StageLayout},
    },
    formats::MemberKind,
    project::{Document, Location, PathInfo, Project, Reading},
};

/// A project, ready for questions. Each stage is read when a question first needs it, and is then
/// kept, so make a new index once the project has changed.
pub struct Index {
    project: Project,
    /// By name in lower case.
    stages: BTreeMap<String, Stage>,
    documents: OnceLock<Vec<Arc<Document>>>,
    flags: OnceLock<Option<FlagUses>>,
}

struct Stage {
    name: String,
    documents: OnceLock<Vec<Arc<Document>>>,
    /// Apart, since it is large and few questions need it.
    collision: OnceLock<Vec<Arc<Document>>>,
    flags: OnceLock<Option<FlagUses>>,
}

/// One layout among the other files of its project.
pub struct View<'a> {
    pub(super) index: &'a Index,
    pub(super) location: &'a Location,
    pub(super) layout: &'a Layout,
    /// Its stage, in which it is file 0.
    pub(super) stage: StageFiles<'a>,
    own_flags: OnceLock<Option<FlagUses>>,
}

/// The files of one stage.
pub(super) struct StageFiles<'a> {
    pub files: Vec<(&'a Location, &'a Layout)>,
    /// It numbers files as `files` does.
    pub resolver: Resolver<'a>,
}

impl Index {
    /// Reads nothing yet. A narrowed project is taken whole, and a lone file with the rest of its stage.
    pub fn new(project: &Project) -> Self {
        let project =
            project.whole().with_neighbours().of_kinds([MemberKind::Layout, MemberKind::Events]);
        let mut stages = BTreeMap::new();
        for name in project.stage_names() {
            stages.entry(name.to_lowercase()).or_insert_with(|| Stage {
                name: name.to_owned(),
                documents: OnceLock::new(),
                collision: OnceLock::new(),
                flags: OnceLock::new(),
            });
        }
        Self { project, stages, documents: OnceLock::new(), flags: OnceLock::new() }
    }

    /// The view from `layout`, which takes the place of whatever the project has at `location`.
    pub fn view<'a>(&'a self, location: &'a Location, layout: &'a Layout) -> View<'a> {
        // A collision may keep its surfaces in another file.
        let own = Some(layout.kind().into()).filter(|&kind| kind == MemberKind::Collision);
        let kinds = [MemberKind::Layout].into_iter().chain(own);
        let others =
            kinds.flat_map(|kind| self.members(location.stage().unwrap_or_default(), kind));
        let files =
            others.filter(|it| it.location != *location).map(|it| (&it.location, &it.layout));
        let stage = StageFiles::new([(location, layout)].into_iter().chain(files).collect());
        View { index: self, location, layout, stage, own_flags: OnceLock::new() }
    }

    pub(crate) fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.stages.values().map(|stage| &*stage.name)
    }

    /// The layouts and event lists of one stage that can be read.
    pub(crate) fn stage(&self, name: &str) -> &[Arc<Document>] {
        self.members(name, MemberKind::Layout)
    }

    /// Those of its files among which are the members of this kind.
    pub(crate) fn members(&self, name: &str, kind: MemberKind) -> &[Arc<Document>] {
        let is_it = |stage: Option<&str>| stage.is_some_and(|it| it.eq_ignore_ascii_case(name));
        let Some(stage) = self.stages.get(&name.to_lowercase()) else { return &[] };
        let is_collision = kind == MemberKind::Collision;
        let load = || {
            let project = if is_collision { &self.project.of_kinds([kind]) } else { &self.project };
            let is_wanted = |info: &PathInfo| is_it(info.stage.as_deref());
            let reading = Reading { files: Some(&is_wanted), ..Reading::default() };
            let mut documents = project.load_only(reading).documents;
            documents.retain(|it| is_it(it.location.stage()));
            documents
        };
        if is_collision { &stage.collision } else { &stage.documents }.get_or_init(load)
    }

    /// Every layout and event list that can be read.
    pub(crate) fn documents(&self) -> &[Arc<Document>] {
        self.documents.get_or_init(|| self.project.load_only(Reading::default()).documents)
    }
}

impl<'a> View<'a> {
    /// Does now the slow reading that a question about flags would wait for.
    pub(crate) fn read_ahead(&self) {
        self.game_flags();
    }

    /// The files of any stage.
    pub(super) fn stage_named(&self, name: &str) -> StageFiles<'a> {
        if self.location.stage().is_some_and(|own| own.eq_ignore_ascii_case(name)) {
            return StageFiles::new(self.stage.files.clone());
        }
        StageFiles::new(
            self.index.stage(name).iter().map(|it| (&it.location, &it.layout)).collect(),
        )
    }

    /// The same with its collision.
    pub(super) fn whole_stage(&self, name: &str) -> StageFiles<'a> {
        let is_own = self.location.stage().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let all = [MemberKind::Layout, MemberKind::Collision]
            .into_iter()
            .flat_map(|kind| self.index.members(name, kind));
        let others =
            all.filter(|it| it.location != *self.location).map(|it| (&it.location, &it.layout));
        StageFiles::new(
            is_own.then_some((self.location, self.layout)).into_iter().chain(others).collect(),
        )
    }

    pub(super) fn home(&self) -> Home {
        let slot =
            self.stage.resolver.stage_file().and_then(|it| save_slot(self.stage.files[it].1));
        Home::new(Place::of(self.layout, self.location), slot)
    }

    /// The uses of flags in its own layout, as that is now.
    pub(super) fn own_flags(&self) -> Option<&FlagUses> {
        let rules = flags::rules(self.layout.schema())?;
        let survey = || Some(FlagUses::of_layout(rules, self.location, self.layout));
        self.own_flags.get_or_init(survey).as_ref()
    }

    /// Those in its stage, as the project has it.
    pub(super) fn stage_flags(&self) -> Option<&'a FlagUses> {
        let (name, rules) = (self.location.stage()?, flags::rules(self.layout.schema())?);
        let survey = || Some(FlagUses::of_documents(rules, self.index.stage(name)));
        self.index.stages.get(&name.to_lowercase())?.flags.get_or_init(survey).as_ref()
    }

    /// Those in the whole project, which this reads.
    pub(super) fn game_flags(&self) -> Option<&'a FlagUses> {
        let (Index { project, flags, .. }, rules) =
            (self.index, flags::rules(self.layout.schema())?);
        flags
            .get_or_init(|| Some(FlagUses::of_game(rules, Inventory::load(project), self.layout)))
            .as_ref()
    }
}

impl<'a> StageFiles<'a> {
    fn new(files: Vec<(&'a Location, &'a Layout)>) -> Self {
        let layouts = files.iter().map(|(at, layout)| StageLayout::at(layout, at));
        // A mistake in a modder's own table is for `check` to report.
        let resolver = Resolver::new(layouts.clone())
            .unwrap_or_else(|_| Resolver::with(layouts.collect(), Arc::default()));
        Self { files, resolver }
    }
}
