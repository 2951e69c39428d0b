//! Brings the layout text of a project to the current format.

use crate::{
    diagnostic::Error,
    formats::text,
    project::{Change, Found, Project, Storage},
};

/// A change for each layout text of an old format, as [`text::upgrade`] makes it, and an error for
/// each that cannot be upgraded. Patches and schemas stay valid as they are, and are passed over.
pub fn upgrade(project: &Project) -> Vec<Result<Change, Error>> {
    let upgrade = |found: &Found| {
        if is_patch_or_schema(&text::decode(found.bytes())) {
            return Ok(None);
        }
        let file = found.location().path();
        let upgraded = text::upgrade(file, found.bytes(), project.options().schemas)?;
        Ok(upgraded.map(|bytes| found.replace(bytes)))
    };
    let texts = project.without_baseline().only(Storage::Text);
    let results = texts.scan_any(upgrade);
    results.into_iter().filter_map(Result::transpose).collect()
}

/// A scan passes these over in a folder, but not when one is named itself.
fn is_patch_or_schema(text: &str) -> bool {
    let has = |key: &str| [":", "\""].iter().any(|end| text.contains(&format!("{key}{end}")));
    let name = text::first_word(text).to_ascii_lowercase();
    matches!(&*name, "patch" | "schema") || has("steps") && !has("chunks")
}
