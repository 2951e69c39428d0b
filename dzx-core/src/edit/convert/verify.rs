//! Proves that the layouts of a project survive the trip through text, or equal another's.

use itertools::Itertools;

use super::pack;
use crate::{
    Game, Kind, Layout,
    diagnostic::{Cause, Diagnostics, Error},
    formats::{
        ReadOptions, member, text,
        verify::{self as proof, Mismatch},
    },
    project::{
        Compared, Document, Found, Location, Project, Version,
        other_files::{self, OtherDifference},
        room_lists,
    },
};

/// What was found for one layout.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Where the layout is.
    #[serde(skip)]
    pub location: Location,
    /// Its game.
    pub game: Game,
    /// Its kind of file, if that can be told.
    pub kind: Option<Kind>,
    /// The bytes were the same.
    pub exact: bool,
    /// The path of the layout that it was compared with.
    pub against: Option<String>,
    /// The first byte that differs.
    pub difference: Option<Mismatch>,
    /// Why there were no bytes to compare.
    pub problem: Option<String>,
    /// The names of the chunks that could only be kept as hex.
    pub hex_chunks: Vec<String>,
    /// The notes that its text needs.
    pub oddities: Vec<String>,
    /// What reading its text warned of.
    #[serde(skip)]
    pub warnings: Diagnostics,
}

impl Verdict {
    fn new(
        location: &Location,
        layout: &Layout,
        outcome: Result<Option<Mismatch>, String>,
    ) -> Self {
        Self {
            location: location.clone(),
            game: layout.game(),
            kind: layout.kind(),
            exact: outcome == Ok(None),
            against: None,
            problem: outcome.as_ref().err().cloned(),
            difference: outcome.ok().flatten(),
            hex_chunks: layout.hex_names(),
            oddities: layout.oddities(),
            warnings: Diagnostics::default(),
        }
    }
}

/// Takes every layout from bytes to text and back. One that is stored as text is packed first.
pub fn verify(project: &Project) -> Vec<Result<Verdict, Error>> {
    let round_trip = |found: &Found, layout: &Layout, bytes: &[u8]| {
        let outcome =
            proof::round_trip(layout, bytes, project.options().schemas, &text::Options::default());
        Verdict::new(found.location(), layout, outcome.map_err(|error| error.to_string()))
    };
    project.scan(|found| {
        if !found.location().is_text() {
            return Ok(round_trip(found, &found.read()?, found.bytes()));
        }
        let text = found.document()?;
        let (bytes, likely_game, kind) =
            (text.to_binary()?, Some(text.layout.game()), text.layout.kind());
        let options = ReadOptions { game: None, likely_game, kind, ..found.read_options() };
        let layout =
            member::read(&bytes, &options).map_err(|cause| Error::new(found.location(), cause))?;
        Ok(Verdict { warnings: text.warnings, ..round_trip(found, &layout, &bytes) })
    })
}

/// Compares each text, or each layout if there is no text, with its counterpart in `other`; to have
/// none is to differ. Where it compares binaries, it also gives the other members that differ.
pub fn verify_against(
    project: &Project,
    other: &Project,
) -> (Vec<Result<Verdict, Error>>, Vec<OtherDifference>) {
    let (mut placed, mut compared) = pack::pair(&pack::only_text(project), other);
    let mut others = Vec::new();
    if !has_own(&compared) {
        (placed, compared) = pack::pair(project, other);
        let found = other_files::compare([&placed, other], &compared, [project.is_tree(), false]);
        let errors: Vec<_>;
        (others, errors) = found.into_iter().partition_result();
        compared.errors.extend(errors);
    }
    if !has_own(&compared) {
        compared.errors.push(placed.nothing_found());
    }
    let own = compared.versions.iter().filter(|it| !matches!(it, Version::Kept(_)));
    let (texts, olds): (Vec<_>, Vec<_>) =
        own.filter_map(|it| Some((it.current()?.clone(), it.old()))).unzip();
    let judge = |text: &Document, outcome| {
        let verdict = Verdict::new(&text.location, &text.layout, outcome);
        // The retail game has odd names of its own.
        if verdict.exact { verdict } else { Verdict { warnings: text.warnings.clone(), ..verdict } }
    };
    let verdicts =
        texts.iter().zip(olds).zip(room_lists::pack_texts(&texts).0).map(|((text, old), bytes)| {
            let Some(old) = old else {
                return Ok(judge(text, Err(Cause::no_counterpart(other.name()).to_string())));
            };
            let old = pack::as_the_same_game(text, old.clone(), other)?;
            let difference = proof::first_difference(&old.layout, &old.original, &bytes?);
            Ok(Verdict { against: Some(old.location.to_string()), ..judge(text, Ok(difference)) })
        });
    let verdicts: Vec<_> = verdicts.collect();
    (compared.errors.into_iter().map(Err).chain(verdicts).collect(), others)
}

/// Whether the first side of a comparison has any layout, readable or not.
fn has_own(compared: &Compared) -> bool {
    let is_own = |it: &Version| matches!(it, Version::Added(_) | Version::Replaced { .. });
    compared.versions.iter().any(is_own) || !compared.errors.is_empty()
}
