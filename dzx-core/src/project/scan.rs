//! Visits the selected members of a file, through every archive around them.

use std::{borrow::Cow, cell::OnceCell, io, ops::Range, sync::Arc};

use super::{
    Change, Document, Filter, Location, index::GameFile, location::Address, mount::Mount,
    path_info::PathInfo,
};
use crate::{
    Kind, Layout,
    container::{self, Reader},
    diagnostic::{Cause, Diagnostics, Error},
    files::{
        self, FILE_LIMIT,
        paths::{self, Distinct, join},
    },
    formats::{MemberKind, MemberKinds, ReadOptions, binary, collision, member, names, text},
};

/// How many archives may lie within one another.
const DEEPEST: usize = 32;
/// How much may be unpacked from one file, however many members share their bytes.
const UNPACK_LIMIT: usize = 1 << 30;
/// What a member counts for at the least.
const MEMBER_COST: usize = 4 << 10;

/// A member that a scan has met, not yet parsed.
pub struct Found<'a> {
    mount: &'a Mount,
    location: Location,
    bytes: &'a [u8],
    archive: Option<&'a Reader<'a>>,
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

    /// The innermost archive that holds it.
    pub fn archive(&self) -> Option<&'a Reader<'a>> {
        self.archive
    }

    /// Parses it, from binary or from text.
    ///
    /// # Errors
    /// It is damaged or of another kind, or its text has mistakes.
    pub fn read(&self) -> Result<Layout, Error> {
        Ok(self.read_with_warnings()?.0)
    }

    /// Parses a layout and keeps what is needed to write it back.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn document(&self) -> Result<Document, Error> {
        let (layout, warnings) = self.read_with_warnings()?;
        let location = self.location.clone();
        Ok(Document { location, layout, original: self.bytes.to_vec(), warnings, siblings: None })
    }

    /// The change that stores other bytes in its place.
    pub fn replace(&self, bytes: impl Into<Vec<u8>>) -> Change {
        Change {
            location: self.location.clone(),
            original: self.bytes.to_vec(),
            bytes: bytes.into(),
        }
    }

    /// What is known about it before it is read.
    pub fn read_options(&self) -> ReadOptions {
        self.location.read_options(self.mount.options)
    }

    pub(crate) fn read_with_warnings(&self) -> Result<(Layout, Diagnostics), Error> {
        if self.location.member_kind() == MemberKind::Layout
            && let Some(what) = self.other_type()
        {
            let cause = Cause::Format(binary::Error::OtherType(what).into(), None);
            return Err(Error::new(&self.location, cause));
        }
        if self.location.kind() == Some(Kind::Kcl) && !self.location.is_text() {
            self.check_plc()?;
        }
        let read = match self.location.is_text() {
            true => member::from_text(
                self.location.path(),
                &text::decode(self.bytes),
                &self.read_options(),
            ),
            false => member::read(self.bytes, &self.read_options())
                .map(|it| (it, Diagnostics::default())),
        };
        read.map_err(|cause| Error::new(&self.location, cause))
    }

    /// A KCL is damaged too if the PLC beside it has too few surfaces.
    fn check_plc(&self) -> Result<(), Error> {
        let Some(plc) = self.plc()? else { return Ok(()) };
        let damaged = |error: binary::Error| Cause::Format(error.into(), None);
        collision::check_pair(self.bytes, &plc)
            .map_err(|it| Error::new(&self.location, damaged(it)))
    }

    /// The PLC of its name, from the same archive or unpacked archive.
    pub(super) fn plc(&self) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let usual = names::GAMES.iter().flat_map(|(_, names)| &names.collision);
        let mut found = usual.filter(|it| names::has_extension(it, "plc")).map(|it| {
            self.sibling(&format!(
                "{}/{}.plc",
                paths::parent(it),
                names::stem(self.location.path())
            ))
        });
        found.find_map(Result::transpose).transpose()
    }

    /// What its name says that it is, unless it is a layout after all. Most bytes that start with
    /// zeros would pass for a layout with no chunks.
    fn other_type(&self) -> Option<&'static str> {
        let path = Some(self.location.path()).filter(|path| !names::is_member(path))?;
        let (what, options) = (crate::formats::file_type::by_name(path)?, self.read_options());
        let layout = match self.location.is_text() {
            true => {
                text::read_partial(&text::decode(self.bytes), options.schemas).0.map(|it| it.layout)
            }
            false => binary::read(self.bytes, &options).ok(),
        };
        let has_chunks = |layout: Layout| layout.chunks().iter().any(|it| it.schema().is_some());
        (!layout.is_some_and(has_chunks)).then_some(what)
    }

    /// The member with this usual path, from the same archive or unpacked archive.
    pub(super) fn sibling(&self, path: &str) -> Result<Option<Cow<'a, [u8]>>, Error> {
        // The games look a member up by its name alone.
        let name = names::file_name(path);
        if let Some(archive) = self.archive {
            let index = archive.members().iter().position(|it| names::ends_with_names(it, name));
            let Address { file, members, .. } = &*self.location.0;
            let beside = |index| [&members[..members.len() - 1], &[index]].concat();
            let read = index.map(|index| match self.mount.edited(*file, &beside(index)) {
                Some(edited) => Ok(edited.into()),
                None => archive.read(index),
            });
            let read = read.transpose();
            return read.map_err(|cause| Error::new(&self.location, cause));
        }
        // A lone file's folder is not listed, so this asks the disk.
        let Some(folder) = self.mount.folder_on_disk(&self.mount.index[self.location.0.file])
        else {
            return Ok(None);
        };
        let mut paths = [folder.join(name), folder.join("..").join(path)].into_iter();
        let Some(path) = paths.find(|path| files::Stamp::of(path).is_some()) else {
            return Ok(None);
        };
        files::read_path(&path)
            .map(|it| Some(it.into()))
            .map_err(|cause| files::error_at(&path, cause))
    }
}

/// What was made of each layout of a file, or why it could not be read.
pub(super) type Results<T> = Vec<Result<(Location, T), Error>>;
type Visit<'a, T> = &'a dyn Fn(&Found) -> Result<T, Error>;

/// Visits the selected members of the file at `position`, and says whether those were all of them.
pub(super) fn walk<T>(
    mount: &Mount,
    position: usize,
    filter: &Filter,
    visit: Visit<T>,
) -> (Results<T>, bool) {
    let file = &mount.index[position];
    let mut walk = Walk {
        mount,
        position,
        file,
        kinds: filter.kinds(),
        filter,
        visit,
        results: Vec::new(),
        spent: 0,
        is_all: true,
    };
    if let Err(cause) = walk.file() {
        walk.results.push(Err(Error::new(mount.show(file), cause)));
    }
    (walk.results, walk.is_all)
}

struct Walk<'a, T> {
    mount: &'a Mount,
    position: usize,
    file: &'a GameFile,
    kinds: MemberKinds,
    filter: &'a Filter,
    visit: Visit<'a, T>,
    results: Results<T>,
    /// How much has been unpacked.
    spent: usize,
    is_all: bool,
}

/// A member, at any depth within a file.
#[derive(Default)]
struct Within {
    indexes: Vec<usize>,
    path: String,
    tree: String,
}

impl<T> Walk<'_, T> {
    fn file(&mut self) -> Result<(), Cause> {
        let (mount, name) = (self.mount, names::file_name(&self.file.name));
        let (stem, is_alone) = (names::strip_text(name), !mount.is_tree());
        let is_named = match MemberKind::of(stem.unwrap_or(name)) {
            Some(kind) if !is_alone && !self.kinds.contains(kind) => return Ok(()),
            kind => kind.is_some(),
        };
        let Some(bytes) = self.read(name, is_alone || is_named || names::is_archive(name))? else {
            return Ok(());
        };
        let is_archive = container::is_archive(&bytes);
        let is_text = match stem {
            // Most binary layouts start with a zero, which spares decoding them as text.
            None => !is_archive && !bytes.starts_with(&[0]) && text::is_text(&bytes),
            Some(_) => is_alone || is_named || is_layout_text(&bytes),
        };
        let misnamed =
            || is_alone && (is_text || binary::read(&bytes, &ReadOptions::default()).is_ok());
        if is_archive || names::is_archive(name) && !misnamed() {
            let (files, stored) = (&mount.files, self.file.stored);
            let len = Some(files.size(stored)?).filter(|&len| len <= FILE_LIMIT);
            let read =
                |own: Range<usize>| files.read_range(stored, own.start as u64..own.end as u64);
            let len = len.ok_or(Cause::TooLarge(FILE_LIMIT))? as usize;
            return self.members(&Reader::open(&bytes, len, Box::new(read))?, &Within::default());
        } else if is_named || is_alone || is_text {
            let tree = Some(mount.tree_path(self.file)).filter(|path| !path.is_empty());
            let tree = tree.unwrap_or_else(|| paths::portable(name));
            let tree = names::strip_text(&tree).unwrap_or(&tree).to_owned();
            let location =
                self.locate(&Within::default(), tree, mount.info(self.file).clone(), is_text);
            self.meet(Found { mount, location, bytes: &bytes, archive: None });
        }
        Ok(())
    }

    /// The file's bytes, if its name or its first bytes promise something. Of an archive, only the first.
    fn read(&self, name: &str, is_promising: bool) -> Result<Option<Vec<u8>>, Cause> {
        let archive = OnceCell::new();
        let limit = |head: &[u8]| match container::is_archive(head) {
            true => archive.set(head.to_vec()).ok().and(None),
            false if names::is_member(name) => Some(binary::MAX_SIZE as u64),
            false => (is_promising || names::strip_text(name).is_some()).then_some(FILE_LIMIT),
        };
        match self.mount.files.read_if(self.file.stored, &limit) {
            // A dead link with some other name is none of our business.
            Err(Cause::Io(error)) if !is_promising && error.kind() == io::ErrorKind::NotFound => {
                Ok(None)
            }
            read => Ok(read?.or(archive.into_inner())),
        }
    }

    /// An error here ends the file; a bad member that spares the others is only recorded.
    fn members(&mut self, archive: &Reader, outer: &Within) -> Result<(), Cause> {
        if outer.indexes.len() == DEEPEST {
            return Err(Cause::refused(format!("it is nested more than {DEEPEST} deep")));
        }
        self.spend(archive.decoded_len())?;
        let mut distinct = Distinct::default();
        for (index, member) in archive.members().iter().enumerate() {
            let is_wanted = MemberKind::of(member).is_some_and(|kind| self.kinds.contains(kind));
            if !is_wanted && !names::is_archive(member) {
                continue;
            }
            let within = Within {
                indexes: [&outer.indexes[..], &[index]].concat(),
                path: join(&outer.path, member),
                tree: join(&outer.tree, &distinct.claim(paths::portable(member))),
            };
            let info = self.mount.member_info(self.file, &within.path);
            if !if is_wanted { self.filter.fits(&info) } else { self.filter.may_be_within(&info) } {
                self.is_all = false;
                continue;
            }
            if !is_wanted {
                self.spend(0)?;
                match archive.nested(index) {
                    Ok(inner) => inner.map_or(Ok(()), |inner| self.members(&inner, &within))?,
                    Err(cause) => self.results.push(Err(Error::new(self.path(&within), cause))),
                }
                continue;
            }
            let bytes = match archive.read(index) {
                Ok(bytes) => bytes,
                Err(cause) => {
                    self.results.push(Err(Error::new(self.path(outer), cause)));
                    continue;
                }
            };
            self.spend(bytes.len())?;
            let tree = join(&self.mount.tree_path(self.file), &within.tree);
            let location = self.locate(&within, tree, info, false);
            self.meet(Found { mount: self.mount, location, bytes: &bytes, archive: Some(archive) });
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Cause> {
        self.spent += bytes.max(MEMBER_COST);
        if self.spent > UNPACK_LIMIT {
            let limit = UNPACK_LIMIT >> 20;
            return Err(Cause::refused(format!(
                "what it holds unpacks to more than the limit of {limit} MiB"
            )));
        }
        Ok(())
    }

    fn path(&self, within: &Within) -> String {
        let file = self.mount.show(self.file);
        if within.indexes.is_empty() { file } else { [&file, "/", &within.path].concat() }
    }

    fn locate(&self, within: &Within, tree: String, info: PathInfo, is_text: bool) -> Location {
        let path = self.path(within);
        Location(Arc::new(Address {
            mount: self.mount.id,
            file: self.position,
            members: within.indexes.clone(),
            member_start: path.len() - within.path.len(),
            tree_member_start: tree.len() - within.tree.len(),
            path,
            tree,
            info,
            is_text,
        }))
    }

    fn meet(&mut self, found: Found) {
        let edited = self.mount.edited(self.position, &found.location.0.members);
        let found = Found { bytes: edited.unwrap_or(found.bytes), ..found };
        if self.filter.matches(&found.location) {
            self.results.push((self.visit)(&found).map(|value| (found.location, value)));
        } else {
            self.is_all = false;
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
