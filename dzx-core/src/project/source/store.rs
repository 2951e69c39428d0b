//! Where the files of a source are kept, and how their bytes are fetched.

use std::{
    borrow::Cow,
    fs,
    io::{
        Read, {self},
    },
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Cause, Error, Source, names, transaction::Ticker};
use crate::{
    container,
    formats::layout::{binary, text},
};

/// The most bytes of a layout.
const LAYOUT_LIMIT: u64 = binary::MAX_SIZE as u64;
/// The most bytes of text, or of an archive.
pub(super) const FILE_LIMIT: u64 = text::MAX_SIZE as u64;
/// Most layouts fit in this, and so take one read and no question about their size.
const HEAD: usize = 8 << 10;

#[derive(Clone, Debug)]
pub(super) enum Store {
    /// One file on disk.
    File,
    /// One file that came from a pipe or a program.
    Memory(Arc<[u8]>),
    Folder,
    Image(Arc<dyn Image>),
}

/// One file that holds a whole game's, such as a disc. It is never changed.
pub(super) trait Image: Send + Sync + std::fmt::Debug {
    /// The paths of its files, with `/` between names.
    fn paths(&self) -> Vec<String>;

    /// The id in its header, which tells the game.
    fn id(&self) -> Option<String>;

    /// The size of a file, by its place in `paths`.
    fn size(&self, index: usize) -> u64;

    /// The first `length` bytes of a file.
    fn read(&self, index: usize, length: u64) -> Result<Vec<u8>, Cause>;

    /// Itself, if it is a ROM.
    fn rom(&self) -> Option<&super::rom::Rom> {
        None
    }

    /// Writes a copy of the image in which some files have new bytes.
    fn write(
        &self,
        _files: &[(usize, &[u8])],
        _to: &mut fs::File,
        _ticker: Ticker,
    ) -> Result<(), Cause> {
        Err(Cause::Destination("dzx cannot write this kind of image; use -o DIR"))
    }
}

/// A file of a source.
#[derive(Clone, Debug, Default)]
pub(super) struct File {
    /// Below the source, with `/` between names. Empty when the source is this one file.
    pub name: String,
    /// Its path in a dumped tree, where that is not just the end of `name`.
    pub renamed: Option<String>,
    /// How much of `name` is the folder that stands for a disc's root.
    pub root: usize,
    /// Where it is on disk; unused in an image.
    pub path: PathBuf,
    /// Its place among the files of an image, or of `underlay`.
    pub index: usize,
    /// The game from which it is read, since a mod's folder does not have it yet.
    pub underlay: Option<Arc<Source>>,
    /// A scan looks at it.
    pub wanted: bool,
    /// It is a folder that could not be listed.
    pub failure: Option<String>,
}

impl File {
    pub fn tree_path(&self) -> &str {
        self.renamed.as_deref().unwrap_or(&self.name[self.root..])
    }
}

impl Source {
    /// All of a file's bytes.
    pub(super) fn read<'a>(&'a self, file: &'a File) -> Result<Cow<'a, [u8]>, Error> {
        Ok(self.read_if(file, |_| true)?.unwrap_or_default())
    }

    /// The bytes of a file that a scan should look into.
    pub(super) fn read_promising<'a>(
        &'a self,
        file: &'a File,
    ) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let name = names::file_name(&file.name);
        let by_name = name.is_empty() || names::is_layout(name) || names::is_archive(name);
        if by_name || names::strip_text(name).is_some_and(names::is_layout) {
            return self.read_if(file, |_| true);
        }
        let may_be_text = names::strip_text(name).is_some();
        match self.read_if(file, |head| may_be_text || container::is_archive(head)) {
            // A dead link with no telling name is none of our business.
            Err(Error { cause, .. }) if matches!(&*cause, Cause::Io(e) if e.kind() == io::ErrorKind::NotFound) => {
                Ok(None)
            }
            read => read,
        }
    }

    fn read_if<'a>(
        &'a self,
        file: &'a File,
        promising: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let name = if file.name.is_empty() { &self.absolute } else { &file.name };
        let limit = |head: &[u8]| {
            let is_layout = names::is_layout(name) && !container::is_archive(head);
            promising(head).then_some(if is_layout { LAYOUT_LIMIT } else { FILE_LIMIT })
        };
        let (home, file) =
            file.underlay.as_deref().map_or((self, file), |game| (game, &game.files[file.index]));
        let read = match &home.store {
            Store::Memory(bytes) => return Ok(Some(Cow::Borrowed(bytes))),
            Store::File | Store::Folder => read_file(&file.path, limit),
            Store::Image(image) => read_image(&**image, file.index, limit),
        };
        read.map(|bytes| bytes.map(Cow::Owned)).map_err(|cause| Error::new(home.show(file), cause))
    }
}

/// Reads a file, unless `limit` gives no limit for its first bytes.
fn read_file(path: &Path, limit: impl Fn(&[u8]) -> Option<u64>) -> Result<Option<Vec<u8>>, Cause> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(HEAD);
    (&file).take(HEAD as u64).read_to_end(&mut bytes)?;
    let Some(limit) = limit(&bytes) else { return Ok(None) };
    if bytes.len() == HEAD {
        let size = file.metadata()?.len();
        if size > limit {
            return Err(Cause::TooLarge(limit));
        }
        bytes.reserve_exact((size as usize + 1).saturating_sub(HEAD));
        read_rest(file, &mut bytes, limit)?;
    }
    Ok(Some(bytes))
}

pub(super) fn read_whole(path: &Path) -> Result<Vec<u8>, Cause> {
    Ok(read_file(path, |_| Some(FILE_LIMIT))?.unwrap_or_default())
}

/// The name to show for a text file, and its characters. `-` is standard input.
pub(crate) fn read_text(path: &Path) -> Result<(String, String), Error> {
    let (name, read) = if path.as_os_str() == "-" {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), read_rest(io::stdin(), &mut bytes, FILE_LIMIT).map(|()| bytes))
    } else {
        (super::slashed(path), read_whole(path))
    };
    let bytes = read.map_err(|cause| Error::new(&name, cause))?;
    Ok((name, text::decode(&bytes).into_owned()))
}

/// Reads a file that Ocarina of Time would reach through one segment.
pub(crate) fn read_object(path: &Path) -> Result<Vec<u8>, Error> {
    let read = read_file(path, |_| Some(LAYOUT_LIMIT));
    read.map(Option::unwrap_or_default).map_err(|cause| Error::at(path, cause))
}

pub(super) fn read_rest(from: impl Read, bytes: &mut Vec<u8>, limit: u64) -> Result<(), Cause> {
    from.take(limit + 1 - bytes.len() as u64).read_to_end(bytes)?;
    if bytes.len() as u64 > limit { Err(Cause::TooLarge(limit)) } else { Ok(()) }
}

fn read_image(
    image: &dyn Image,
    index: usize,
    limit: impl Fn(&[u8]) -> Option<u64>,
) -> Result<Option<Vec<u8>>, Cause> {
    let size = image.size(index);
    let head = image.read(index, size.min(HEAD as u64))?;
    match limit(&head) {
        None => Ok(None),
        Some(limit) if size > limit => Err(Cause::TooLarge(limit)),
        Some(_) if size == head.len() as u64 => Ok(Some(head)),
        Some(_) => image.read(index, size).map(Some),
    }
}
