//! Checks one stage again and again, as it is being edited, without reading the rest of the game.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Mutex},
};

use super::{
    Finding, Options, Report,
    allow_deny::Levels,
    baseline::Versions,
    context::{Context, Coverage, GameRules, Settled},
    engine,
    file::File,
    reachability,
};
use crate::{
    Game, Kind,
    diagnostic::Error,
    project::{Document, Location, PathInfo, Project, Reading, Version},
};

/// It reads another stage only where an edited exit leads, so it misses what only the rest of the game
/// can show, such as a flag that is shared with another stage.
pub(crate) struct StageChecker {
    /// In lower case. With none, the project is checked whole.
    stage: Option<String>,
    /// The stage and room of each file that an edited exit has led to.
    destinations: HashSet<(String, Option<u8>)>,
    versions: Versions,
    rules: BTreeMap<Game, GameRules>,
    /// The findings of the game under a mod, among the files that have been read.
    known: Option<Vec<Finding>>,
    settled: Mutex<Settled>,
}

impl StageChecker {
    pub fn new(stage: Option<&str>) -> Self {
        let (destinations, rules, known, settled) = Default::default();
        let (stage, versions) = (stage.map(str::to_lowercase), Versions(Vec::new()));
        Self { stage, destinations, versions, rules, known, settled }
    }

    /// What [`run`](super::run) finds in the stage, without the spans. From one call to the next,
    /// `project` may differ only in its edited documents.
    pub fn check(&mut self, project: &Project) -> Result<Vec<Finding>, Error> {
        let mut errors = self.read(project);
        if self.follow_edited_exits() {
            (errors, self.known) = (self.read(project), None);
        }
        if self.rules.is_empty() {
            self.rules = GameRules::load(project, self.versions.current())?;
        }
        let coverage = |project| {
            let mut coverage = Coverage::of(project, &errors);
            for (stage, rooms) in &coverage.rooms {
                let unread = rooms.iter().filter(|&&room| !self.reads(stage, Some(room)));
                coverage.unread.extend(unread.map(|&room| (stage.clone(), room)));
            }
            coverage
        };
        let (own, original) = (coverage(project), project.baseline().map(|it| (it, coverage(it))));
        let Self { versions, rules, known, stage, settled, .. } = self;
        let before = original.as_ref().map(|it| Context::new(it.0, &it.1, rules, versions.old()));
        let mut context = Context::new(project, &own, rules, versions.current());
        (context.original, context.settled) = (before.as_ref(), Some(&*settled));
        let run = |context: &Context| engine::run(context, &Default::default());
        let mut report: Report = run(&context);
        let is_own = |it: &Location| stage.is_none() || it.stage().map(str::to_lowercase) == *stage;
        report.narrow(|it| is_own(it) && !project.is_only_context(it));
        if let Some(before) = before.as_ref().filter(|_| !report.findings.is_empty()) {
            let known = known.get_or_insert_with(|| run(before).findings);
            versions.keep_new(&mut report.findings, known);
        }
        for findings in report.findings.chunk_by_mut(|a, b| a.location == b.location) {
            if let Some((stage, file)) = context.file(&findings[0].location) {
                reachability::mark(&context, stage, file, findings);
            }
        }
        let allowed = project.manifest().map_or(&[][..], |it| &it.allow);
        report.findings.retain(|it| !allowed.iter().any(|own| own.eq_ignore_ascii_case(it.code())));
        let options = Options::default();
        report.finish(
            &options,
            &Levels::new(project.options().schemas, &options)?,
            before.is_some(),
        );
        Ok(report.findings)
    }

    fn reads(&self, stage: &str, room: Option<u8>) -> bool {
        let stage = stage.to_lowercase();
        self.stage.as_ref().is_none_or(|own| *own == stage)
            || self.destinations.contains(&(stage, room))
    }

    /// Prepares the files that are new or have been edited. Gives the errors of those that it cannot read.
    fn read(&mut self, project: &Project) -> Vec<Error> {
        let is_wanted = |info: &PathInfo| match &info.stage {
            Some(stage) => self.reads(stage, info.room),
            None => self.stage.is_none(),
        };
        let compared = project.versions(Reading {
            siblings: true,
            files: Some(&is_wanted),
            ..Reading::default()
        });
        let address = |it: Option<&Arc<Document>>| it.map(Arc::as_ptr);
        let key = |it: &Version<File>| {
            [it.old(), it.current()].map(|it| address(it.map(|it| &it.document)))
        };
        let mut prepared: HashMap<_, _> =
            self.versions.0.drain(..).map(|it| (key(&it), it)).collect();
        let mut fresh = Vec::<&Arc<Document>>::new();
        for version in &compared.versions {
            match prepared.remove(&[version.old(), version.current()].map(address)) {
                Some(same) => self.versions.0.push(same),
                None => {
                    fresh.extend(version.current());
                    self.versions.0.extend(Versions::new(project, std::slice::from_ref(version)).0)
                }
            }
        }
        // Only an edit to a room's layout leaves what was found elsewhere standing.
        let gone = Vec::from_iter(prepared.values().filter_map(|it| Some(&it.current()?.document)));
        let holds = gone.len() == fresh.len()
            && fresh.iter().all(|it| it.layout.kind() == Some(Kind::Room));
        if let Ok(settled) = self.settled.get_mut() {
            settled.retain(|key, _| holds && gone.iter().all(|it| Arc::as_ptr(it).addr() != key.0));
        }
        compared.errors
    }

    /// To be called when collision has been edited, on which spawns of other rooms may stand.
    pub fn floors_have_changed(&mut self) {
        self.settled = Mutex::default();
    }

    /// Notes where the exits lead that differ from the old files'. Says whether that is anywhere new.
    fn follow_edited_exits(&mut self) -> bool {
        let mut reached = Vec::new();
        for version in self.versions.0.iter().filter(|it| !matches!(it, Version::Kept(_))) {
            let is_own = |it: &&File| it.location.stage().map(str::to_lowercase) == self.stage;
            let Some(new) = version.current().filter(is_own) else { continue };
            let old: HashSet<_> =
                version.old().into_iter().flat_map(File::exits).map(|it| it.0.entry()).collect();
            for (_, exit) in new.exits().filter(|(spot, _)| !old.contains(&spot.entry())) {
                let rooms = [None, exit.room.number.try_into().ok()];
                reached.extend(rooms.map(|room| (exit.stage.to_lowercase(), room)));
            }
        }
        reached.retain(|(stage, room)| !self.reads(stage, *room));
        let is_new = !reached.is_empty();
        self.destinations.extend(reached);
        is_new
    }
}
