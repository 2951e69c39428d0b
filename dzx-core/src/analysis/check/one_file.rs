//! Checks one file of a project again and again, as it is being edited.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Mutex},
};

use super::{
    Finding, Options, Report,
    allow_deny::Levels,
    baseline::Versions,
    context::{Context, Coverage, GameRules},
    engine,
    file::File,
    memo::Memo,
    reachability,
};
use crate::{
    Game, Kind, Layout,
    analysis::{entry_ref::Place, flags},
    diagnostic::Error,
    formats::{MemberKind, names},
    project::{Document, Location, Project, Reading, Version},
};

/// A project with every file prepared for the rules. Checking one then runs them on that file alone,
/// among the stages that can bear on it.
pub(crate) struct FileChecker {
    project: Project,
    versions: Versions,
    rules: BTreeMap<Game, GameRules>,
    levels: Levels,
    coverage: Coverage,
    /// That of the game under a mod.
    original_coverage: Option<Coverage>,
    /// By name in lower case.
    stages: HashMap<String, Stage>,
    /// The findings of the game's own version of each file that has been checked.
    known: HashMap<Location, Vec<Finding>>,
    /// By position, for the files that have been checked since another last changed.
    memos: HashMap<usize, Memo>,
}

#[derive(Default)]
struct Stage {
    /// Positions in [`FileChecker::versions`].
    files: Vec<usize>,
    /// The save slots in which its entries can set flags.
    slots: HashSet<u16>,
}

impl FileChecker {
    /// Reads all of a project.
    pub fn new(project: &Project, options: &Options) -> Result<Self, Error> {
        let project = &project.including([MemberKind::Events]);
        let reading = Reading { siblings: true, lone_collision: true, ..Reading::default() };
        let compared = project.versions(reading);
        let versions = Versions::new(project, &compared.versions);
        let mut stages = HashMap::<_, Stage>::new();
        for (position, version) in versions.0.iter().enumerate() {
            let Some(file) = version.current().or(version.old()) else { continue };
            let stage = stages.entry(stage_key(file)).or_default();
            stage.files.push(position);
            stage.slots.extend(slots(file));
        }
        Ok(Self {
            rules: GameRules::load(project, versions.current())?,
            levels: Levels::new(project.options().schemas, options)?,
            coverage: Coverage::of(project, &compared.errors),
            original_coverage: project.baseline().map(|game| Coverage::of(game, &compared.errors)),
            project: project.clone(),
            known: HashMap::new(),
            memos: HashMap::new(),
            versions,
            stages,
        })
    }

    /// Takes the project's own file at `location` to hold `layout` from now on. Gives whether that can
    /// be written as bytes, where that has become known.
    pub fn update(&mut self, location: &Location, layout: Layout) -> Option<bool> {
        let position = self.position(location)?;
        let (Version::Kept(file) | Version::Added(file) | Version::Replaced { new: file, .. }) =
            &mut self.versions.0[position]
        else {
            return None;
        };
        let is_collision = location.member_kind() == MemberKind::Collision;
        self.memos.retain(|&it, _| it == position && !is_collision);
        if is_collision {
            let mut siblings = file.siblings.clone();
            Arc::make_mut(&mut siblings).collision.set(location.tree_path(), Ok(layout.into()));
            file.set_siblings(siblings);
            return None;
        }
        let (location, siblings) = (location.clone(), file.document.siblings.clone());
        let (original, warnings) = Default::default();
        let document = Arc::new(Document { location, layout, original, warnings, siblings });
        file.set_document(document);
        self.stages.get_mut(&stage_key(file))?.slots.extend(slots(file));
        Some(file.size > 0)
    }

    /// What [`run`](super::run) finds in one file, which holds `layout`, without the spans.
    pub fn check(&mut self, location: &Location, layout: &Layout) -> Vec<Finding> {
        let findings = self.run(location).into_iter();
        if location.member_kind() != MemberKind::Collision {
            return findings.collect();
        }
        findings.filter(Finding::is_in_collision).flat_map(|it| in_collision(it, layout)).collect()
    }

    fn run(&mut self, location: &Location) -> Vec<Finding> {
        let Some(position) = self.position(location) else { return Vec::new() };
        let mut memo = self.memos.remove(&position).unwrap_or_default();
        memo.advance();
        let (memo, version) = (Mutex::new(memo), &self.versions.0[position]);
        let Some(file) = version.current() else { return Vec::new() };
        let location = &file.location;
        let run = |context: &Context| {
            let mut findings = engine::run(context, &Default::default()).findings;
            findings.retain(|it| context.focus.is_some_and(|focus| focus.location == it.location));
            findings
        };
        let game = self.project.baseline().zip(self.original_coverage.as_ref());
        let before = game.map(|(game, coverage)| {
            let is_known = self.known.contains_key(location);
            // Once its own findings are known, the rules only look at the stage of the old file.
            let around = version.old().map(|old| self.around(old, !is_known)).unwrap_or_default();
            let mut before = Context::new(
                game,
                coverage,
                &self.rules,
                around.into_iter().filter_map(Version::old),
            );
            before.focus = version.old();
            before
        });
        let around = self.around(file, true).into_iter().filter_map(Version::current);
        let mut context = Context::new(&self.project, &self.coverage, &self.rules, around);
        (context.focus, context.original) = (Some(file), before.as_ref());
        context.memo = Some(&memo);

        let mut report = Report { findings: run(&context), ..Report::default() };
        let mut known = self.known.get(location).cloned();
        if let Some(before) = &before {
            self.versions.keep_new(&mut report.findings, known.get_or_insert_with(|| run(before)));
        }
        if let Some((stage, file)) = context.file(location).filter(|_| !report.findings.is_empty())
        {
            reachability::mark(&context, stage, file, &mut report.findings);
        }
        report.finish(&Options::default(), &self.levels, before.is_some());
        self.known.extend(known.map(|known| (location.clone(), known)));
        self.memos.extend(memo.into_inner().ok().map(|memo| (position, memo)));
        report.findings
    }

    /// Collision is checked as a part of the room that loads it.
    fn position(&self, location: &Location) -> Option<usize> {
        let stage = self.stages.get(&location.stage().unwrap_or_default().to_lowercase())?;
        let find = |is_it: &dyn Fn(&File) -> bool| {
            stage.files.iter().copied().find(|&it| self.versions.0[it].current().is_some_and(is_it))
        };
        let loads_it = |it: &File| it.is(Kind::Room) && it.location.room() == location.room();
        find(&|it| it.location == *location)
            .or_else(|| find(&loads_it).filter(|_| names::is_room_collision(location.tree_path())))
    }

    /// The files of a file's stage; with `others`, also those that its exits lead to and those that
    /// can share its flags. They are in the project's order.
    fn around(&self, file: &File, others: bool) -> Vec<&Version<File>> {
        let own = stage_key(file);
        let Some(Stage { slots, .. }) = self.stages.get(&own) else { return Vec::new() };
        let entered: HashSet<_> = file.exits().map(|(_, exit)| exit.stage.to_lowercase()).collect();
        let bears = |(name, stage): &(&String, &Stage)| {
            **name == own || others && (entered.contains(*name) || !stage.slots.is_disjoint(slots))
        };
        let mut positions =
            Vec::from_iter(self.stages.iter().filter(bears).flat_map(|it| &it.1.files));
        positions.sort_unstable();
        positions.into_iter().map(|&it| &self.versions.0[it]).collect()
    }
}

/// A finding about a room's collision, on each field of `layout` that causes it.
fn in_collision(finding: Finding, layout: &Layout) -> Vec<Finding> {
    let Some((name, number)) = finding.surface else {
        return Vec::from_iter((layout.kind() != Some(Kind::Plc)).then_some(finding));
    };
    let mut found = Vec::new();
    for (place, chunk) in layout.chunks().iter().enumerate() {
        for (index, entry) in chunk.entries().enumerate() {
            if entry.references().any(|it| it.field.name() == name && it.number == number) {
                let (chunk_place, index, field) = (Some(place), Some(index), Some(name));
                found.push(Finding { chunk_place, index, field, ..finding.clone() });
            }
        }
    }
    found
}

fn stage_key(file: &File) -> String {
    file.location.stage().unwrap_or_default().to_lowercase()
}

/// The save slot that a stage file names, and those to which a file's entries are tied.
fn slots(file: &File) -> impl Iterator<Item = u16> {
    let retail = || Place::of(&file.layout, &file.location).save_slot.map(u16::from);
    let own = file.is(Kind::Stage).then(|| flags::save_slot(&file.layout).or_else(retail));
    let referrals = file.layout.schema().roles().iter().flat_map(|role| file.referrals(&role.name));
    let fixed = referrals.filter_map(|(_, referral)| referral.reference.about.save_slot);
    own.flatten().into_iter().chain(fixed.map(u16::from))
}
