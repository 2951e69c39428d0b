//! Writes differences as a patch, and verifies the patch by applying it.

mod assign;
mod chunks;
mod guards;
mod keyed;
mod plan;
mod select;
mod whole;

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Comparison, Detail, Diff, Difference, FileDiff};
use crate::{
    Kind, Layout,
    analysis::matching::{
        normalize,
        table_pairs::{chunk_key, find_chunk},
    },
    diagnostic::{Cause, Error},
    edit::patch::{Action, Key, Patch, Step, Term},
    formats::binary,
    model::layout::Chunk,
    project::{Document, manifest::is_within},
};

impl Diff {
    /// The patch that makes these changes. `old` and `new` are the layouts that were compared.
    ///
    /// # Errors
    /// A change cannot be made by a patch.
    pub fn to_patch(&self, old: &Layout, new: &Layout) -> Result<Patch, Error> {
        let file = "the new layout";
        Ok(Patch::new(old.game(), &self.steps([old, new], file)?, self.left_out(file).as_slice())?)
    }

    fn steps(&self, layouts: [&Layout; 2], file: &str) -> Result<Vec<Step>, Error> {
        let [old, new] = layouts;
        let is_dangling = |chunk: &&Chunk| {
            normalize::points_at_new_data(old, new, chunk)
                && find_chunk(old, chunk_key(chunk)).is_none()
        };
        if let Some(chunk) = new.chunks().iter().find(is_dangling) {
            let problem = format!("{} points at data that only the new file has", chunk.name());
            return Err(inexpressible(file, &problem));
        }
        let steps = plan::steps(self, layouts);
        let verified = verify(&steps, layouts, self.drifted() > 0);
        verified.map_err(|problem| inexpressible(file, &problem.to_string()))?;
        Ok(steps)
    }

    fn left_out(&self, file: &str) -> Option<String> {
        let differs = matches!(self.changes.last(), Some(Difference(Detail::Assets)));
        differs.then(|| format!("the mesh and other assets of {file}"))
    }
}

fn inexpressible(file: &str, problem: &str) -> Error {
    let problem = problem.lines().next().unwrap_or_default();
    let why =
        format!("a patch cannot make this change; share the layout's text instead: {problem}");
    Error::new(file, Cause::refused(why))
}

/// Applies the steps, as they would be read from a file, and compares the result.
fn verify(
    steps: &[Step],
    [old, new]: [&Layout; 2],
    with_drift: bool,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut patched = old.clone();
    Patch::new(old.game(), steps, &[])?.apply_to(&mut patched)?;
    let bytes = binary::write(&patched)?;
    let mut left = Diff::between(&patched, new);
    // Where a chunk is kept as bytes, padding or a neighbour can become part of it once it is stored.
    if new.hex_chunks().next().is_some() {
        let options =
            binary::Options { game: Some(new.game()), kind: new.kind(), ..Default::default() };
        let read = |bytes: &[u8]| binary::read(bytes, &options);
        left.changes.extend(Diff::between(&read(&bytes)?, &read(&binary::write(new)?)?).changes);
    }
    left.changes.retain(|change| !matches!(change.0, Detail::Assets));
    if !with_drift {
        left.drop_drift();
    }
    left.changes.first().map_or(Ok(()), |change| Err(change.to_string().into()))
}

impl Comparison {
    /// The patch that turns the old source's layouts into the new one's.
    ///
    /// # Errors
    /// The layouts are of several games, or a change cannot be made by a patch.
    pub fn to_patch(&self) -> Result<Patch, Error> {
        let Some(([game, project], options)) = &self.project else {
            return self.to_patch_after(Vec::new());
        };
        // What a project copies is the game's own, so the patch holds only what differs from the copy.
        let base = project.with_baseline(game).without_own_files()?;
        let mut rest = Self::between(&base, &project.with_baseline(game), options);
        if let Some(error) = rest.errors.pop() {
            return Err(error);
        }
        let layouts = self.files.iter().filter_map(|it| it.new.as_ref().or(it.old.as_ref()));
        let is_selected = |path: &str| {
            options.selection == Default::default()
                || layouts.clone().any(|it| is_within(it.location.tree_path(), path))
        };
        rest.to_patch_after(whole::of_manifest(project, game, &is_selected)?)
    }

    /// The patch that makes these changes once the steps that are `first` have run.
    fn to_patch_after(&self, first: Vec<Step>) -> Result<Patch, Error> {
        let changed = self.files.iter().filter_map(|file| file.old.as_ref().or(file.new.as_ref()));
        let mut games = changed.map(|old| old.layout.game());
        let game = games.next().or(self.olds.first().map(|old| old.layout.game()));
        let game = game.filter(|&game| games.all(|other| other == game));
        let game = game.ok_or(Cause::refused("a patch is for the layouts of exactly one game"))?;
        let mut versions = HashMap::new();
        for (old, new) in self.files.iter().filter_map(FileDiff::both) {
            if let Some(first) = versions.insert(&old.location, &new.location) {
                let why = format!(
                    "{first} and {} change one layout in different ways; compare with only one of them",
                    new.location
                );
                return Err(Cause::refused(why).into());
            }
        }
        let mut by_stage: HashMap<_, Vec<_>> = HashMap::new();
        for old in self.olds.iter().map(|old| &**old) {
            by_stage.entry(None).or_default().push(old);
            old.location.stage().inspect(|&it| by_stage.entry(Some(it)).or_default().push(old));
        }
        let steps_for = |file: &FileDiff| {
            let Some((old, new)) = file.both() else { return Ok::<_, Error>(Vec::new()) };
            let own = file.diff.steps([&old.layout, &new.layout], new.location.path())?;
            let selection = self.selection(old, new, &by_stage);
            if selection.is_empty() || own.is_empty() {
                return Ok(own);
            }
            let group =
                selection.into_iter().fold(Step::new(Action::In), |step, it| step.with(it.0, it.1));
            Ok(vec![group.with_steps(own)])
        };
        // Rooms point into their stage file, and are edited before it, so these come first.
        let mut steps = Vec::new();
        for file in &self.files {
            if let Some((old, new)) = file.both()
                && old.layout.kind() == Some(Kind::Stage)
                && let Some((Key::Stage, name)) = self.selection(old, new, &by_stage).first()
            {
                let stage =
                    Vec::from_iter(by_stage[&old.location.stage()].iter().map(|it| &it.layout));
                let guards = guards::referrers_in_rooms(&old.layout, &file.diff, &stage);
                steps.extend(guards.into_iter().map(|step| step.with(Key::Stage, name.clone())));
            }
        }
        // A room that goes need not be renumbered, and one that comes is as it should be already.
        let removed =
            self.files.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old.as_ref());
        let removed = removed.map(|old| {
            let location = &old.location;
            let is_whole = self.removed_files.contains(location.file_tree_path());
            (location, if is_whole { location.file_tree_path() } else { location.tree_path() })
        });
        let removals = removed.unique_by(|it| it.1).map(|(old, path)| whole::removal(old, path));
        steps.splice(0..0, first.into_iter().chain(removals));
        for own in self.files.par_iter().map(steps_for).collect::<Vec<_>>() {
            steps.extend(own?);
        }
        let added =
            self.files.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new.as_ref());
        steps.extend(added.map(|new| whole::addition(new)));
        let assets = |it: &FileDiff| it.diff.left_out(it.new.as_ref()?.location.tree_path());
        let left_out = self
            .files
            .iter()
            .filter_map(assets)
            .chain(self.others.iter().map(|other| other.in_game()));
        Ok(Patch::new(game, &steps, &left_out.collect::<Vec<_>>())?)
    }

    /// The settings that pick the old layout out of its source, or out of the game. `by_stage` has
    /// the old layouts of each stage, and all of them for none.
    fn selection(
        &self,
        old: &Document,
        new: &Document,
        by_stage: &HashMap<Option<&str>, Vec<&Document>>,
    ) -> Vec<(Key, Term)> {
        let location = &old.location;
        // The folder that a lone room happens to lie in, such as `original`, is no stage.
        let stage = location.stage().filter(|name| {
            let is_it = |other: &str| other.eq_ignore_ascii_case(name);
            old.layout.schema().stage(name).is_some()
                || (self.is_tree && location.tree_path().split('/').any(is_it))
                || new.location.stage().is_some_and(is_it)
        });
        let has_room =
            location.room().is_some() || (stage.is_some() && location.kind() == Some(Kind::Stage));
        let is_rival = |other: &&Document| {
            let other = &other.location;
            other != location
                && (!has_room || other.room() == location.room() && other.kind() != Some(Kind::Map))
        };
        let mut selection = Vec::new();
        selection.extend(stage.map(|stage| (Key::Stage, stage.into())));
        selection.extend(has_room.then(|| (Key::Room, location.room().into())));
        // A room's number means its own file, not its map file.
        let is_map = location.kind() == Some(Kind::Map);
        let has_rival = by_stage.get(&stage).is_some_and(|all| all.iter().any(is_rival));
        if (is_map && has_room) || has_rival || (self.is_tree && selection.is_empty()) {
            selection.push((Key::Member, location.tree_path().into()));
        }
        selection
    }
}
