//! Finds what would halt, crash or misbehave in the game. `docs/checks.md` is the guide.
//!
//! ```no_run
//! use dzx_core::{Project, check};
//!
//! let report = check::run(&Project::open("game.iso")?, &check::Options::default())?;
//! for finding in &report.findings {
//!     println!("{finding}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The rules are data, in each game's `tables/rules.ron`.

mod actors;
mod after_edit;
mod allow_deny;
mod baseline;
mod catalog;
mod context;
mod engine;
mod events;
mod exits;
mod file;
mod finding;
mod flags;
mod headers;
mod loading;
mod memo;
mod needs;
mod ocarina;
mod one_file;
mod one_stage;
mod particles;
mod paths;
mod reachability;
mod references;
mod rooms;
mod rule;
mod run;
mod select;
mod surfaces;
mod validate;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use after_edit::newly_caused_by;
pub use after_edit::{newly_caused, newly_packed};
use allow_deny::Levels;
pub(crate) use allow_deny::known_code;
use context::{Context, Coverage, GameRules};
pub use finding::Finding;
use finding::Reachability;
pub(crate) use one_file::FileChecker;
pub(crate) use one_stage::StageChecker;
pub use rule::{Rule, rules};

use crate::{
    diagnostic::{Error, Severity},
    formats::MemberKind,
    project::{Location, Project, Reading, Selection},
};

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// A game to lay the project [over](Project::over) first.
    pub baseline: Option<&'a Project>,
    /// What to report on. It also says which stage of the baseline files belong to, if their paths
    /// do not.
    pub selection: Selection,
    /// The codes to leave out, in any letter case. `warnings` means all of them, and a code
    /// outranks it.
    pub allow: Vec<String>,
    /// The codes that are errors, in the same way.
    pub deny: Vec<String>,
    /// Also report leftovers: what is harmless, or lies where the player cannot get.
    pub leftovers: bool,
    /// What Ocarina of Time's files do not say.
    pub ocarina: crate::analysis::ocarina::Options,
}

/// The outcome of a check.
#[derive(Debug, Default)]
pub struct Report {
    /// In the order of files, chunks and entries.
    pub findings: Vec<Finding>,
    /// What the source did not hold enough to decide, and why, with the layouts concerned.
    pub unchecked: BTreeMap<String, BTreeSet<Location>>,
    /// How many findings were left out as [leftovers](Options::leftovers).
    pub leftovers: usize,
    /// The files that could not be read.
    pub errors: Vec<Error>,
    /// The layouts that were checked, those of the baseline under a mod included.
    pub layouts: Vec<Location>,
}

impl Report {
    /// How many findings are errors. The check has failed if any is.
    pub fn error_count(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
    }

    /// Records that `what` could not be decided about a layout.
    fn skip(&mut self, location: &Location, what: &str) {
        match self.unchecked.get_mut(what) {
            Some(locations) => _ = locations.insert(location.clone()),
            None => _ = self.unchecked.insert(what.into(), [location.clone()].into()),
        }
    }

    /// Applies the options to what the rules found.
    fn finish(&mut self, options: &Options, levels: &Levels, is_mod: bool) {
        // A mod has its reasons to change a place, so what is new there counts in full.
        if !is_mod {
            for finding in self.findings.iter_mut().filter(|it| it.reach != Reachability::Open) {
                if std::mem::replace(&mut finding.severity, Severity::Warning) == Severity::Error {
                    finding.message.push_str(" (nothing that dzx knows leads here)");
                }
            }
        }
        levels.apply(&mut self.findings);
        if !is_mod && !options.leftovers {
            // Whoever picks one stage wants to hear about it, even if nothing leads there.
            let is_one_stage = self.layouts.iter().all(|it| it.stage() == self.layouts[0].stage());
            let least = if is_one_stage { Reachability::Harmless } else { Reachability::Unentered };
            self.leftovers = self.findings.extract_if(.., |it| it.reach >= least).count();
        }
        finding::fold(&mut self.findings);
    }

    /// Keeps only what concerns the layouts that are `wanted`.
    fn narrow(&mut self, wanted: impl Fn(&Location) -> bool) {
        self.findings.retain(|finding| wanted(&finding.location));
        self.unchecked.values_mut().for_each(|locations| locations.retain(&wanted));
        self.unchecked.retain(|_, locations| !locations.is_empty());
        self.layouts.retain(wanted);
    }
}

/// Checks every layout of a project; for a mod over its game, only what is new is reported. The more
/// of a game it holds, the more can be decided, so narrow with [`Options::selection`] alone.
///
/// # Errors
/// A modder's own rules have mistakes, a mod is for another game than its baseline, or a code is
/// unknown or both allowed and denied.
pub fn run(project: &Project, options: &Options) -> Result<Report, Error> {
    run_reading(project, options, true)
}

/// Without `siblings`, what depends on collision or on an archive's other members is left unchecked.
pub(crate) fn run_reading(
    project: &Project,
    options: &Options,
    siblings: bool,
) -> Result<Report, Error> {
    let levels = Levels::new(project.options().schemas, options)?;
    let laid = options.baseline.map(|game| project.over(game, &options.selection));
    let project =
        &laid.as_ref().unwrap_or(project).with_its_scene().including([MemberKind::Events]);
    let compared =
        project.versions(Reading { siblings, lone_collision: true, ..Reading::default() });
    compared.require_one_game()?;
    let versions = baseline::Versions::new(project, &compared.versions);
    let rules = GameRules::load(project, versions.current())?;
    let coverage = Coverage::of(project, &compared.errors);
    let original = project.baseline().map(|game| (game, Coverage::of(game, &compared.errors)));
    let before = original.as_ref().map(|it| Context::new(it.0, &it.1, &rules, versions.old()));
    let mut context = Context::new(project, &coverage, &rules, versions.current());
    context.original = before.as_ref();
    let check = |context: &Context| engine::run(context, &options.ocarina);
    let mut report = match &before {
        Some(before) => {
            let (old, mut report) = rayon::join(|| check(before), || check(&context));
            versions.keep_new(&mut report.findings, &old.findings);
            versions.unchecked().for_each(|(file, what)| report.skip(&file.location, what));
            report
        }
        None => check(&context),
    };
    let filter = project.including([MemberKind::Collision]).filter(&options.selection);
    let is_stray = |location: &Location| project.is_unplaced() && project.holds(location);
    report.narrow(|it| !project.is_only_context(it) && (filter.matches(it) || is_stray(it)));
    engine::annotate(&context, &mut report.findings);
    report.finish(options, &levels, project.baseline().is_some());
    report.errors = compared.errors;
    if report.layouts.is_empty() && report.errors.is_empty() {
        report.errors.extend(project.clone().narrow(&options.selection).load().errors);
    }
    Ok(report)
}
