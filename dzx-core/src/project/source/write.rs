//! Writes changed layouts back: in place, to a file, to a mod's folder or to an image.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{
    Cause, Error, Location, Output, Replaces, Source, Writing, Written, names,
    output::{
        refuse_input, {self},
    },
    rebuild::rebuild,
    store::Store,
    transaction::{Ticker, Transaction},
    write_files,
};
use crate::{container, formats::layout::text};

/// New contents for one layout. [`Document::change`](super::Document::change) makes one.
#[derive(Clone, Debug)]
pub struct Change {
    /// The layout, from the source that is to write it.
    pub location: Location,
    /// The bytes that were read. If others are there by now, the write is refused.
    pub original: Vec<u8>,
    /// The new bytes: binary, or text if [`Location::is_text`].
    pub bytes: Vec<u8>,
}

impl Change {
    /// Whether the new bytes differ from the old.
    pub fn changes_anything(&self) -> bool {
        self.bytes != self.original
    }
}

/// Where a changed source goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Over its own files. A disc image is refused.
    InPlace,
    /// For one file, its changed copy. For a folder or disc, a whole GameCube image if the name ends
    /// in `.iso` or `.gcm`, and otherwise a folder that receives only the changed files.
    Path(PathBuf),
}

/// A file of the source as it is to be.
pub(super) struct Rebuilt {
    pub index: usize,
    pub bytes: Vec<u8>,
}

impl Source {
    /// Writes all the changes, or none. `docs/sources.md` has the rules for each destination.
    ///
    /// # Errors
    /// The destination does not suit the source, is an input or may not be replaced; an archive
    /// cannot take a change; or a write failed or was stopped. Every file is then as it was.
    pub fn write(
        &self,
        changes: &[Change],
        to: &Destination,
        writing: &Writing,
    ) -> Result<Written, Error> {
        let inputs = self.inputs(writing);
        let guarded = Writing { inputs: &inputs, ..*writing };
        self.refuse_to_write_rom(to)?;
        let (files, notes) = self.prepare(changes)?;
        let mut written = match to {
            Destination::InPlace => self.write_in_place(&files, writing),
            Destination::Path(path) if names_image(path)? => {
                self.write_image(&files, path, &guarded)
            }
            Destination::Path(path)
                if self.is_tree() || self.is_on_disk() && names_folder(path) =>
            {
                self.write_mod(files, changes, path, &guarded)
            }
            Destination::Path(path) => {
                let bytes = self.only_file(files)?;
                let output = Output { path: path.clone(), replaces: replaces(&bytes), bytes };
                write_files(&[output], &guarded)
            }
        }?;
        written.notes.extend(notes);
        Ok(written)
    }

    /// A source of one file, with the changes made: what `-o -` prints. The notes are those of
    /// [`Written`].
    ///
    /// # Errors
    /// The source is a folder or disc, or an archive cannot take a change.
    pub fn to_bytes(&self, changes: &[Change]) -> Result<(Vec<u8>, Vec<String>), Error> {
        if self.is_tree() {
            return Err(self.unsuited("a folder or disc cannot go to standard output; use -o DIR"));
        }
        let (files, notes) = self.prepare(changes)?;
        Ok((self.only_file(files)?, notes))
    }

    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.store, Store::File | Store::Folder)
    }

    /// What no output may replace.
    pub(super) fn inputs<'a>(&'a self, writing: &Writing<'a>) -> Vec<&'a Path> {
        let own = (!matches!(self.store, Store::Memory(_))).then_some(&*self.path);
        writing.inputs.iter().copied().chain(own).chain(self.underlay().map(Self::path)).collect()
    }

    pub(super) fn unsuited(&self, why: &'static str) -> Error {
        Error::new(&self.shown, Cause::Destination(why))
    }

    /// The files that change, with whatever follows from the changes, and what to tell the user.
    fn prepare(&self, changes: &[Change]) -> Result<(Vec<Rebuilt>, Vec<String>), Error> {
        let (changes, mut notes) = self.with_room_lists(changes)?;
        notes.extend(self.shared_map_notes(&changes));
        Ok((self.rebuild(&changes)?, notes))
    }

    fn rebuild(&self, changes: &[Change]) -> Result<Vec<Rebuilt>, Error> {
        let mut changes: Vec<_> = changes.iter().collect();
        changes.sort_by_key(|change| &change.location);
        if let Some(foreign) = changes.iter().find(|change| change.location.0.source != self.id) {
            return Err(Error::new(
                &foreign.location,
                Cause::Destination("it was read from another source"),
            ));
        } else if let Some(pair) =
            changes.windows(2).find(|pair| pair[0].location == pair[1].location)
        {
            return Err(Error::new(&pair[0].location, Cause::Twice(String::new())));
        }
        let by_file = changes.chunk_by(|a, b| a.location.0.file == b.location.0.file);
        let changed: Vec<_> =
            by_file.filter(|group| group.iter().any(|change| change.changes_anything())).collect();
        let one = |group: &&[&Change]| {
            let index = group[0].location.0.file;
            let file = &self.files[index];
            let bytes = rebuild(&self.read(file)?, group, 0)
                .map_err(|cause| Error::new(self.show(file), cause))?;
            Ok(Rebuilt { index, bytes })
        };
        let files: Vec<Result<_, Error>> = if changed.len() > 1 {
            changed.par_iter().map(one).collect()
        } else {
            changed.iter().map(one).collect()
        };
        files.into_iter().collect()
    }

    fn only_file(&self, mut files: Vec<Rebuilt>) -> Result<Vec<u8>, Error> {
        match files.pop() {
            Some(file) => Ok(file.bytes),
            None => Ok(self.read(&self.files[0])?.into_owned()),
        }
    }

    fn write_in_place(&self, files: &[Rebuilt], writing: &Writing) -> Result<Written, Error> {
        if self.is_image() {
            return Err(
                self.unsuited("an image is never changed in place; use -o NEW.iso or -o DIR")
            );
        } else if !self.is_on_disk() {
            return Err(self.unsuited("it is not a file, so it cannot be changed in place; use -o"));
        }
        let adds_files = files.iter().any(|file| self.files[file.index].underlay.is_some());
        let mut files: Vec<_> =
            files.iter().map(|file| (&*self.files[file.index].path, &*file.bytes)).collect();
        let xml = adds_files.then(|| self.own_riivolution(&files)).flatten();
        files.extend(xml.iter().map(|xml| (&*xml.path, &*xml.bytes)));
        self.refuse_links_into(files.iter().map(|file| file.0), writing.inputs)?;
        Transaction::write_all(Ticker(writing.progress), &files)?;
        Ok(Written {
            files: files.iter().map(|file| file.0.to_owned()).collect(),
            notes: Vec::new(),
        })
    }

    /// Refuses a file that a link takes out of the source and into another input, such as its game.
    fn refuse_links_into<'a>(
        &self,
        mut paths: impl Iterator<Item = &'a Path>,
        inputs: &[&Path],
    ) -> Result<(), Error> {
        const WHY: &str =
            "it is a link into an input that must not change; replace the link with a copy";
        let real = |path: &Path| path.ancestors().find_map(|it| it.canonicalize().ok());
        let game = self.underlay().map(Self::path);
        let guarded: Vec<_> =
            inputs.iter().copied().chain(game).filter_map(|it| it.canonicalize().ok()).collect();
        let Some(own) = real(&self.path).filter(|_| !guarded.is_empty()) else { return Ok(()) };
        let is_guarded = |it: PathBuf| {
            !it.starts_with(&own) && guarded.iter().any(|input| it.starts_with(input))
        };
        let linked = paths.find(|path| real(path).is_some_and(is_guarded));
        linked.map_or(Ok(()), |path| Err(Error::at(path, Cause::Destination(WHY))))
    }

    fn write_image(
        &self,
        files: &[Rebuilt],
        path: &Path,
        writing: &Writing,
    ) -> Result<Written, Error> {
        if !self.is_tree() {
            return Err(
                self.unsuited("an image needs a disc or a whole extracted one as its source")
            );
        }
        refuse_input(path, writing.inputs.iter().copied())
            .and_then(|()| output::refuse_other_than_image(path, self.disc_id(), writing.force))
            .map_err(|cause| Error::at(path, cause))?;
        let mut files: Vec<_> = files.iter().map(|it| (it.index, &*it.bytes)).collect();
        let ticker = Ticker(writing.progress);
        let mut transaction = Transaction::new(ticker);
        // An image can be made again from its source, so it is not worth waiting for the disk.
        transaction.stage(path, false, |to| match &self.store {
            Store::Image(image) => {
                files.iter_mut().for_each(|file| file.0 = self.files[file.0].index);
                image.write(&files, to, ticker)
            }
            _ => self.build_image(&files, to, ticker),
        })?;
        transaction.commit()?;
        Ok(Written { files: vec![path.to_owned()], notes: Vec::new() })
    }
}

pub(super) fn replaces(bytes: &[u8]) -> Replaces {
    if !container::is_archive(bytes) && text::is_text(bytes) {
        Replaces::Nothing
    } else {
        Replaces::SameFormat
    }
}

/// Whether an output's path is a folder, or is written as one.
pub(super) fn names_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator) || path.is_dir()
}

/// Refuses a folder of outputs that is a file or an input.
pub(super) fn refuse_as_folder(folder: &Path, inputs: &[&Path]) -> Result<(), Error> {
    refuse_input(folder, inputs.iter().copied()).map_err(|cause| Error::at(folder, cause))?;
    if folder.exists() && !folder.is_dir() {
        return Err(Error::at(
            folder,
            Cause::Destination("it is a file, and the output is a folder of files"),
        ));
    }
    Ok(())
}

/// Whether an output's path has one of these extensions, and is no folder.
pub(super) fn names_file(path: &Path, extensions: &[&str]) -> bool {
    let name = path.to_string_lossy();
    extensions.iter().any(|it| names::has_extension(&name, it)) && !path.is_dir()
}

pub(super) fn names_image(path: &Path) -> Result<bool, Error> {
    if names_file(path, &["rvz", "wbfs", "ciso", "wia", "gcz", "tgc"]) {
        let why = "dzx writes images only as ISO; write NEW.iso, which Dolphin can convert";
        return Err(Error::at(path, Cause::Destination(why)));
    }
    Ok(names_file(path, &["iso", "gcm"]))
}
