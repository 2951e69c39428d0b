//! Proves that the layouts of a source survive the trip through text, or equal another's.

use super::{Cause, Document, Error, Found, Location, Source};
use crate::{
    Game, Kind, Layout,
    diagnostic::Diagnostics,
    formats::layout::{
        binary, text,
        verify::{
            Difference, {self},
        },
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
    pub difference: Option<Difference>,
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
        outcome: Result<Option<Difference>, String>,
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

impl Source {
    /// Takes every layout from bytes to text and back. One that is stored as text is packed first.
    pub fn verify(&self) -> Vec<Result<Verdict, Error>> {
        let round_trip = |found: &Found, layout: &Layout, bytes: &[u8]| {
            let outcome =
                verify::round_trip(layout, bytes, self.options.schemas, &text::Options::default());
            Verdict::new(&found.location, layout, outcome.map_err(|error| error.to_string()))
        };
        self.scan(|found| {
            if !found.location.is_text() {
                return Ok(round_trip(found, &found.layout()?, found.bytes));
            }
            let text = found.document()?;
            let bytes = text.to_binary()?;
            let options = binary::Options {
                game: None,
                likely_game: Some(text.layout.game()),
                kind: text.layout.kind(),
                ..found.binary_options()
            };
            let layout = binary::read(&bytes, &options).map_err(|cause| found.error(cause))?;
            Ok(Verdict { warnings: text.warnings, ..round_trip(found, &layout, &bytes) })
        })
    }

    /// Compares each text, or each layout if there is no text, with its counterpart in `other`. To
    /// have none is to differ.
    pub fn verify_against(&self, other: &Self) -> Vec<Result<Verdict, Error>> {
        let mut loaded = self.texts();
        if loaded.errors.iter().any(|error| matches!(*error.cause, Cause::NoText)) {
            loaded = self.load();
        }
        let judge = |text: &Document, outcome| {
            let verdict = Verdict::new(&text.location, &text.layout, outcome);
            // The retail game has odd names of its own.
            if verdict.exact {
                verdict
            } else {
                Verdict { warnings: text.warnings.clone(), ..verdict }
            }
        };
        let unpaired = |error: Error| {
            let text = loaded.documents.iter().find(|text| text.location.path() == error.file);
            match text.filter(|_| matches!(*error.cause, Cause::Unpaired(_))) {
                Some(text) => Ok(judge(text, Err(error.cause.to_string()))),
                None => Err(error),
            }
        };
        let verdicts = other.replacements(&loaded.documents).into_iter().map(|result| {
            result.map_or_else(unpaired, |it| {
                let difference =
                    verify::first_difference(&it.old, &it.change.original, &it.change.bytes);
                let against = Some(it.change.location.to_string());
                Ok(Verdict { against, ..judge(it.text, Ok(difference)) })
            })
        });
        loaded.errors.into_iter().map(Err).chain(verdicts).collect()
    }
}
