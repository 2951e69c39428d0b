//! Reads a modder's own schemas from a folder.

use std::path::Path;

use super::{Files, Folder, error_at, read_text};
use crate::{Schemas, diagnostic::Error, formats::names::has_extension};

impl Schemas {
    /// The built-in schemas with every `.ron` file under `folder` laid over them.
    ///
    /// # Errors
    /// A file cannot be read or holds mistakes.
    pub fn with_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let mut paths = vec![folder.to_owned()];
        if !folder.is_file() {
            let files = Folder::open(folder, None).map_err(|error| error_at(folder, error))?;
            let names = files.names().iter().filter(|name| has_extension(name, "ron"));
            paths = names.map(|name| folder.join(name)).collect();
            paths.sort();
        }
        let texts = paths.iter().map(|path| read_text(path)).collect::<Result<Vec<_>, _>>()?;
        Ok(Self::with_texts(texts.iter().map(|(name, text)| (&**name, &**text)))?)
    }
}
