//! Visits every layout of a source.

use std::{borrow::Cow, sync::Arc};

use rayon::prelude::*;

use super::{
    Cause, Error, Location, Source,
    location::Address,
    names,
    place::Place,
    store::File,
    tree::{
        Distinct, {self},
    },
};
use crate::{
    Game,
    container::{
        Archive, {self},
    },
    formats::layout::{binary, text},
};

/// How many archives may lie within one another.
pub(super) const DEEPEST: usize = 32;
/// How much may be unpacked from one file, however many members share their bytes.
const UNPACK_LIMIT: usize = 1 << 30;
/// What a member counts for at the least.
const MEMBER_COST: usize = 4 << 10;

/// A layout met by [`Source::scan`], not yet parsed.
pub struct Found<'a> {
    pub(super) source: &'a Source,
    pub(super) location: Location,
    pub(super) bytes: &'a [u8],
    archive: Option<&'a Archive<'a>>,
}

/// A file that goes with a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Companion {
    /// A room's collision: `room.dzb`.
    Collision,
    /// A stage's event scripts: `event_list.dat`.
    Events,
}

impl<'a> Found<'a> {
    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Its bytes as they are stored: binary, or text if [`Location::is_text`].
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The innermost archive that holds it, already decoded: for its size and its other members.
    pub fn archive(&self) -> Option<&'a Archive<'a>> {
        self.archive
    }

    /// A file of `game` that goes with the layout, from the same archive or unpacked archive.
    ///
    /// # Errors
    /// The file is there and cannot be read.
    pub fn companion(&self, game: Game, which: Companion) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let path = names::of(game).and_then(|names| match which {
            Companion::Collision => names.collision.as_deref(),
            Companion::Events => names.events.as_deref(),
        });
        let Some(path) = path else { return Ok(None) };
        let name = names::file_name(path);
        let Some(archive) = self.archive else { return self.loose_companion(path, name) };
        // The games look a member up by its name alone.
        let index =
            archive.members().iter().position(|member| names::ends_with_names(&member.path, name));
        let read = index.map(|index| archive.read(index)).transpose();
        read.map_err(|cause| Error::new(&self.location, cause))
    }

    /// Looks beside the layout, then in the companion's own folder beside the layout's.
    fn loose_companion(&self, path: &str, name: &str) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let own = &self.source.files[self.location.0.file].path;
        let Some(folder) = own.parent().filter(|_| self.source.is_on_disk()) else {
            return Ok(None);
        };
        let paths = [folder.join(name), folder.join("..").join(path)];
        let Some(path) = paths.into_iter().find(|path| path.is_file()) else { return Ok(None) };
        let read = super::store::read_whole(&path);
        read.map(|bytes| Some(bytes.into())).map_err(|cause| Error::at(&path, cause))
    }
}

impl Source {
    /// Calls `visit` with every layout, on all cores when there are several files.
    ///
    /// The results are in the order of the paths. A file that cannot be read gives an error in its
    /// place and stops nothing. A source with no layout gives one error, so the list is never empty.
    pub fn scan<T: Send>(
        &self,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let mut results = self.scan_files(|_| true, visit);
        if results.is_empty() {
            results.push(Err(self.nothing_found()));
        }
        results
    }

    pub(super) fn nothing_found(&self) -> Error {
        Error::new(&self.shown, Cause::NoLayout(self.explain_nothing()))
    }

    pub(super) fn scan_files<T: Send>(
        &self,
        wanted: impl Fn(&File) -> bool,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let selected = |file: &File| {
            self.filter.as_ref().is_none_or(|filter| {
                let place = self.place_of(file, "");
                if names::is_layout(&file.name) {
                    filter.fits(&place)
                } else {
                    filter.may_be_within(&place)
                }
            })
        };
        let files = self.files.iter().enumerate();
        let files: Vec<_> =
            files.filter(|(_, file)| file.wanted && wanted(file) && selected(file)).collect();
        let scan = |(index, file): (usize, &File)| {
            let mut walk =
                Walk { source: self, index, file, visit: &visit, results: Vec::new(), spent: 0 };
            if let Err(error) = walk.file() {
                walk.results.push(Err(error));
            }
            walk.results
        };
        if files.len() <= 2 {
            return files.into_iter().flat_map(scan).collect();
        }
        // Files are handed out in turn, so that all threads read the same part of a packed disc.
        let mut results: Vec<_> =
            files.into_iter().par_bridge().map(|file| (file.0, scan(file))).collect();
        results.sort_unstable_by_key(|file| file.0);
        results.into_iter().flat_map(|file| file.1).collect()
    }
}

/// The scan of one file.
struct Walk<'a, T, F> {
    source: &'a Source,
    index: usize,
    file: &'a File,
    visit: &'a F,
    results: Vec<Result<T, Error>>,
    spent: usize,
}

/// A member, at any depth within a file.
#[derive(Default)]
struct Within {
    indexes: Vec<usize>,
    path: String,
    tree: String,
}

impl<T, F: Fn(&Found) -> Result<T, Error>> Walk<'_, T, F> {
    fn file(&mut self) -> Result<(), Error> {
        let (source, file, whole) = (self.source, self.file, Within::default());
        if let Some(failure) = &file.failure {
            return Err(self.error(&whole, std::io::Error::other(failure.clone())));
        }
        let Some(bytes) = source.read_promising(file)? else { return Ok(()) };
        let is_alone = !source.is_tree();
        let name = names::file_name(if is_alone { &source.shown } else { &file.name });
        let stem = names::strip_text(name);
        let is_layout = names::is_layout(stem.unwrap_or(name));
        let is_archive = container::is_archive(&bytes);
        let is_text = match stem {
            // Most binary layouts start with a zero, which spares decoding them as text.
            None => !is_archive && !bytes.starts_with(&[0]) && text::is_text(&bytes),
            Some(_) => is_alone || is_layout || is_layout_text(&bytes),
        };
        let misnamed =
            || is_alone && (is_text || binary::read(&bytes, &binary::Options::default()).is_ok());
        if is_archive || names::is_archive(name) && !misnamed() {
            let archive = Archive::open(bytes).map_err(|cause| self.error(&whole, cause))?;
            return self.members(&archive, &whole);
        } else if is_alone || is_layout || is_text {
            let tree = if is_alone { tree::portable(name) } else { file.tree_path().into() };
            let tree = names::strip_text(&tree).unwrap_or(&tree).to_owned();
            let location = self.locate(&whole, tree, source.place_of(file, ""), is_text);
            self.meet(Found { source, location, bytes: &bytes, archive: None });
        }
        Ok(())
    }

    /// An error here ends the file; a bad member that spares the others is only recorded.
    fn members(&mut self, archive: &Archive, outer: &Within) -> Result<(), Error> {
        if outer.indexes.len() == DEEPEST {
            return Err(self.error(&Within::default(), Cause::TooDeep(DEEPEST)));
        }
        self.spend(archive.decoded_len())?;
        let mut distinct = Distinct::default();
        for (index, member) in archive.members().iter().enumerate() {
            let is_layout = names::is_layout(&member.path);
            if !is_layout && !names::is_archive(&member.path) {
                continue;
            }
            let within = Within {
                indexes: [&outer.indexes[..], &[index]].concat(),
                path: tree::join(&outer.path, &member.path),
                tree: tree::join(&outer.tree, &distinct.claim(tree::portable(&member.path))),
            };
            let place = self.source.place_of(self.file, &within.path);
            let filter = self.source.filter.as_ref();
            if filter.is_some_and(|it| {
                !if is_layout { it.fits(&place) } else { it.may_be_within(&place) }
            }) {
                continue;
            }
            let bytes = match archive.read(index) {
                Ok(bytes) => bytes,
                Err(cause) => {
                    self.results.push(Err(self.error(outer, cause)));
                    continue;
                }
            };
            self.spend(bytes.len())?;
            if is_layout {
                let tree = tree::join(self.file.tree_path(), &within.tree);
                let location = self.locate(&within, tree, place, false);
                self.meet(Found {
                    source: self.source,
                    location,
                    bytes: &bytes,
                    archive: Some(archive),
                });
            } else if container::is_archive(&bytes) {
                match Archive::open(bytes) {
                    Ok(inner) => self.members(&inner, &within)?,
                    Err(cause) => self.results.push(Err(self.error(&within, cause))),
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.spent += bytes.max(MEMBER_COST);
        if self.spent > UNPACK_LIMIT {
            return Err(self.error(&Within::default(), Cause::UnpacksTooLarge(UNPACK_LIMIT)));
        }
        Ok(())
    }

    fn path(&self, within: &Within) -> String {
        let file = self.source.show(self.file);
        if within.indexes.is_empty() { file } else { [&file, "/", &within.path].concat() }
    }

    fn error(&self, within: &Within, cause: impl Into<Cause>) -> Error {
        Error::new(self.path(within), cause)
    }

    fn locate(&self, within: &Within, tree: String, place: Place, is_text: bool) -> Location {
        let path = self.path(within);
        Location(Arc::new(Address {
            source: self.source.id,
            file: self.index,
            members: within.indexes.clone(),
            member_start: path.len() - within.path.len(),
            path,
            tree,
            place,
            is_text,
        }))
    }

    fn meet(&mut self, found: Found) {
        if self.source.filter.as_ref().is_none_or(|filter| filter.matches(&found.location)) {
            self.results.push((self.visit)(&found));
        }
    }
}

/// Tells layout text from a folder's other RON and JSON, such as patches, schemas and settings.
fn is_layout_text(bytes: &[u8]) -> bool {
    let text = text::decode(bytes).to_ascii_lowercase();
    let has = |key| text.contains(&format!("{key}:"));
    match text::first_word(&text) {
        "patch" | "schema" => false,
        "layout" => text.contains("chunks"),
        // Its name may be left out, misspelt, or below a mistake.
        _ => {
            ["game", "chunks", "magic", "entries"].into_iter().all(has)
                || ["\"format\"", "\"chunks\""].iter().all(|key| text.contains(key))
        }
    }
}
