//! Merges files that may point into one another, and gives each its new bytes or text.

use serde::Serialize;

use super::{
    decide::Unseen,
    identity::Versions,
    layouts::{self, MergedLayout},
    order::{BASE, OURS, THEIRS},
    text,
};
use crate::{
    Layout,
    diagnostic::{Cause, Error, words},
    formats::binary,
    project::{Document, Location},
};

/// Something that the two sides disagree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict {
    /// The file, with the path of the member if it is an archive.
    pub file: String,
    /// The entry, such as `ACTR 3 "Bk"`, or the chunk. It is empty for a whole file.
    pub subject: String,
    /// Why it could not be merged.
    pub why: String,
}

impl std::fmt::Display for Conflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [&self.file, &self.subject, &self.why].into_iter().filter(|it| !it.is_empty());
        f.write_str(&words::join(parts, ": "))
    }
}

/// A merged file.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    /// Its contents. Text has git's markers around each conflict, and a binary has our version there.
    pub bytes: Vec<u8>,
    /// None, if the merge is clean.
    pub conflicts: Vec<Conflict>,
}

/// The base, our version and their version of one file.
pub(crate) struct File {
    /// What a conflict calls it.
    pub name: String,
    pub versions: [Document; 3],
}

impl File {
    pub fn location(&self) -> &Location {
        &self.versions[OURS].location
    }

    fn require_one_kind(&self) -> Result<(), Error> {
        let ours = &self.versions[OURS];
        for other in [BASE, THEIRS].map(|side| &self.versions[side]) {
            let (found, expected) = (other.layout.game(), ours.layout.game());
            let cause = match other.layout.kind().zip(ours.layout.kind()) {
                _ if found != expected => Cause::wrong_game(found, &ours.location, expected),
                Some((found, expected)) if found != expected => Cause::refused(format!(
                    "it is a {found} file, but {} is a {expected} file",
                    ours.location
                )),
                _ => continue,
            };
            return Err(Error::new(&other.location, cause));
        }
        Ok(())
    }

    fn bytes(&self, merged: &MergedLayout) -> Result<Vec<u8>, binary::Error> {
        let ours = &self.versions[OURS];
        if ours.location.is_text() {
            return text::write(&self.versions, merged);
        }
        let mut binaries = [OURS, THEIRS].map(|side| &self.versions[side]).into_iter();
        let is_it = |it: &&Document| {
            !it.location.is_text()
                && it.layout.notes == merged.layout.notes
                && it.layout.has_same_chunks(&merged.layout)
        };
        binaries
            .find(is_it)
            .map_or_else(|| binary::write(&merged.layout), |it| Ok(it.original.clone()))
    }
}

/// The files are of one stage. See [`layouts::merge`] for the other arguments.
pub(crate) fn merge(
    files: &[File],
    unseen: &dyn Fn(&File) -> Unseen,
    refusal: Option<&str>,
) -> Result<Vec<(Merged, Layout)>, Error> {
    files.iter().try_for_each(File::require_one_kind)?;
    let versions = files.iter().map(|file| Versions {
        layouts: file.versions.each_ref().map(|it| &it.layout),
        location: file.location(),
    });
    let merged = layouts::merge(&Vec::from_iter(versions), &|at| unseen(&files[at]), refusal)?;
    let finish = |(file, merged): (&File, MergedLayout)| {
        let bytes = file.bytes(&merged);
        let bytes = bytes.map_err(|it| Error::new(&file.name, Cause::Format(it.into(), None)))?;
        let conflicts = merged.disputes.into_iter().map(|dispute| Conflict {
            file: file.name.clone(),
            subject: dispute.subject,
            why: dispute.why,
        });
        Ok((Merged { bytes, conflicts: conflicts.collect() }, merged.layout))
    };
    files.iter().zip(merged).map(finish).collect()
}
