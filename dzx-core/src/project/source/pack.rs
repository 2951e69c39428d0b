//! Turns text back into binary: loose, or into the source that it came from.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{
    Cause, Change, Document, Error, Loaded, Location, Output, Pairing, Replaces, Source, Update,
    Writing, Written, names, room_lists, store::File,
};
use crate::{formats::layout::binary, model::layout::Layout};

/// A layout of a source, and the text that is to take its place.
#[derive(Debug)]
pub struct Replacement<'a> {
    /// The text.
    pub text: &'a Document,
    /// What is there now.
    pub old: Layout,
    /// What to write. Its two sets of bytes are equal if the text holds no edit.
    pub change: Change,
}

impl Source {
    /// Parses the layouts that are stored as text, passing over any binary ones.
    pub fn texts(&self) -> Loaded {
        let may_be_text = |file: &File| {
            !self.is_tree() || file.failure.is_some() || names::strip_text(&file.name).is_some()
        };
        let results = self.scan_files(may_be_text, |found| {
            found.location.is_text().then(|| found.document()).transpose()
        });
        let mut loaded: Loaded = results.into_iter().filter_map(Result::transpose).collect();
        if loaded.documents.is_empty() && loaded.errors.is_empty() {
            let is_narrowed = self.is_narrowed();
            loaded.errors.push(if is_narrowed {
                self.nothing_found()
            } else {
                Error::new(&self.shown, Cause::NoText)
            });
        }
        loaded
    }

    /// What packing this text does to the files that a mod's folder already has. Only a whole tree
    /// says what every file of its stages should hold.
    pub fn update(&self) -> Update {
        if self.is_tree() && !self.is_narrowed() { Update::All } else { Update::Given }
    }

    /// Writes [`texts`](Self::texts) as loose binaries: one file to `path`, a tree under it.
    ///
    /// # Errors
    /// As for [`write_files`](super::write_files).
    pub fn write_packed(
        &self,
        texts: &[Document],
        path: &Path,
        writing: &Writing,
    ) -> Result<Written, Error> {
        self.refuse_to_write_rom(&super::Destination::Path(path.to_owned()))?;
        let (packed, notes) = room_lists::pack_texts(texts);
        let output = |(text, bytes): (&Document, Result<_, Error>)| {
            let mut name = text.location.tree_path().to_owned();
            let usual = names::layout_extension(text.layout.game(), text.layout.kind());
            if let Some(extension) = usual.filter(|_| !names::is_layout(&name)) {
                name = format!("{name}.{extension}");
            }
            Ok(Output { path: name.into(), bytes: bytes?, replaces: Replaces::SameFormat })
        };
        let outputs = texts.iter().zip(packed).map(output).collect::<Result<_, Error>>()?;
        Ok(Written { notes, ..self.write_converted(outputs, path, writing)? })
    }

    /// Like [`write_packed`](Self::write_packed), for standard output: the bytes and the notes.
    ///
    /// # Errors
    /// There is more than one text, or it cannot become bytes.
    pub fn to_packed(&self, texts: &[Document]) -> Result<(Vec<u8>, Vec<String>), Error> {
        let (packed, notes) = room_lists::pack_texts(texts);
        let [bytes] = <[_; 1]>::try_from(packed)
            .map_err(|_| self.several(texts.iter().map(|text| &text.location)))?;
        Ok((bytes?, notes))
    }

    /// Finds the layout that each text replaces. Only files that could hold one are read.
    ///
    /// There is an error for each such file that is bad, and for each text that has no counterpart
    /// or is of another game or kind of file than it.
    pub fn replacements<'a>(&self, texts: &'a [Document]) -> Vec<Result<Replacement<'a>, Error>> {
        let locations: Vec<_> = texts.iter().map(|text| &text.location).collect();
        let (targets, errors) = self.counterparts(&locations);
        let pairing = Pairing::new(targets.iter().map(|target| &target.0));
        // A tree of another game is one mistake, not one for each of its files.
        if let ([first, _, ..], Some(expected)) = (texts, self.disc_game)
            && texts.iter().all(|text| text.layout.game() != expected)
            && texts.iter().all(|text| pairing.find(&text.location).is_none())
        {
            let (found, other) = (first.layout.game(), self.shown.clone());
            return vec![Err(Error::new(
                &first.location,
                Cause::WrongGame { found, other, expected },
            ))];
        }
        let is_all_text =
            |found: Vec<Result<bool, Error>>| found.iter().all(|it| matches!(it, Ok(true)));
        if targets.is_empty() && is_all_text(self.scan(|found| Ok(found.location.is_text()))) {
            return vec![Err(
                self.unsuited("it is text, and a binary layout or its archive is needed here")
            )];
        }
        let mut claimed = HashMap::new();
        let is_damaged = !errors.is_empty();
        let mut replacements: Vec<_> = errors.into_iter().map(Err).collect();
        for (text, bytes) in texts.iter().zip(room_lists::pack_texts(texts).0) {
            let alone = || {
                (texts.len() == 1).then(|| self.only_fit(text, targets.iter().map(|it| &it.0)))?
            };
            let paired = pairing.find(&text.location);
            let paired = paired.filter(|&index| !is_of_another_stage(text, &targets[index].0));
            let replacement = match paired.or_else(alone) {
                None if is_damaged && texts.len() == 1 => continue,
                None if targets.is_empty()
                    && (!self.is_tree() || self.is_narrowed())
                    && texts.len() == 1 =>
                {
                    Err(self.nothing_found())
                }
                None => Err(Error::new(&text.location, Cause::Unpaired(self.shown.clone()))),
                Some(index) => match claimed.insert(index, &text.location) {
                    Some(first) => {
                        let by = format!(", from {first} and from {}", text.location);
                        Err(Error::new(&targets[index].0, Cause::Twice(by)))
                    }
                    None => bytes.and_then(|bytes| self.replacement(text, bytes, &targets[index])),
                },
            };
            replacements.push(replacement);
        }
        replacements
    }

    /// The stored binary layouts that could pair with some of another source, and the errors of
    /// the files that might have held one.
    fn counterparts(&self, others: &[&Location]) -> (Vec<(Location, Vec<u8>)>, Vec<Error>) {
        let mut paths = HashSet::new();
        for path in others.iter().map(|other| other.tree_path().to_lowercase()) {
            paths.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
            paths.insert(path);
        }
        let places: HashSet<_> =
            others.iter().filter_map(|it| Some((it.stage()?.to_lowercase(), it.room()))).collect();
        let stages: HashSet<_> = places.iter().map(|(stage, _)| stage).collect();
        let by_path = |file: &File| paths.contains(&file.tree_path().to_lowercase());
        let needs_all =
            !self.is_tree() || others.len() == 1 && (places.is_empty() || self.is_narrowed());
        let by_place = |file: &File| {
            let place = self.place_of(file, "");
            match place.stage.map(|stage| stage.to_lowercase()) {
                Some(stage) if place.room.is_some() => places.contains(&(stage, place.room)),
                Some(stage) => stages.contains(&stage),
                None => false,
            }
        };
        let is_pack =
            |file: &File| names::is_archive(&file.name) && self.place_of(file, "").stage.is_none();

        let (mut found, mut errors) = (Vec::new(), Vec::new());
        let keep = |it: &super::Found| {
            Ok((!it.location.is_text()).then(|| (it.location.clone(), it.bytes.to_vec())))
        };
        let is_named = |file: &File| needs_all || by_path(file) || by_place(file);
        for result in self.scan_files(is_named, keep) {
            match result {
                Ok(layout) => found.extend(layout),
                Err(error) => errors.push(error),
            }
        }
        // An archive of many stages may hold a counterpart too, but its faults are not the text's.
        let packs = self.scan_files(|file| !is_named(file) && is_pack(file), keep);
        found.extend(packs.into_iter().flatten().flatten());
        (found, errors)
    }

    fn replacement<'a>(
        &self,
        text: &'a Document,
        bytes: Vec<u8>,
        (location, original): &(Location, Vec<u8>),
    ) -> Result<Replacement<'a>, Error> {
        let (game, other) = (text.layout.game(), || location.to_string());
        // Where neither names nor bytes tell the target's game, it is the text's.
        let mut options = self.binary_options(location);
        options.likely_game = options.likely_game.or(Some(game));
        let old = binary::read(original, &options).map_err(|cause| Error::new(location, cause))?;
        let expected = old.game();
        if expected != game {
            return Err(Error::new(
                &text.location,
                Cause::WrongGame { found: game, other: other(), expected },
            ));
        }
        if let Some((found, expected)) =
            text.layout.kind().zip(old.kind()).filter(|(new, old)| new != old)
        {
            return Err(Error::new(
                &text.location,
                Cause::WrongKind { found, other: other(), expected },
            ));
        }
        let change = Change { location: location.clone(), original: original.clone(), bytes };
        Ok(Replacement { text, old, change })
    }
}

/// Every stage has a `Room0.arc`, so paths below two stages agree. A folder of text may have any
/// name, and so only the game's own stages count.
fn is_of_another_stage(text: &Document, target: &Location) -> bool {
    let known = |location: &Location| Some(&text.layout.schema().stage(location.stage()?)?.name);
    known(&text.location).zip(known(target)).is_some_and(|(own, other)| own != other)
}
