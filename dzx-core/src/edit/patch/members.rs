//! The steps that add and remove whole members and files.

use super::{
    Edited, Key, Term,
    args::Args,
    editor::Editor,
    error::{Fault, Outcome},
    scope::StepScope,
    workspace::Workspace,
};
use crate::{
    diagnostic::{Cause, Diagnostic, Error},
    files::paths::{self, join},
    formats::{MemberKind, names, text},
    project::{MemberChange, PathInfo, Project, manifest, members},
};

pub(super) fn add(editor: &mut Editor, args: &Args) -> Outcome {
    let written = args.required(Key::Path)?;
    for path in paths(editor, args, &args.scope, written)? {
        let project = source(editor, args)?;
        if MemberChange::leave(editor.workspace.member_changes(), &project, &path)? {
            let help = "to replace it, put a `RemoveMember` first".to_owned();
            return Err(written.error(format!("{path} is there already")).help(help).into());
        }
        let changes = match (args.get(Key::From), args.get(Key::Layout)) {
            (Some(from), None) => copies(editor, args, from, &path)?,
            (None, Some(layout)) => vec![made(&project, args, layout, path)?],
            _ => return Err(args.error("`AddMember` needs either `from` or `layout`").into()),
        };
        changes.into_iter().for_each(|change| editor.workspace.add_member(change));
    }
    Ok(())
}

pub(super) fn remove(editor: &mut Editor, args: &Args) -> Outcome {
    let written = args.required(Key::Path)?;
    for path in paths(editor, args, &args.scope, written)? {
        let project = source(editor, args)?;
        if !MemberChange::leave(editor.workspace.member_changes(), &project, &path)? {
            if args.allows_none() {
                continue;
            }
            let error = written.error(format!("the source has no {path}"));
            return Err(error.help(members::nearest(&project, &path)).into());
        }
        if let Some(edited) = editor.workspace.edited_within(&path) {
            let message = format!("an earlier step changed {edited}, which this would remove");
            return Err(written.error(message).into());
        }
        editor.workspace.remove_member(path)?;
    }
    Ok(())
}

/// Of `edits`, those to the source's layouts; and the members that come and go. A layout that was added
/// and then edited is added as it has become.
pub(super) fn finish(
    workspace: &Workspace,
    mut edits: Vec<Edited>,
) -> Result<(Vec<Edited>, Vec<MemberChange>), Error> {
    let mut members = workspace.member_changes().to_vec();
    for edit in edits.extract_if(.., |edit| workspace.is_added(&edit.change.location)) {
        let (location, path) = (&edit.change.location, edit.change.location.tree_path());
        let made = MemberChange::made(path.to_owned(), &edit.new);
        members.retain(|it| it.path != path || it.bytes().is_none());
        members
            .push(made.map_err(|error| Error::new(location, Cause::Format(error.into(), None)))?);
    }
    Ok((edits, members))
}

/// A path in the game as a user may type it.
pub(super) fn normalize(typed: &str) -> Result<String, &'static str> {
    let path = manifest::normalize(typed)
        .map_err(|_| "a path is names with `/` between them, and no `..`")?;
    if paths::portable(&path) != path {
        return Err("not every system allows a file of this name; choose another");
    }
    Ok(path)
}

fn source(editor: &Editor, args: &Args) -> Result<Project, Diagnostic> {
    editor.workspace.member_source().ok_or_else(|| {
        let name = args.step.action.name();
        args.error(format!(
            "`{name}` cannot run on layouts in memory; apply the patch to the files"
        ))
    })
}

fn copies(editor: &mut Editor, args: &Args, from: &Term, to: &str) -> Outcome<Vec<MemberChange>> {
    let found = match from.members() {
        None => vec![normalized(from)?],
        Some(members) => {
            let missing = || from.error("`from` is a path, or `(stage: …, room: …, path: …)`");
            let path = from.member("path").ok_or_else(missing)?;
            let place = members.iter().filter(|it| !it.name.eq_ignore_ascii_case("path"));
            let place = Term::fields(place.map(|it| (&it.name, it.term.clone()))).at(&from.span);
            let stages = args.scope.stages.clone();
            paths(editor, args, &StepScope::of_stages(stages).towards(&place)?, path)?
        }
    };
    let [path] = &found[..] else { return Err(from.error("`from` names one place").into()) };
    let project = source(editor, args)?;
    let copies = MemberChange::copies(&project, path, to)?;
    if copies.is_empty() {
        let help = members::nearest(project.game(), path);
        return Err(from.error(format!("the game has no {path}")).help(help).into());
    }
    Ok(copies)
}

fn made(project: &Project, args: &Args, written: &Term, path: String) -> Outcome<MemberChange> {
    let read = |text: &str| match text::read_partial(text, project.options().schemas) {
        (Some(parsed), mistakes) if mistakes.is_empty() => Ok(parsed.layout),
        (_, mistakes) => Err(mistakes),
    };
    let layout = written.read_as_text(read).map_err(Fault::Here)?;
    let (game, named) = (layout.game(), PathInfo::of(&[&path]));
    let is_other = |kind| layout.kind().is_some_and(|own| own != kind);
    if let Some((wanted, _)) = args.id.patch.game.as_ref().filter(|it| it.0 != game) {
        return Err(written
            .error(format!("this is a {game} layout, in a patch for {wanted}"))
            .into());
    } else if MemberKind::of(&path) != Some(layout.kind().into())
        || named.kind.is_some_and(is_other)
    {
        let message = format!("the game would not load this kind of file as {path}");
        return Err(Diagnostic::error(args.span(Key::Path).clone(), message).into());
    }
    Ok(MemberChange::made(path, &layout).map_err(|error| written.error(error.to_string()))?)
}

fn normalized(term: &Term) -> Result<String, Diagnostic> {
    normalize(term.text(Key::Path)?).map_err(|why| term.error(why))
}

/// Where `path` leads: from the archive of each room or stage file that the scope names, or else
/// from the folder of each stage, or else from the top of the source.
fn paths(editor: &mut Editor, args: &Args, scope: &StepScope, path: &Term) -> Outcome<Vec<String>> {
    let (path, project) = (normalized(path)?, source(editor, args)?);
    let mut bases = Vec::new();
    if scope.names_files() {
        for file in scope.files(&mut editor.workspace, &args.id, args.allows_none())? {
            let file = &editor.workspace.files[file];
            let layout = file.location().map_or("", |it| it.tree_path());
            let mut folders = layout.rmatch_indices('/').map(|(end, _)| &layout[..end]);
            let lone = (!project.is_tree()
                && file.location().is_some_and(|it| it.member().is_some()))
            .then_some("");
            let archive = folders.find(|folder| names::is_archive(folder)).or(lone);
            let loose = || args.error(format!("{} is in no archive", file.name()));
            bases.push(archive.ok_or_else(loose)?.to_owned());
        }
    } else if scope.stages.is_empty() {
        bases.push(String::new());
    } else {
        for stage in &scope.stages {
            let unknown = || {
                let message = format!("nothing in the source tells where the folder of {stage} is");
                args.error(message).help("leave `stage` out, and give the whole path".to_owned())
            };
            bases.push(members::stage_folder(&project, stage).ok_or_else(unknown)?);
        }
    }
    bases.dedup();
    Ok(bases.iter().map(|base| join(base, &path)).collect())
}
