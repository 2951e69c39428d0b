//! Tells what a path is, and lists its files.

use std::{
    borrow::Cow,
    fs,
    io::{
        Read, {self},
    },
    path::{Component, Path},
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{
    Cause, Error, Options, Source, disc,
    folder::{
        EXTRACTIONS, Extraction, {self},
    },
    names::{
        GAMES, strip_folder, {self},
    },
    store::{
        FILE_LIMIT, File, Store, {self},
    },
    tree::{
        Distinct, {self},
    },
};
use crate::Game;

impl Source {
    /// Opens a file, folder or disc image with the built-in schemas. `-` is standard input.
    ///
    /// # Errors
    /// The path cannot be read, or is an image that is damaged or not supported.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, Options::default())
    }

    /// Like [`open`](Self::open), with other schemas or a game that is not to be guessed.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.as_os_str() == "-" {
            let name = "<stdin>";
            let bytes = read_stream(io::stdin().lock()).map_err(|cause| Error::new(name, cause))?;
            return Ok(Self::from_bytes(name, bytes, options));
        }
        Self::open_path(path, options).map_err(|cause| Error::at(path, cause))
    }

    /// A source of one file that is already in memory. `name` serves as its path.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: Options) -> Self {
        let mut source = Self::new(Path::new(name), Store::Memory(bytes.into()), options);
        source.absolute = source.shown.clone();
        source
    }

    fn new(path: &Path, store: Store, options: Options) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        Self {
            id: OPENED.fetch_add(1, Ordering::Relaxed),
            path: path.to_owned(),
            shown: slashed(path),
            absolute: String::new(),
            store,
            files: vec![File { path: path.to_owned(), wanted: true, ..File::default() }],
            disc_id: None,
            disc_game: None,
            options,
            filter: None,
        }
    }

    fn open_path(path: &Path, options: Options) -> Result<Self, Cause> {
        let kind = fs::metadata(path)?.file_type();
        let mut source = Self::new(path, Store::File, options);
        if kind.is_dir() {
            source.store = Store::Folder;
            let listed = folder::list(path)?.into_iter().map(|found| File {
                root: found.name.len()
                    - folder::strip_root(&found.name).unwrap_or(&found.name).len(),
                name: found.name,
                path: found.path,
                failure: found.failure.map(|cause| cause.to_string()),
                ..File::default()
            });
            source.set_files(listed.collect());
            source.disc_id = source.extracted_id();
        } else if !kind.is_file() {
            source.store = Store::Memory(read_stream(fs::File::open(path)?)?.into());
        } else if let Some(image) = super::rom::open_rom(path, options.schemas)
            .transpose()
            .or_else(|| disc::open(path).transpose())
            .transpose()?
        {
            let paths = image.paths().into_iter().enumerate();
            source.disc_id = image.id();
            source.store = Store::Image(image);
            source.set_files(
                paths.map(|(index, name)| File { name, index, ..File::default() }).collect(),
            );
        }
        if !source.is_image() {
            source.absolute = absolute(path)?;
        }
        source.disc_game = source.disc_id.as_deref().and_then(|id| {
            let ids = |game: Game| &options.schemas.game(game).about().disc_ids;
            Game::ALL.into_iter().find(|&game| ids(game).iter().any(|known| id.starts_with(known)))
        });
        Ok(source)
    }

    pub(super) fn set_files(&mut self, mut files: Vec<File>) {
        files.sort_unstable_by(|a, b| {
            let (a_tree, b_tree) = (&a.name[a.root..], &b.name[b.root..]);
            natural_order(a_tree, b_tree)
                .then_with(|| (&a.name, &a.path, a.index).cmp(&(&b.name, &b.path, b.index)))
        });

        // A game has thousands of archives of models and sounds, which need not be unpacked.
        let known =
            GAMES.iter().flat_map(|(_, names)| names.disc_folders.iter().chain(&names.hd_folders));
        let within =
            |file: &File, folder: &str| strip_folder(&file.name[file.root..], folder).is_some();
        let folders: Vec<_> =
            known.filter(|folder| files.iter().any(|file| within(file, folder))).collect();
        let mut distinct = Distinct::default();
        for file in &mut files {
            let top = |folder: &&String| within(file, folder.split('/').next().unwrap_or_default());
            let in_game = !folders.is_empty()
                && (self.is_image() || file.root > 0 || folders.iter().any(top));
            file.wanted = !in_game
                || folders.iter().any(|folder| within(file, folder))
                || names::is_layout(names::strip_text(&file.name).unwrap_or(&file.name));
            if let Cow::Owned(renamed) = distinct.claim(tree::portable(&file.name[file.root..])) {
                file.renamed = Some(renamed);
            }
        }
        self.files = files;
    }

    /// The file with this path below the source, in any letter case.
    pub(super) fn file_named(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name.eq_ignore_ascii_case(name))
    }

    /// How the disc was extracted, if the source is all of one.
    pub(super) fn extraction(&self) -> Option<&'static Extraction> {
        EXTRACTIONS.iter().find(|tool| {
            self.file_named(tool.header[0]).is_some()
                && self.files.iter().any(|file| strip_folder(&file.name, tool.root).is_some())
        })
    }

    fn extracted_id(&self) -> Option<String> {
        let header = self.read(self.file_named(self.extraction()?.header[0])?).ok()?;
        disc::id(&header)
    }
}

fn read_stream(mut from: impl Read) -> Result<Vec<u8>, Cause> {
    let mut bytes = disc::head(&mut from)?;
    if disc::is_image(&bytes)? || super::rom::is_rom(&bytes) {
        let what = "a disc image or a ROM cannot be read from a pipe".to_owned();
        return Err(Cause::Unsupported { what, cure: "give its path" });
    }
    store::read_rest(from, &mut bytes, FILE_LIMIT)?;
    Ok(bytes)
}

/// A path as dzx shows it: with `/` between names on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Links are not followed: the names that the user sees are the ones that tell.
fn absolute(path: &Path) -> io::Result<String> {
    let mut resolved = std::path::PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    Ok(slashed(&resolved))
}

/// Orders `Room2` before `Room10`.
fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = shared - a[..shared].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let digits =
        |name: &[u8]| name[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (digits(a), digits(b)) {
        (in_a @ 1.., in_b @ 1..) if in_a != in_b => in_a.cmp(&in_b),
        _ => a[start..].cmp(&b[start..]),
    }
}
