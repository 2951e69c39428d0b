//! Blender keeps only the names of objects and materials, so those say all that collision needs.

use std::collections::HashMap;

use crate::{
    diagnostic::{Cause, printable},
    formats::collision::group_words,
    model::layout::Entry,
    util::bytes::fnv1a,
};

/// The name of the object under which nothing counts as collision.
pub(crate) const BACKDROP: &str = "backdrop";

/// Blender before 5.0 cuts a name off after 63 bytes, and may need four of them for `.001`.
const LONGEST_SAFE: usize = 59;

/// The name without its `.glb` or `.gltf`, if it has one.
pub(crate) fn strip_extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    ["glb", "gltf"].iter().any(|it| extension.eq_ignore_ascii_case(it)).then_some(stem)
}

/// Without the `.001` by which Blender tells namesakes apart.
pub(super) fn without_copy_number(mut name: &str) -> &str {
    while let Some((stem, number)) = name.rsplit_once('.')
        && number.len() >= 3
        && number.bytes().all(|it| it.is_ascii_digit())
    {
        name = stem;
    }
    name
}

/// The name of a group's object: `floor [room_list 3]`.
pub(super) fn of_group(group: Entry) -> String {
    let name =
        group.get("name").ok().and_then(|it| it.as_str().map(|it| printable(it).into_owned()));
    let (name, words) = (name.unwrap_or_default(), group_words(group));
    let is_plain = words.is_empty()
        && !name.is_empty()
        && split_group(without_copy_number(&name)).0 == name
        && !name.eq_ignore_ascii_case(BACKDROP);
    if is_plain { name } else { format!("{name} [{words}]") }
}

/// A group's own name, and the words for its settings.
pub(super) fn split_group(name: &str) -> (&str, &str) {
    let parts = name.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    parts.map_or((name, ""), |(name, words)| (name.strip_suffix(' ').unwrap_or(name), words))
}

/// A name that may be cut off starts with a digest of itself, and ends in a mark: `#1a2b3c words;`.
pub(super) fn guarded(name: String) -> String {
    if name.len() <= LONGEST_SAFE { name } else { format!("#{} {name};", digest(&name)) }
}

fn digest(name: &str) -> String {
    format!("{:06x}", fnv1a(name.bytes()) >> 8)
}

/// Finds out what the names of a file were before Blender and [`guarded`] changed them.
pub(super) struct Restorer(HashMap<String, String>);

impl Restorer {
    /// `known` are the names that the collision being replaced would be given.
    pub fn new(known: impl Iterator<Item = String>) -> Self {
        Self(known.map(|name| (digest(&name), name)).collect())
    }

    pub fn restore<'a>(&'a self, name: &'a str) -> Result<&'a str, Cause> {
        let name = without_copy_number(name);
        let is_digest = |it: &&str| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit());
        let parts = name.strip_prefix('#').and_then(|it| it.split_once(' '));
        let Some((digest, rest)) = parts.filter(|it| is_digest(&it.0)) else { return Ok(name) };
        if let Some((before, after)) = rest.rsplit_once(';') {
            return if after.is_empty() { Ok(before) } else { Ok(rest) };
        }
        let whole = self.0.get(digest).filter(|whole| whole.starts_with(rest));
        whole.map(String::as_str).ok_or_else(|| {
            Cause::refused(format!(
                "the name `{name}` has lost its end, as long names do before Blender 5.0; \
                 give it a whole one that does not start with `#`"
            ))
        })
    }
}
