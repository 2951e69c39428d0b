//! A mod's folder as the game sees it: laid over the files that it does not replace.

use std::{collections::HashSet, path::Path, sync::Arc};

use super::{Error, Found, Location, Selection, Source, names, store::File};

impl Source {
    /// Opens a mod's folder together with the files of `game` that it lacks. Those are read from
    /// `game`, which never changes: writing in place adds the changed ones to the folder.
    ///
    /// Anything but a folder with files at the paths that they have in `game` is opened alone.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_over(path: impl AsRef<Path>, game: &Self) -> Result<Self, Error> {
        let mut source = Self::open_with(path, game.options)?;
        let Some(root) = source.root_for(game) else { return Ok(source) };
        let game = Arc::new(game.clone().narrow(&Selection::default()));
        let own: HashSet<_> = source.files.iter().map(key).collect();
        let lacking =
            game.files.iter().enumerate().filter(|(_, it)| it.wanted && !own.contains(&key(it)));
        let lacking = lacking.map(|(index, file)| {
            let name = [&root, file.tree_path()].concat();
            File {
                path: source.path.join(&name),
                name,
                root: root.len(),
                index,
                underlay: Some(game.clone()),
                failure: file.failure.clone(),
                ..File::default()
            }
        });
        let files = source.files.iter().cloned().chain(lacking).collect();
        source.set_files(files);
        source.disc_id = source.disc_id.or_else(|| game.disc_id.clone());
        source.disc_game = source.disc_game.or(game.disc_game);
        Ok(source)
    }

    /// The game that it is [laid over](Self::open_over).
    pub(crate) fn underlay(&self) -> Option<&Self> {
        self.files.iter().find_map(|file| file.underlay.as_deref())
    }

    /// Asks about one layout that a scan has met. If that gives no answer, the game's copy is asked,
    /// since a mod of loose layouts lacks the files that lie beside them.
    pub(crate) fn revisit<T: Send>(
        &self,
        location: &Location,
        ask: impl Fn(&Found) -> Result<Option<T>, Error> + Sync,
    ) -> Result<Option<T>, Error> {
        let ask_in = |source: &Self, file: &File| {
            let is_it =
                |it: &Found| it.location.tree_path().eq_ignore_ascii_case(location.tree_path());
            let ask = |found: &Found| if is_it(found) { ask(found) } else { Ok(None) };
            let answers = source.scan_files(|other| std::ptr::eq(other, file), ask);
            answers.into_iter().find_map(Result::transpose)
        };
        let own = &self.files[location.0.file];
        let in_game = || {
            let game = self.underlay()?;
            let is_it = |it: &&File| it.tree_path().eq_ignore_ascii_case(own.tree_path());
            ask_in(game, game.files.iter().find(is_it)?)
        };
        ask_in(self, own).or_else(in_game).transpose()
    }

    /// The folder in it that stands for the top of `game`, if it is arranged as that is.
    fn root_for(&self, game: &Self) -> Option<String> {
        if !self.is_on_disk() || !self.is_tree() || !game.is_tree() {
            return None;
        }
        let place = |source: &Self, file: &File| {
            let place = source.place_of(file, "");
            Some((place.stage?.to_lowercase(), place.room, place.kind))
        };
        let theirs = || game.files.iter().filter(|file| file.wanted);
        let paths: HashSet<_> = theirs().map(key).collect();
        let places: HashSet<_> = theirs().filter_map(|file| place(game, file)).collect();
        let (replacing, new): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|file| paths.contains(&key(file)));
        // The same room as text, or under another path, would be there twice.
        let is_double = |file: &&File| {
            place(self, file)
                .is_some_and(|it| places.contains(&it) || names::strip_text(&file.name).is_some())
        };
        let first = replacing.into_iter().find(|file| place(self, file).is_some())?;
        (!new.iter().any(is_double)).then(|| first.name[..first.root].to_owned())
    }
}

fn key(file: &File) -> String {
    file.tree_path().to_lowercase()
}
