//! Finds what would halt, crash or misbehave in the game. `docs/checks.md` lists the codes.
//!
//! ```no_run
//! use dzx_core::{check, source::Source};
//!
//! let report = check::run(&Source::open("game.iso")?, &check::Options::default())?;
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
mod file;
mod finding;
mod flags;
mod headers;
mod levels;
mod load;
mod loading;
mod needs;
mod ocarina;
mod particles;
mod paths;
pub(crate) mod placing;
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

use std::collections::HashMap;

pub use edit::{newly_caused, newly_packed};
pub use finding::{Finding, Unchecked};
pub use levels::{CodeError, Levels};
pub use rule::{Rule, rules};

use crate::{
    diagnostic::{Diagnostics, Severity},
    project::source::{
        Location, Selection, Source, {self},
    },
};
use context::Context;
use finding::Reachability;
use load::Loaded;

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The original of a mod. The source is laid over it, and only what is new is reported.
    pub baseline: Option<&'a Source>,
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
    pub errors: Vec<source::Error>,
    /// The layouts that were checked, those of the baseline under a mod included.
    pub layouts: Vec<Location>,
}

impl Report {
    /// How many findings are errors. The check has failed if any is.
    pub fn error_count(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
    }

    /// Applies the options to what the rules found.
    fn finish(&mut self, options: &Options) {
        // A mod has its reasons to change a place, so what is new there counts in full.
        if options.baseline.is_none() {
            for finding in self.findings.iter_mut().filter(|it| it.reach != Reachability::Open) {
                if std::mem::replace(&mut finding.severity, Severity::Warning) == Severity::Error {
                    finding.message.push_str(" (nothing that dzx knows leads here)");
                }
            }
        }
        options.levels.apply(&mut self.findings);
        if options.baseline.is_none() && !options.leftovers {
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

/// Checks every layout of `source`. The more of a game it holds, the more can be decided, so
/// narrow with [`Options::selection`] and not the source.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn run(source: &Source, options: &Options) -> Result<Report, Diagnostics> {
    let (whole, asked) = source.with_its_scene();
    let baseline = options.baseline.map(Source::with_its_scene);
    let original = || baseline.as_ref().map(|baseline| Loaded::all(&baseline.0));
    let (loaded, original) = rayon::join(|| Loaded::all(&whole), original);
    let mut loaded = loaded?;
    let filter = options.baseline.unwrap_or(source).filter(&options.selection);
    let mut report = match baseline.as_ref().zip(original.transpose()?) {
        Some(((_, named), mut original)) => {
            let is_selected = |it: &Location| named.matches(it) && filter.matches(it);
            let report = baseline::compare(source, options, &mut loaded, &original, is_selected)?;
            loaded.errors.append(&mut original.errors);
            report
        }
        None => engine::run(&Context::new(source, options, loaded.files.iter(), &loaded.extent)?),
    };
    let placed: HashMap<_, _> =
        loaded.files.iter().map(|file| (&file.location, &file.address.like)).collect();
    report.narrow(|location| {
        let is_selected = |it: &&Location| filter.matches(it);
        asked.matches(location)
            && (is_selected(&location) || placed.get(location).is_some_and(is_selected))
    });
    report.finish(options);
    report.errors = loaded.errors;
    if report.layouts.is_empty() && options.selection != Selection::default() {
        // A scan of nothing gives the error that says why.
        let scanned = source.clone().narrow(&options.selection).scan(|_| Ok(()));
        report.errors.extend(scanned.into_iter().filter_map(Result::err));
    }
    Ok(report)
}
