//! Finds what would halt, crash or misbehave in the game. `docs/checks.md` lists the codes.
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
mod baseline;
mod catalog;
mod context;
mod edit;
mod engine;
mod exits;
mod extent;
mod file;
mod finding;
mod flags;
mod headers;
mod levels;
mod loading;
mod needs;
mod ocarina;
mod particles;
mod paths;
mod reach;
mod references;
mod rooms;
mod rule;
mod run;
mod select;
mod surface_uses;
mod surfaces;
mod validate;
mod values;

pub use edit::{newly_caused, newly_packed};
pub use finding::{Finding, Unchecked};
pub use levels::{CodeError, Levels};
pub use rule::{Rule, rules};

use crate::{
    diagnostic::{Error, Severity},
    project::{Location, Project, Reading, Selection},
};
use context::Context;
use extent::Extent;
use finding::Reachability;

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// A game to lay the project [over](Project::over) first.
    pub baseline: Option<&'a Project>,
    /// What to report on. It also says which stage of the baseline files belong to, if their paths
    /// do not.
    pub selection: Selection,
    /// The codes that are left out, or are errors.
    pub levels: Levels,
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
    /// What the source did not hold enough to decide.
    pub unchecked: Vec<Unchecked>,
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

    /// Applies the options to what the rules found.
    fn finish(&mut self, options: &Options, is_mod: bool) {
        // A mod has its reasons to change a place, so what is new there counts in full.
        if !is_mod {
            for finding in self.findings.iter_mut().filter(|it| it.reach != Reachability::Open) {
                if std::mem::replace(&mut finding.severity, Severity::Warning) == Severity::Error {
                    finding.message.push_str(" (nothing that dzx knows leads here)");
                }
            }
        }
        options.levels.apply(&mut self.findings);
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
        self.unchecked.retain(|unchecked| wanted(&unchecked.location));
        self.layouts.retain(wanted);
    }
}

/// Checks every layout of a project; for a mod over its game, only what is new is reported. The more
/// of a game it holds, the more can be decided, so narrow with [`Options::selection`] alone.
///
/// # Errors
/// A modder's own rules have mistakes, or a mod is for another game than its baseline.
pub fn run(project: &Project, options: &Options) -> Result<Report, Error> {
    let laid = options.baseline.map(|game| project.over(game, &options.selection));
    let project = &laid.as_ref().unwrap_or(project).with_its_scene();
    let compared = project.versions(Reading { siblings: true, ..Reading::default() });
    compared.require_one_game()?;
    let (before, extent) = (project.baseline(), Extent::of(project, &compared.errors));
    let files = baseline::Files::new(project, &compared.versions);
    let mut context = Context::new(project, options, files.current(), &extent)?;
    let mut report = match before {
        Some(game) => {
            let extent = Extent::of(game, &compared.errors);
            let before = context.with(game, files.old().collect(), &extent);
            context.original = Some(&before);
            let (old, mut report) = rayon::join(|| engine::run(&before), || engine::run(&context));
            files.keep_new(&mut report.findings, &old.findings);
            report.unchecked.extend(files.doubts());
            report
        }
        None => engine::run(&context),
    };
    let filter = project.filter(&options.selection);
    let is_stray = |location: &Location| project.is_unplaced() && project.holds(location);
    report.narrow(|it| !project.is_only_context(it) && (filter.matches(it) || is_stray(it)));
    report.finish(options, before.is_some());
    report.errors = compared.errors;
    if report.layouts.is_empty() && report.errors.is_empty() {
        report.errors.extend(project.clone().narrow(&options.selection).load().errors);
    }
    Ok(report)
}
