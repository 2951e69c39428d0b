//! The checks that follow Ocarina of Time through each layer and age.

mod headers;
mod loading;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    iter::repeat,
    sync::Arc,
};

use super::{
    Report,
    catalog::{Check, SceneCheck},
    context::Context,
    file::Spot,
    finding::Finding,
    rule::Rule,
};
use crate::{
    Game,
    analysis::ocarina::{
        Options,
        assets::Assets,
        hazards::Hazards,
        scene::{Part, Row, Scene},
        space::Play,
    },
    diagnostic::{Diagnostics, words::join},
    project::Location,
};

/// What these checks find, and the layouts of the scenes that the options do not pick.
pub(super) fn check<'a>(
    context: &Context<'a>,
    options: &Options,
) -> (Report, HashSet<&'a Location>) {
    let mut stages = context.stages.iter().filter(|it| it.game == Game::OcarinaOfTime).peekable();
    let Some(&first) = stages.peek() else { return Default::default() };
    let groups = stages.map(|stage| stage.files.iter().map(|file| &*file.document).collect());
    let scenes = Scene::all(groups.collect(), options.scene);
    let others = scenes.iter().filter(|scene| !scene.is_picked(options));
    let unpicked = others.flat_map(Scene::parts).map(|part| part.location).collect();

    let all = first.rules.rules.iter().flat_map(|rule| rule.checks.iter().zip(repeat(rule)));
    let checks = Vec::from_iter(all.filter_map(|(check, rule)| match check {
        Check::Ocarina(check) => Some((check, rule)),
        _ => None,
    }));
    let checked = Assets::new(context.project, options).and_then(|assets| {
        let (report, seen, gaps) = Default::default();
        Checker { context, checks: &checks, assets: &assets, report, seen, gaps }.run(&scenes)
    });
    let report = checked.unwrap_or_else(|_| {
        let mut report = Report::default();
        let what = "this game's own rules: one of its tables has mistakes";
        report.skip(&first.files[0].location, what);
        report
    });
    (report, unpicked)
}

/// A file, with the index of a chunk and of an entry where a fault is in one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site<'a>(&'a Location, Option<usize>, Option<usize>);

impl<'a> From<Row<'a>> for Site<'a> {
    fn from(row: Row<'a>) -> Self {
        Self(row.part.location, Some(row.place), Some(row.index))
    }
}

impl<'a> Site<'a> {
    fn file(part: &Part<'a>) -> Self {
        Self(part.location, None, None)
    }

    /// The command with this magic that runs in `layer`, or else the whole file.
    fn command(part: &Part<'a>, layer: u8, magic: &str) -> Self {
        Self(part.location, part.command(layer, magic).map(|command| command.0), None)
    }
}

/// Runs the checks of all scenes, and reports each fault once.
struct Checker<'a> {
    context: &'a Context<'a>,
    checks: &'a [(&'a SceneCheck, &'a Arc<Rule>)],
    assets: &'a Assets<'a>,
    report: Report,
    seen: HashSet<(&'a str, Site<'a>, String)>,
    /// What could not be decided: the layouts concerned, and the actors or objects to blame.
    gaps: BTreeMap<&'static str, (BTreeSet<&'a Location>, BTreeSet<String>)>,
}

impl<'a> Checker<'a> {
    fn run(mut self, scenes: &'a [Scene<'a>]) -> Result<Report, Diagnostics> {
        let (assets, checks) = (self.assets, self.checks.iter().map(|it| it.0));
        let picked = scenes.iter().filter(|scene| scene.is_picked(assets.options));
        for check in checks.clone() {
            match check {
                SceneCheck::Entrances { .. } => {
                    let entrances = assets.entrances()?;
                    for scene in picked.clone() {
                        headers::exits(&mut self, check, scene, scenes, &entrances);
                    }
                }
                SceneCheck::HeldObjects { most } => {
                    if let Some(first) = picked.clone().flat_map(Scene::parts).next() {
                        loading::held_objects(&mut self, *most, first);
                    }
                }
                _ => picked.clone().for_each(|scene| headers::headers(&mut self, check, scene)),
            }
        }
        // An edit is only checked for errors, and so need not read any object.
        let reads_objects = checks.clone().any(|it| matches!(it, SceneCheck::Segments(_)));
        let hazards = reads_objects.then(|| Hazards::new(assets)).transpose()?;
        for play in picked.flat_map(|scene| Play::all(assets, scene)) {
            loading::play(&mut self, &play, hazards.as_ref());
        }
        for (what, (locations, names)) in self.gaps {
            let names = join(names, ", ");
            let what = match &*names {
                "" => what.into(),
                _ => format!("{what} (in all that was read: {names})"),
            };
            self.report.unchecked.insert(what, locations.into_iter().cloned().collect());
        }
        Ok(self.report)
    }

    /// Reports that `check` fails: once, however many layers and ages have the fault. `detail`
    /// tells it from others of its code at the same place.
    fn report(
        &mut self,
        check: &SceneCheck,
        at: impl Into<Site<'a>>,
        detail: &str,
        message: String,
    ) {
        let at = at.into();
        let Some((_, file)) = self.context.file(at.0) else { return };
        for (_, rule) in self.checks.iter().filter(|it| it.0 == check) {
            if self.seen.insert((&rule.code, at, detail.into())) {
                let spot = Spot { chunk_index: at.1, index: at.2, ..file.whole() };
                let finding =
                    self.report.findings.push_mut(Finding::new(rule, spot, message.clone()));
                finding.detail = detail.into();
                // Many actors of a room can lack one object.
                if *check == SceneCheck::ObjectsLoaded {
                    finding.group = Some(format!("{:?} {detail}", finding.layer));
                }
            }
        }
    }

    /// Notes that `what` could not be decided about `part`, and gives the names to list with it.
    fn skip(&mut self, part: &Part<'a>, what: &'static str) -> &mut BTreeSet<String> {
        let (locations, names) = self.gaps.entry(what).or_default();
        locations.insert(part.location);
        names
    }
}
