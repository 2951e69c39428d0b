//! Writes the changed files into a mod's folder, which may hold earlier work.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use super::{
    Cause, Change, Error, Location, Output, Source, Update, Writing, Written, names,
    output::refuse_input,
    rebuild::alike_but_for,
    slashed,
    store::{File, read_whole},
    write::{Rebuilt, refuse_as_folder, replaces},
    write_files,
};
use crate::container;

impl Source {
    pub(super) fn write_mod(
        &self,
        files: Vec<Rebuilt>,
        changes: &[Change],
        folder: &Path,
        writing: &Writing,
    ) -> Result<Written, Error> {
        refuse_as_folder(folder, writing.inputs)?;
        // By file: its new bytes, and the layouts in it that are to be brought up to date.
        let mut plans: BTreeMap<_, _> =
            files.into_iter().map(|file| (file.index, (Some(file.bytes), Vec::new()))).collect();
        if !self.is_tree() {
            plans.entry(0).or_default();
        }
        for location in self.spoken_for(changes, folder, writing.update) {
            plans.entry(location.0.file).or_default().1.push(location.0.members.clone());
        }

        if writing.update == Update::Alone && !writing.force && folder.is_dir() {
            let others = self.files.iter().enumerate().filter(|it| !plans.contains_key(&it.0));
            self.refuse_edited(others.map(|it| it.1), folder)?;
        }

        let (mut outputs, mut notes) = (Vec::new(), Vec::new());
        for (index, (bytes, updated)) in plans {
            let file = &self.files[index];
            let path = self.mod_path(folder, file);
            let (exists, is_changed) = (path.is_file(), bytes.is_some());
            let bytes = match bytes {
                Some(bytes) => bytes,
                None if exists || !self.is_tree() => self.read(file)?.into_owned(),
                None => continue,
            };
            let output = Output { path, replaces: replaces(&bytes), bytes };
            if exists {
                let differs = self.check_mod_file(file, &output, &updated, folder, writing);
                if differs.map_err(|cause| Error::at(&output.path, cause))? && !is_changed {
                    let path = slashed(&output.path);
                    notes.push(format!("{path}: its edits are gone, so it is the original again"));
                }
            }
            outputs.push(output);
        }
        let files: Vec<_> = outputs.iter().map(|it| (&*it.path, &*it.bytes)).collect();
        let xml = self.is_tree().then(|| self.riivolution(folder, &files)).flatten();
        outputs.extend(xml);
        Ok(Written { notes, ..write_files(&outputs, writing)? })
    }

    /// Refuses a mod's folder that has another version of any of these files.
    fn refuse_edited<'a>(
        &self,
        files: impl Iterator<Item = &'a File>,
        folder: &Path,
    ) -> Result<(), Error> {
        const WHY: &str = "it holds other edits, which may use a flag that this one takes or an index that it shifts; run the command on the mod's folder with --in-place, and the game as --baseline";
        let may_hold_layouts = |file: &&File| {
            file.wanted && (names::is_archive(&file.name) || self.place_of(file, "").kind.is_some())
        };
        for file in files.filter(may_hold_layouts) {
            let path = self.mod_path(folder, file);
            if path.is_file() && read_whole(&path).ok().as_deref() != Some(&self.read(file)?) {
                return Err(Error::at(&path, Cause::Destination(WHY)));
            }
        }
        Ok(())
    }

    /// The layouts whose earlier edits in the mod give way to these changes.
    fn spoken_for(&self, changes: &[Change], folder: &Path, update: Update) -> Vec<Location> {
        let given = changes.iter().map(|change| change.location.clone());
        match update {
            Update::Refuse | Update::Alone => Vec::new(),
            Update::Given => given.collect(),
            Update::All => {
                let stage = |location: &Location| location.stage().map(str::to_lowercase);
                let stages: HashSet<_> = changes.iter().map(|it| stage(&it.location)).collect();
                let in_mod = self.scan_files(
                    |file| self.mod_path(folder, file).is_file(),
                    |found| Ok(found.location.clone()),
                );
                let in_mod = in_mod.into_iter().flatten();
                given.chain(in_mod.filter(|it| stages.contains(&stage(it)))).collect()
            }
        }
    }

    /// Checks a file that the mod's folder already has, and says whether it is to change.
    fn check_mod_file(
        &self,
        file: &File,
        new: &Output,
        updated: &[Vec<usize>],
        folder: &Path,
        writing: &Writing,
    ) -> Result<bool, Cause> {
        refuse_input(&new.path, self.is_on_disk().then_some(&*file.path))?;
        let old = read_whole(&new.path)?;
        if old == new.bytes || old.is_empty() || writing.force {
            return Ok(old != new.bytes);
        }
        let is_updated = |members: &[usize]| updated.iter().any(|it| it == members);
        let alike =
            |exempt: &dyn Fn(&[usize], &str) -> bool| alike_but_for(&old, &new.bytes, exempt, &[]);
        if self.read(file).is_ok_and(|original| *original == *old)
            || is_updated(&[])
            || !updated.is_empty() && alike(&|members, _| is_updated(members))
        {
            Ok(true)
        } else if container::is_archive(&old) && !alike(&|_, path| names::is_layout(path)) {
            Err(Cause::Exists("differs from the source in more than its layouts"))
        } else {
            Err(Cause::HoldsEdits(slashed(folder)))
        }
    }

    /// Where a file goes in a mod's folder.
    fn mod_path(&self, folder: &Path, file: &File) -> PathBuf {
        match file.path.strip_prefix(&self.path) {
            _ if !self.is_tree() => folder.join(self.path.file_name().unwrap_or_default()),
            Ok(own) if self.is_on_disk() => folder.join(own),
            _ => folder.join(file.tree_path()),
        }
    }
}
