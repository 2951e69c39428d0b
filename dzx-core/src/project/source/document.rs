//! Layouts parsed and kept in memory.

use std::{borrow::Cow, collections::HashSet};

use super::{Cause, Change, Destination, Error, Found, Location, Source, Writing, Written};
use crate::{
    diagnostic::Diagnostics,
    formats::layout::{binary, text},
    model::layout::Layout,
};

/// A layout together with where it came from.
#[derive(Clone, Debug)]
pub struct Document {
    /// Where it is.
    pub location: Location,
    /// What it holds.
    pub layout: Layout,
    /// The bytes that it was read from: binary, or text if [`Location::is_text`].
    pub original: Vec<u8>,
    /// What reading its text warned of.
    pub warnings: Diagnostics,
}

/// Every layout of a source that could be read, and why the others could not.
#[derive(Debug, Default)]
pub struct Loaded {
    /// In the order of their paths.
    pub documents: Vec<Document>,
    /// One for each bad file.
    pub errors: Vec<Error>,
}

impl Loaded {
    /// Adds the layouts of a mod, each in place of those with the same stage, room and kind.
    pub fn overlay(&mut self, top: Self) {
        let replaced: HashSet<_> =
            top.documents.iter().filter_map(|it| it.location.identity()).collect();
        self.documents.retain(|it| it.location.identity().is_none_or(|it| !replaced.contains(&it)));
        self.documents.extend(top.documents);
        self.errors.extend(top.errors);
    }
}

impl FromIterator<Result<Document, Error>> for Loaded {
    fn from_iter<I: IntoIterator<Item = Result<Document, Error>>>(results: I) -> Self {
        let mut loaded = Self::default();
        for result in results {
            match result {
                Ok(document) => loaded.documents.push(document),
                Err(error) => loaded.errors.push(error),
            }
        }
        loaded
    }
}

impl<'a> Found<'a> {
    /// Its text, if it is stored as text.
    pub fn text(&self) -> Option<Cow<'a, str>> {
        self.location.is_text().then(|| text::decode(self.bytes))
    }

    /// Parses it, from binary or from text.
    ///
    /// # Errors
    /// It is no layout, or its text has mistakes.
    pub fn layout(&self) -> Result<Layout, Error> {
        Ok(self.parse()?.0)
    }

    /// Parses it and keeps what is needed to write it back.
    ///
    /// # Errors
    /// As for [`layout`](Self::layout).
    pub fn document(&self) -> Result<Document, Error> {
        let (layout, warnings) = self.parse()?;
        Ok(Document {
            location: self.location.clone(),
            layout,
            original: self.bytes.to_vec(),
            warnings,
        })
    }

    /// How [`layout`](Self::layout) reads it when it is binary.
    pub fn binary_options(&self) -> binary::Options {
        self.source.binary_options(&self.location)
    }

    /// An error about this layout.
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::new(&self.location, cause)
    }

    pub(super) fn parse(&self) -> Result<(Layout, Diagnostics), Error> {
        let Some(text) = self.text() else {
            let layout = binary::read(self.bytes, &self.binary_options())
                .map_err(|cause| self.error(cause))?;
            return Ok((layout, Diagnostics::default()));
        };
        let options = self.source.options;
        let parsed = text::pack(self.location.path(), &text, options.schemas)
            .map_err(|cause| self.error(cause))?;
        let found = parsed.layout.game();
        match options.game.filter(|&expected| expected != found) {
            Some(expected) => {
                Err(self.error(Cause::WrongGame { found, other: "--game".to_owned(), expected }))
            }
            None => Ok((parsed.layout, parsed.warnings)),
        }
    }
}

impl Document {
    /// The text that it was read from, if it is stored as text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.location.is_text().then(|| text::decode(&self.original))
    }

    /// The layout as it now is, in binary.
    ///
    /// # Errors
    /// The layout has grown past what its format can hold.
    pub fn to_binary(&self) -> Result<Vec<u8>, Error> {
        binary::write(&self.layout).map_err(|cause| Error::new(&self.location, cause))
    }

    /// The change that stores the layout as it now is.
    ///
    /// # Errors
    /// As for [`to_binary`](Self::to_binary). A layout that is stored as text is refused, because
    /// dumping it afresh would lose its comments: give its new text to [`replace`](Self::replace).
    pub fn change(&self) -> Result<Change, Error> {
        if self.location.is_text() {
            let cause = Cause::Destination(
                "it is text, whose comments would be lost; edit a binary layout",
            );
            return Err(Error::new(&self.location, cause));
        }
        Ok(self.replace(self.to_binary()?))
    }

    /// The change that stores other bytes, or other text, in its place.
    pub fn replace(&self, bytes: impl Into<Vec<u8>>) -> Change {
        Change {
            location: self.location.clone(),
            original: self.original.clone(),
            bytes: bytes.into(),
        }
    }
}

impl Source {
    /// Parses every layout.
    pub fn load(&self) -> Loaded {
        self.scan(|found| found.document()).into_iter().collect()
    }

    /// As [`load`](Self::load), failing at the first file that cannot be read.
    pub(crate) fn documents(&self) -> Result<Vec<Document>, Error> {
        self.scan(|found| found.document()).into_iter().collect()
    }

    /// The only layout.
    ///
    /// # Errors
    /// There is none, there are several, or a file cannot be read.
    pub fn single(&self) -> Result<Document, Error> {
        let mut documents = self.documents()?;
        if documents.len() > 1 {
            return Err(self.several(documents.iter().map(|document| &document.location)));
        }
        documents.pop().ok_or_else(|| self.nothing_found())
    }

    /// Writes one layout back in place. [`write`](Self::write) does several, or writes elsewhere.
    ///
    /// # Errors
    /// As for [`Document::change`] and [`write`](Self::write).
    pub fn save(&self, document: &mut Document) -> Result<Written, Error> {
        let change = document.change()?;
        let written =
            self.write(std::slice::from_ref(&change), &Destination::InPlace, &Writing::default())?;
        document.original = change.bytes;
        Ok(written)
    }

    /// The error for a source that holds these layouts where one was needed.
    pub fn several<'a>(&self, locations: impl Iterator<Item = &'a Location>) -> Error {
        Error::new(
            &self.shown,
            Cause::Several(locations.map(|it| it.tree_path().to_owned()).collect()),
        )
    }

    pub(super) fn binary_options(&self, location: &Location) -> binary::Options {
        let super::Options { schemas, game } = self.options;
        binary::Options {
            schemas,
            game,
            likely_game: location.likely_game(),
            kind: location.kind(),
        }
    }
}
