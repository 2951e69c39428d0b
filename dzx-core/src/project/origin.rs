//! The comment with which a project's text remembers the member of the game that it was taken from.
//!
//! It lies in the text itself, so it moves, merges and goes with that.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

const START: &str = "// Taken from ";
const DIGEST: &str = ", digest ";
/// Stands for the release where the game is a folder with no disc id.
const UNKNOWN: &str = "the game";

/// What a text was taken from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The id of the disc, such as `GZLE01`, if the game had one.
    pub release: Option<String>,
    digest: u64,
}

impl Origin {
    /// The origin of a text that is made from these bytes.
    pub fn new(release: Option<&str>, member: &[u8]) -> Self {
        Self { release: release.map(str::to_owned), digest: xxh3_64(member) }
    }

    /// What the comments at the start of a text say.
    pub fn of(text: &str) -> Option<Self> {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.take_while(|line| line.starts_with("//")).find_map(Self::of_line)
    }

    fn of_line(line: &str) -> Option<Self> {
        let (release, digest) = line.trim().strip_prefix(START)?.split_once(DIGEST)?;
        let release = (release != UNKNOWN).then(|| release.to_owned());
        Some(Self { release, digest: u64::from_str_radix(digest, 16).ok()? })
    }

    /// Whether these are the bytes that the text was taken from.
    pub fn is(&self, member: &[u8]) -> bool {
        self.digest == xxh3_64(member)
    }

    /// The text with this origin, in place of any that it has.
    pub fn stamp(&self, text: &str) -> String {
        match Self::of(text).and_then(|_| text.lines().find(|it| Self::of_line(it).is_some())) {
            Some(old) => text.replacen(old, &self.to_string(), 1),
            None => format!("{self}\n{text}"),
        }
    }
}

/// As its comment.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let release = self.release.as_deref().unwrap_or(UNKNOWN);
        write!(f, "{START}{release}{DIGEST}{:016x}", self.digest)
    }
}
