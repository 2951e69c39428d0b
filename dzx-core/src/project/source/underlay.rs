//! A mod's folder as the game sees it: laid over the files that it does not replace.

use std::{collections::HashSet, path::Path, sync::Arc};

use super::{Cause, Error, Found, Location, Selection, Source, slashed, store::File};

impl Source {
    /// Opens a mod's folder together with the files of `game` that it lacks. Those are read from
    /// `game`, which never changes: writing in place adds the changed ones to the folder.
    ///
    /// A file, or a folder whose layouts are all text or at other paths than in `game`, is opened alone.
    ///
    /// # Errors
    /// As for [`open`](Self::open); or the folder also has a layout that would be there twice.
    pub fn open_over(path: impl AsRef<Path>, game: &Self) -> Result<Self, Error> {
        let mut source = Self::open_with(path, game.options)?;
        let Some(root) = source.root_for(game)? else { return Ok(source) };
        let game = Arc::new(game.clone().narrow(&Selection::default()));
        let own: HashSet<_> = source.files.iter().map(key).collect();
        // The mod's folder may lie in the game's.
        let real = source.path.canonicalize().ok().zip(game.path.canonicalize().ok());
        let within = real.and_then(|(own, game)| Some(slashed(own.strip_prefix(game).ok()?) + "/"));
        let is_mods = |file: &File| within.as_ref().is_some_and(|it| file.name.starts_with(it));
        let lacking = game.files.iter().enumerate();
        let lacking =
            lacking.filter(|(_, it)| it.wanted && !own.contains(&key(it)) && !is_mods(it));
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
    fn root_for(&self, game: &Self) -> Result<Option<String>, Error> {
        if !self.is_on_disk() || !self.is_tree() || !game.is_tree() {
            return Ok(None);
        }
        let place = |source: &Self, file: &File| {
            let place = source.place_of(file, "");
            Some((place.stage?.to_lowercase(), place.room, place.kind))
        };
        let paths: HashSet<_> = game.files.iter().map(key).collect();
        let theirs = game.files.iter().filter(|file| file.wanted);
        let places: HashSet<_> = theirs.filter_map(|file| place(game, file)).collect();
        let new = self.scan_files(|file| !paths.contains(&key(file)), |it| Ok(it.location.clone()));
        let new: Vec<_> = new.into_iter().flatten().collect();
        let mut replacing = self.files.iter().filter(|file| paths.contains(&key(file)));
        let root = |file: &File| file.name[..file.root].to_owned();
        let Some(first) = replacing.clone().find(|file| place(self, file).is_some()) else {
            return Ok(new.is_empty().then(|| replacing.next().map(root).unwrap_or_default()));
        };
        let is_double = |layout: &&Location| {
            let place = place(self, &self.files[layout.0.file]);
            place.is_some_and(|it| places.contains(&it) || layout.is_text())
        };
        const DOUBLE: &str = "with the game laid under this folder, it would be a second copy of a layout; move it out of the folder";
        match new.iter().find(is_double) {
            Some(double) => Err(Error::new(double, Cause::Destination(DOUBLE))),
            None => Ok(Some(root(first))),
        }
    }
}

fn key(file: &File) -> String {
    file.tree_path().to_lowercase()
}
