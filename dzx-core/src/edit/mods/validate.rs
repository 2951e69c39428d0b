//! Finds what is wrong with a mod before any of it is written.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;

use super::{incomplete, outline, record::Record};
use crate::{
    Layout,
    analysis::check::{self, Finding},
    diagnostic::{Cause, Diagnostics, Error, Remedy, Severity},
    edit::patch::shifts,
    formats::{MemberKind, names, text},
    project::{
        Assembly, Change, Compared, Document, Manifest, Origin, PathInfo, Project, Reading,
        Selection, Version, members, source::Source,
    },
};

/// Why a mod was not built.
#[derive(Debug, Default)]
pub struct Failure {
    /// The files and steps that are wrong.
    pub errors: Vec<Error>,
    /// What the mod would break in the game.
    pub findings: Vec<Finding>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        vec![error].into()
    }
}

impl From<Vec<Error>> for Failure {
    fn from(errors: Vec<Error>) -> Self {
        Self { errors, findings: Vec::new() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let findings = self.findings.iter().map(|finding| format!("the mod causes {finding}"));
        f.write_str(&self.errors.iter().map(Error::to_string).chain(findings).join("\n"))
    }
}

impl std::error::Error for Failure {}

/// A mod that is to be checked.
#[derive(Clone, Copy)]
pub(super) struct Mod<'a> {
    /// Before its patches have run.
    pub files: &'a Project,
    /// After they have.
    pub assembly: &'a Assembly,
    pub allows_shifts: bool,
}

/// Reads and checks the files that `record` does not know, and brings that up to date. The whole
/// game is checked unless it passed before, and no edit since can have broken another file.
///
/// Gives what the texts warn of, and the errors that the mod causes in the game.
pub(super) fn run(
    subject: Mod,
    record: &mut Record,
) -> Result<(Diagnostics, Vec<Finding>), Failure> {
    let Assembly { project, targets, .. } = subject.assembly;
    let misfits = incomplete::misfits(subject.assembly);
    if !misfits.is_empty() {
        return Err(misfits.into());
    }
    let (mut known, mut changed) = (HashMap::new(), Vec::new());
    for target in targets {
        let original = target.original_stamp(project);
        for source in target.sources() {
            let (entry, has_changed) = record.look_at(source, original)?;
            known.insert(source.path.clone(), entry);
            changed.extend(has_changed.then_some(source));
        }
    }
    let versions = load(project, &changed)?;
    // No outline tells what these do to their stage, such as to the size of a room.
    let is_opaque = |it: &&Source| {
        names::is_archive(&it.path) || it.info.stage.is_some() && MemberKind::of(&it.path).is_none()
    };
    let mut is_local = record.is_warm()
        && record.sources.keys().all(|path| known.contains_key(path))
        && !changed.iter().any(is_opaque);
    let mut warnings = Diagnostics::default();
    for (old, new) in pairs(&versions) {
        let Some(entry) = known.get_mut(new.location.tree_path()) else { continue };
        entry.is_unedited =
            old.is_some_and(|old| new.to_binary().is_ok_and(|it| it == old.original));
        (entry.outline, entry.warning) =
            (outline::of(&new.layout), other_release(project, old, new));
        let before = record.sources.get(new.location.tree_path()).map(|it| it.outline.clone());
        let before = before.or_else(|| old.map(|old| outline::of(&old.layout)));
        is_local &= before.is_some_and(|before| outline::keeps(&entry.outline, &before));
        if !entry.is_unedited {
            warnings.append(new_warnings(project, old, new));
        }
    }
    for source in changed.iter().filter(|it| MemberKind::of(&it.path).is_none()) {
        known
            .entry(source.path.clone())
            .and_modify(|it| it.is_unedited = is_in_game(project, source));
    }
    record.sources = known;
    let has_passed = is_local && passes_alone(subject, &versions);
    drop(versions);
    Ok((warnings, if has_passed { Vec::new() } else { check_all(subject)? }))
}

/// What a text warns of, but for the odd names that the game's own has too.
fn new_warnings(project: &Project, old: Option<&Arc<Document>>, new: &Document) -> Diagnostics {
    let mut warnings = new.warnings.clone();
    let dump =
        old.filter(|_| !warnings.is_empty()).map(|it| text::write(&it.layout, &Default::default()));
    if let Some(dump) = dump
        && let Ok(parsed) = text::read("", &dump, project.options().schemas)
    {
        let known = parsed.warnings("", &dump);
        warnings.retain(|own| known.iter().all(|it| it.message != own.message));
    }
    warnings
}

/// Whether the game has these very bytes at that path, and keeps them.
fn is_in_game(project: &Project, source: &Source) -> bool {
    let found = project.baseline().and_then(|game| members::at(game, &source.path).ok()?.pop());
    found.is_some_and(|it| it.contents.has_same_bytes(&source.contents).unwrap_or(false))
}

/// The mod's own layouts, each with the game's that it replaces.
fn pairs(versions: &[Version]) -> impl Iterator<Item = (Option<&Arc<Document>>, &Arc<Document>)> {
    let own = versions.iter().filter(|it| !matches!(it, Version::Kept(_)));
    own.filter_map(|version| Some((version.old(), version.current()?)))
}

/// Parses what is in these files of the mod, and what that replaces.
fn load(project: &Project, sources: &[&Source]) -> Result<Vec<Version>, Failure> {
    let kind = |it: &&Source| {
        MemberKind::of(&it.path).or(names::is_archive(&it.path).then_some(MemberKind::Layout))
    };
    let sources = sources.iter().copied().filter(|it| kind(it).is_some()).collect_vec();
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let place = |info: &PathInfo| (info.stage.as_ref().map(|it| it.to_lowercase()), info.room);
    let places: HashSet<_> = sources.iter().map(|it| place(&it.info)).collect();
    let stages: HashSet<_> = places.iter().map(|it| it.0.clone()).collect();
    let bears = |info: &PathInfo| {
        let (stage, room) = place(info);
        let may_hold_rooms = room.is_none() && !info.roomless;
        stage.is_none()
            || may_hold_rooms && stages.contains(&stage)
            || places.contains(&(stage, room))
    };
    let reading = Reading { only_replaced: true, files: Some(&bears), ..Reading::default() };
    let Compared { mut versions, mut errors } =
        project.of_kinds(sources.iter().filter_map(kind)).versions(reading);
    let shown: HashSet<_> = sources.iter().map(|it| &*it.shown).collect();
    versions.retain(|it| it.current().is_some_and(|it| shown.contains(it.location.outer_path())));
    errors.extend(pairs(&versions).filter_map(|(old, new)| misfit(project, old, new)));
    if errors.is_empty() { Ok(versions) } else { Err(errors.into()) }
}

/// Why a file of the mod cannot take the place that its path gives it.
fn misfit(project: &Project, old: Option<&Arc<Document>>, new: &Document) -> Option<Error> {
    let (location, layout) = (&new.location, &new.layout);
    let game = project.manifest().map(|it| it.game).or(old.map(|old| old.layout.game()));
    let cause = match (old.map(|old| old.location.tree_path()), layout.kind().zip(location.kind()))
    {
        _ if let Some(game) = game.filter(|&game| game != layout.game()) => {
            Cause::wrong_game(layout.game(), "the game", game)
        }
        (_, Some((found, named))) if found != named => {
            Cause::refused(format!("it is a {found} file, but its path is that of a {named} file"))
        }
        (Some(path), _)
            if location.member().is_none() && !path.eq_ignore_ascii_case(location.tree_path()) =>
        {
            Cause::refused(format!("the game loads this from {path}; move it there"))
        }
        _ => return None,
    };
    Some(Error::new(location, cause))
}

/// What to say if a text was taken from other bytes than this game has.
fn other_release(project: &Project, old: Option<&Arc<Document>>, new: &Document) -> Option<String> {
    let (old, origin) = (old?, Origin::of(&new.text()?)?);
    let from = match origin.release.as_deref() {
        _ if origin.is(&old.original) => return None,
        Some(release) if Some(release) != project.disc_id() => release.to_owned(),
        _ => "another copy of the game".to_owned(),
    };
    Some(format!(
        "it was taken from {from}, and {} differs from that; the text replaces all of it, so what is only in this release is lost until `dzx rebase OLD_GAME` merges the two",
        old.location
    ))
}

fn allows(project: &Project, code: &str) -> bool {
    project.manifest().is_some_and(|it| it.allow.iter().any(|own| own.eq_ignore_ascii_case(code)))
}

/// The error for a text that moves an entry from under something that points at it.
fn shifted(subject: Mod, versions: &[Version]) -> Option<Error> {
    let project = subject.files;
    let edits = pairs(versions).filter_map(|(old, new)| Some((old?, &**new))).collect_vec();
    let has_text = edits.iter().any(|it| it.1.location.is_text());
    let game = project
        .baseline()
        .filter(|_| has_text && !subject.allows_shifts && !allows(project, Manifest::SHIFTS))?;
    let mut error = shifts::check(game, &edits).err()?;
    if let Cause::Refused(_, remedy @ Some(Remedy::AllowShifts)) = &mut *error.cause {
        *remedy = project.manifest().map(|_| Remedy::AllowInManifest).or(*remedy);
    }
    Some(error)
}

/// Whether these layouts have no error that the game's own lack.
fn passes_alone(subject: Mod, versions: &[Version]) -> bool {
    let project = &subject.assembly.project;
    let change = |(old, new): (Option<&Arc<Document>>, &Arc<Document>)| {
        let empty = Layout::of(new.layout.schema(), new.layout.kind());
        let original = match old {
            _ if new.location.is_text() => {
                text::write(old.map_or(&empty, |old| &old.layout), &Default::default()).into()
            }
            old => old?.original.clone(),
        };
        Some(Change { original, ..new.replace(&new.original[..]) })
    };
    let changes: Option<Vec<_>> = pairs(versions).map(change).collect();
    let findings = changes.and_then(|changes| check::newly_caused(project, &changes).ok());
    findings.is_some_and(|all| all.iter().all(|it| allows(project, it.code())))
        && shifted(subject, versions).is_none()
}

fn check_all(subject: Mod) -> Result<Vec<Finding>, Failure> {
    let own = |project: &Project| {
        let reading = Reading { only_replaced: true, ..Reading::default() };
        project.including(project.loose_kinds()).versions(reading).versions
    };
    // Patches keep references right themselves.
    let mut errors = Vec::from_iter(shifted(subject, &own(subject.files)));
    errors.extend(incomplete::find(subject.assembly, &own(&subject.assembly.project)));
    let findings = caused_errors(subject.assembly)?;
    if errors.is_empty() { Ok(findings) } else { Err(Failure { errors, findings }) }
}

/// The errors of `check`. Collision is large and bears only on its own stage, so the whole game is
/// checked without it, and then each stage that the mod touches with it.
fn caused_errors(Assembly { project, targets, .. }: &Assembly) -> Result<Vec<Finding>, Error> {
    let allow = project.manifest().map(Manifest::allowed_checks).unwrap_or_default();
    let options = check::Options { allow, ..Default::default() };
    let mut findings = check::run_reading(project, &options, false)?.findings;
    let deleted = project.manifest().into_iter().flat_map(|it| &it.delete);
    let own = targets.iter().flat_map(|it| it.sources()).map(|it| it.info.clone());
    let touched = own.chain(deleted.map(|it| PathInfo::of(&[&it.path])));
    // For a room whose stage nothing tells, that is all of the game.
    let touched = touched.filter(|it| it.stage.is_some() || it.room.is_some());
    for stage in touched.map(|it| it.stage).unique() {
        project.forget();
        let stage = project.clone().narrow(&Selection { stage, ..Default::default() });
        findings.extend(check::run(&stage, &options)?.findings);
    }
    project.forget();
    findings.retain(|finding| finding.severity == Severity::Error);
    findings.sort_by(|a, b| a.location.cmp(&b.location));
    Ok(findings.into_iter().unique_by(ToString::to_string).collect())
}
