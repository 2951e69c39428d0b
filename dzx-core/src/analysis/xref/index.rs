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
        let (project, mut stages) =
            (project.whole().with_neighbours().including([MemberKind::Events]), BTreeMap::new());
        for name in project.stage_names() {
            stages.entry(name.to_lowercase()).or_insert_with(|| Stage {
                name: name.to_owned(),
                documents: OnceLock::new(),
                flags: OnceLock::new(),
            });
        }
        Self { project, stages, documents: OnceLock::new(), flags: OnceLock::new() }
    }

    /// The view from `layout`, which takes the place of whatever the project has at `location`.
    pub fn view<'a>(&'a self, location: &'a Location, layout: &'a Layout) -> View<'a> {
        let others = location.stage().map(|stage| self.stage(stage)).unwrap_or_default();
        let others = others.iter().filter(|it| it.location != *location);
        let files = others.map(|it| (&it.location, &it.layout));
        let stage = StageFiles::new([(location, layout)].into_iter().chain(files).collect());
        View { index: self, location, layout, stage, own_flags: OnceLock::new() }
    }

    pub(crate) fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.stages.values().map(|stage| &*stage.name)
    }

    /// The files of one stage that can be read.
    pub(crate) fn stage(&self, name: &str) -> &[Arc<Document>] {
        let is_it = |stage: Option<&str>| stage.is_some_and(|it| it.eq_ignore_ascii_case(name));
        let load = || {
            let is_wanted = |info: &PathInfo| is_it(info.stage.as_deref());
            let reading = Reading { files: Some(&is_wanted), ..Reading::default() };
            let mut documents = self.project.load_only(reading).documents;
            documents.retain(|it| is_it(it.location.stage()));
            documents
        };
        self.stages.get(&name.to_lowercase()).map_or(&[], |it| it.documents.get_or_init(load))
    }

    /// Every file that can be read.
    pub(crate) fn documents(&self) -> &[Arc<Document>] {
        self.documents.get_or_init(|| self.project.load_only(Reading::default()).documents)
    }
}

impl<'a> View<'a> {
    /// The files of any stage.
    pub(super) fn stage_named(&self, name: &str) -> StageFiles<'a> {
        if self.location.stage().is_some_and(|own| own.eq_ignore_ascii_case(name)) {
            return StageFiles::new(self.stage.files.clone());
        }
        StageFiles::new(
            self.index.stage(name).iter().map(|it| (&it.location, &it.layout)).collect(),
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
