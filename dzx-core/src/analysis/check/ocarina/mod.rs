//! The checks that follow Ocarina of Time through each layer and age.

mod headers;
mod loading;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{
    Report,
    catalog::{Check, SceneCheck},
    context::Context,
    file::{File, Spot},
    finding::{Finding, Unchecked},
    rule::Rule,
};
use crate::{
    Game,
    analysis::ocarina::{
        assets::Assets,
        hazards::Hazards,
        scene::{Part, Row, Scene},
        space::Play,
    },
    diagnostic::Diagnostics,
    project::Location,
};

/// What these checks find, and the layouts of the scenes that the options do not pick.
pub(super) fn check<'a>(context: &Context<'a>) -> (Report, HashSet<&'a Location>) {
    let stages = context.stages().iter().filter(|stage| stage.game == Game::OcarinaOfTime);
    let stages: Vec<_> = stages.map(|stage| &stage.files).collect();
    let Some(&first) = stages.first().and_then(|files| files.first()) else {
        return Default::default();
    };
    let groups = stages.iter().map(|files| files.iter().map(|&file| &*file.document).collect());
    let options = &context.options.ocarina;
    let scenes = Scene::all(groups.collect(), options.scene);
    let others = scenes.iter().filter(|scene| !scene.is_picked(options));
    let passed_over = others.flat_map(Scene::parts).map(|part| part.location).collect();

    let rules = context.rules.get(&Game::OcarinaOfTime).into_iter().flatten();
    let checks = rules.flat_map(|rule| {
        rule.checks.iter().filter_map(move |check| match check {
            Check::Ocarina(check) => Some((check, rule)),
            _ => None,
        })
    });
    let checks: Vec<_> = checks.collect();
    let run = || -> Result<_, Diagnostics> {
        let assets = Assets::new(context.project, options)?;
        let checker = Checker {
            checks: &checks,
            assets: &assets,
            files: stages.iter().copied().flatten().map(|&file| (&file.location, file)).collect(),
            report: Report::default(),
            seen: HashSet::new(),
            gaps: BTreeMap::new(),
        };
        checker.run(&scenes)
    };
    let report = run().unwrap_or_else(|_| Report {
        unchecked: vec![Unchecked::new(
            first,
            "this game's own rules: one of its tables has mistakes",
        )],
        ..Report::default()
    });
    (report, passed_over)
}

/// A file, and a chunk and an entry of it as far as there are any.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct At<'a>(&'a Location, Option<usize>, Option<usize>);

impl<'a> From<Row<'a>> for At<'a> {
    fn from(row: Row<'a>) -> Self {
        Self(row.part.location, Some(row.place), Some(row.index))
    }
}

impl<'a> At<'a> {
    /// The command with this magic that runs in `layer`, or else the whole file.
    fn command(part: &Part<'a>, layer: u8, magic: &str) -> Self {
        Self(part.location, part.command(layer, magic).map(|command| command.0), None)
    }
}

struct Checker<'a> {
    checks: &'a [(&'a SceneCheck, &'a Arc<Rule>)],
    assets: &'a Assets<'a>,
    files: HashMap<&'a Location, &'a File>,
    report: Report,
    seen: HashSet<(&'a str, At<'a>, String)>,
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
                    picked.clone().for_each(|scene| {
                        headers::exits(&mut self, check, scene, scenes, &entrances)
                    });
                }
                SceneCheck::HeldObjects { most } => {
                    let first = picked.clone().flat_map(Scene::parts).next();
                    first
                        .into_iter()
                        .for_each(|first| loading::held_objects(&mut self, *most, first));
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
        Ok(self.finish())
    }

    /// Reports that `check` fails: once, however many layers and ages have the fault. `detail`
    /// tells it from others of its code at the same place.
    fn report(&mut self, check: &SceneCheck, at: impl Into<At<'a>>, detail: &str, message: String) {
        let at = at.into();
        let Some(file) = self.files.get(at.0) else { return };
        for (_, rule) in self.checks.iter().filter(|it| it.0 == check) {
            if self.seen.insert((&rule.code, at, detail.into())) {
                let spot = Spot { place: at.1, index: at.2, ..file.whole() };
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

    fn finish(mut self) -> Report {
        for (what, (locations, names)) in self.gaps {
            let names = Vec::from_iter(names).join(", ");
            let what = if names.is_empty() {
                what.into()
            } else {
                format!("{what} (in all that was read: {names})")
            };
            let files = locations.into_iter().filter_map(|location| self.files.get(location));
            self.report.unchecked.extend(files.map(|file| Unchecked::new(file, &what)));
        }
        self.report
    }
}
