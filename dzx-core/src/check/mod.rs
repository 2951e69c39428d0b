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
mod framing;
mod general;
mod links;
mod load;
mod paths;
mod rooms;
mod rule;
mod select;
mod surfaces;

use std::sync::Arc;

pub(crate) use context::Context;
pub use edit::{newly_caused, newly_packed};
pub(crate) use file::File;
pub(crate) use finding::Note;
pub use finding::{Finding, Unchecked};
pub use rule::{Rule, rules};

use crate::{
    Game, Schemas,
    diagnostic::Diagnostics,
    source::{self, Location, Selection, Source},
};
use load::Loaded;

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The original of a mod. The source is laid over it, and only what is new is reported.
    pub baseline: Option<&'a Source>,
    /// The layout of the baseline that a source of one layout replaces, if its path does not tell.
    pub replaces: Selection,
    /// What Ocarina of Time's files do not say.
    pub ocarina: crate::ocarina::Options,
}

/// The outcome of a check.
#[derive(Debug, Default)]
pub struct Report {
    /// In the order of files, chunks and entries.
    pub findings: Vec<Finding>,
    /// What the source did not hold enough to decide.
    pub unchecked: Vec<Unchecked>,
    /// The files that could not be read.
    pub errors: Vec<source::Error>,
    /// The layouts that were checked, those of the baseline under a mod included.
    pub layouts: Vec<Location>,
}

impl Report {
    /// Keeps only what concerns the layouts that are `wanted`.
    pub fn narrow(&mut self, wanted: impl Fn(&Location) -> bool) {
        self.findings.retain(|finding| wanted(&finding.location));
        self.unchecked.retain(|unchecked| wanted(&unchecked.location));
        self.layouts.retain(wanted);
    }
}

/// Checks every layout of `source`. The more of a game it holds, the more can be decided, so
/// narrow the report and not the source.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn run(source: &Source, options: &Options) -> Result<Report, Diagnostics> {
    let (whole, asked) = source.with_its_scene();
    let original = || options.baseline.map(|baseline| Loaded::all(&baseline.with_its_scene().0));
    let (loaded, original) = rayon::join(|| Loaded::all(&whole), original);
    let mut loaded = loaded?;
    let mut report = match original.transpose()? {
        Some(mut original) => {
            let report = baseline::compare(source, options, &mut loaded, &original)?;
            loaded.errors.append(&mut original.errors);
            report
        }
        None => engine::run(&Context::new(source, options, loaded.files.iter(), &loaded.extent)?),
    };
    report.narrow(|location| asked.matches(location));
    report.errors = loaded.errors;
    Ok(report)
}

/// The rule with this code, in any letter case, in each game that has one.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn explain(schemas: Schemas, code: &str) -> Result<Vec<(Game, Arc<Rule>)>, Diagnostics> {
    let mut found = Vec::new();
    for game in Game::ALL {
        let mut rules = rules(schemas, game)?.into_iter();
        found.extend(
            rules.find(|rule| rule.code.eq_ignore_ascii_case(code)).map(|rule| (game, rule)),
        );
    }
    Ok(found)
}

/// A code that no game has.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// No rule has it.
    #[error("there is no check `{code}`{}", crate::suggest::tail(help))]
    Unknown {
        /// The code asked for.
        code: String,
        /// The code that was probably meant.
        help: Option<String>,
    },
    /// A modder's own rules have mistakes.
    #[error("{0}")]
    Rules(#[from] Diagnostics),
}

/// `code` as the rules spell it.
///
/// # Errors
/// No game has such a code.
pub fn known_code(schemas: Schemas, code: &str) -> Result<String, CodeError> {
    let mut codes = Vec::new();
    for game in Game::ALL {
        codes.extend(rules(schemas, game)?.iter().map(|rule| rule.code.clone()));
        if let Some(known) = codes.iter().find(|known| known.eq_ignore_ascii_case(code)) {
            return Ok(known.clone());
        }
    }
    Err(CodeError::Unknown { code: code.into(), help: crate::suggest::hint(code, &codes) })
}
