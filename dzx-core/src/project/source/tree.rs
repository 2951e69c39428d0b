//! Paths that are safe to create on any system, whatever an archive or a disc calls its files.

use std::{borrow::Cow, collections::HashMap, fmt::Write};

/// The path with `%XX` for whatever Windows forbids, hides the file from a scan, or could lead
/// out of a folder. Applying it twice changes nothing more, so a dumped tree keeps its paths.
pub(super) fn portable(path: &str) -> Cow<'_, str> {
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
pub(super) struct Distinct(HashMap<String, usize>);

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
pub(super) fn join(outer: &str, inner: &str) -> String {
    let direct = outer.is_empty() || inner.is_empty() || outer.ends_with('/');
    [outer, if direct { "" } else { "/" }, inner].concat()
}
