//! Paths: as they are shown, where they really lead, and made safe to create on any system.

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt::Write,
    fs, io,
    path::{Component, Path, PathBuf},
};

use crate::{
    diagnostic::{Cause, Error, Remedy},
    formats::names::has_extension,
};

/// The path with `%XX` for whatever Windows forbids, hides the file from a scan, or could lead
/// out of a folder. Applying it twice changes nothing more, so a dumped tree keeps its paths.
pub(crate) fn portable(path: &str) -> Cow<'_, str> {
    if path.split('/').all(is_portable) {
        return Cow::Borrowed(path);
    }
    let mut safe = String::new();
    for name in path.split('/') {
        if name.is_empty() {
            safe.push_str("%00");
        }
        for (at, letter) in name.char_indices() {
            let bad_start = at == 0 && (letter == '.' || is_device(name));
            let bad_end = at + 1 == name.len() && matches!(letter, '.' | ' ');
            if bad_start || bad_end || u8::try_from(letter).is_ok_and(is_forbidden) {
                let _ = write!(safe, "%{:02X}", u32::from(letter));
            } else {
                safe.push(letter);
            }
        }
        safe.push('/');
    }
    safe.pop();
    Cow::Owned(safe)
}

fn is_portable(name: &str) -> bool {
    let bad_edge = name.is_empty() || name.starts_with('.') || name.ends_with(['.', ' ']);
    !bad_edge && !name.bytes().any(is_forbidden) && !is_device(name)
}

fn is_forbidden(byte: u8) -> bool {
    byte.is_ascii_control()
        || matches!(byte, b'<' | b'>' | b':' | b'"' | b'\\' | b'|' | b'?' | b'*')
}

/// Windows takes these for devices, with any extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');
    let Some((word, number)) = stem.split_at_checked(3) else { return false };
    let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    match number.as_bytes() {
        [] => is(&["con", "prn", "aux", "nul"]),
        [b'0'..=b'9'] => is(&["com", "lpt"]),
        _ => false,
    }
}

/// Keeps paths apart that are equal, or would be on a system that ignores letter case.
#[derive(Default)]
pub(crate) struct Distinct(HashMap<String, usize>);

impl Distinct {
    /// The path itself the first time; after that, with `~2`, `~3` and so on after the file's stem.
    pub fn claim<'a>(&mut self, path: Cow<'a, str>) -> Cow<'a, str> {
        let uses = self.0.entry(path.to_lowercase()).or_default();
        *uses += 1;
        if *uses == 1 {
            return path;
        }
        let name = path.rfind('/').map_or(0, |slash| slash + 1);
        let (stem, extensions) =
            path.split_at(path[name..].find('.').map_or(path.len(), |dot| name + dot));
        let numbered = format!("{stem}~{uses}{extensions}");
        self.claim(Cow::Owned(numbered))
    }
}

/// Joins two paths, either of which may be empty.
pub(crate) fn join(outer: &str, inner: &str) -> String {
    let direct = outer.is_empty() || inner.is_empty() || outer.ends_with('/');
    [outer, if direct { "" } else { "/" }, inner].concat()
}

/// The folder part of a path; empty if it has none.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A path as dzx shows it: with `/` between names on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The absolute path, with links not followed: the names that the user sees identify a stage.
pub(crate) fn absolute(path: &Path) -> io::Result<PathBuf> {
    let mut absolute = PathBuf::new();
    for component in std::path::absolute(Path::new(".").join(path))?.components() {
        if component == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(component);
        }
    }
    Ok(absolute)
}

/// The absolute path with links followed, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let real = |outer: &Path| {
        let mut real = outer.canonicalize().ok()?;
        real.extend(path.strip_prefix(outer).ok()?);
        Some(real)
    };
    path.ancestors().find_map(real).unwrap_or(path)
}

/// `path` as it is reached from the folder `from`. Both are absolute.
pub(crate) fn relative(path: &Path, from: &Path) -> Option<PathBuf> {
    let mut outers = from.ancestors().enumerate();
    let (ups, rest) =
        outers.find_map(|(ups, outer)| Some((ups, path.strip_prefix(outer).ok()?)))?;
    Some(std::iter::repeat_n(Path::new(".."), ups).chain([rest]).flatten().collect())
}

/// The shorter way to name a file: as it is given, or from the current folder.
pub(crate) fn shortest(path: &Path) -> PathBuf {
    let near = absolute(Path::new("."))
        .ok()
        .and_then(|here| relative(path, &here))
        .filter(|near| (1..path.as_os_str().len()).contains(&near.as_os_str().len()));
    near.unwrap_or_else(|| path.to_owned())
}

/// Whether two paths lead to one file or folder, by any link.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // Comparing opens both, which would wait for ever on a pipe.
    let opens = |path| fs::metadata(path).is_ok_and(|it| it.is_file() || it.is_dir());
    opens(a) && opens(b) && same_file::is_same_file(a, b).unwrap_or(false)
}

/// What an output's path asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputKind {
    /// It is a folder, or ends in a separator.
    Folder,
    Image,
    /// It is a file.
    File,
    /// Nothing is there, and the name does not say.
    Any,
}

impl OutputKind {
    /// Refuses a name that promises a format which dzx does not write.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy();
        if name.ends_with(std::path::is_separator) || path.is_dir() {
            return Ok(Self::Folder);
        }
        let is = |extensions: &[&str]| extensions.iter().any(|it| has_extension(&name, it));
        let refusal = if is(&["rvz", "wbfs", "ciso", "wia", "gcz", "tgc", "wux", "wud"]) {
            Cause::refused(
                "dzx writes images only as ISO; write NEW.iso, which Dolphin can convert",
            )
        } else if is(&["z64", "v64", "n64"]) {
            Cause::needs(NO_ROM_WRITING, Remedy::WriteFolder)
        } else if is(&["zip", "dusk", "7z", "rar", "tar", "gz", "tgz", "xz", "zst"]) {
            Cause::needs("dzx does not write such packages", Remedy::WriteFolder)
        } else if is(&["iso", "gcm"]) {
            return Ok(Self::Image);
        } else {
            return Ok(if path.exists() { Self::File } else { Self::Any });
        };
        Err(Error::new(slashed(path), refusal))
    }

    /// Refuses a path for a folder of outputs that is a file, or is named like one.
    pub fn require_folder(self, path: &Path) -> Result<(), Error> {
        let extension = path.extension().unwrap_or_default().as_encoded_bytes();
        let is_word = (1..=5).contains(&extension.len()) && extension[0].is_ascii_alphabetic();
        let why = match self {
            Self::File => "it is a file, and the output is a folder of files",
            Self::Image | Self::Any if is_word => {
                "it is named like a file, and the output is a folder of files; end the name in `/` if you mean a folder"
            }
            _ => return Ok(()),
        };
        Err(Error::new(slashed(path), Cause::refused(why)))
    }
}

pub(crate) const NO_ROM_WRITING: &str =
    "dzx does not write ROMs, since only the hack's own build can place files that change size";
