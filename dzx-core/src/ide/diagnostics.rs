//! What is wrong in a text: its own mistakes, and what the checks find.

use std::{ops::Range, path::Path};

use itertools::Itertools;

use super::buffer::Buffer;
use crate::{
    Layout, Schemas,
    analysis::check::{self, Finding},
    diagnostic::{Diagnostic, Diagnostics, Error, Severity},
    edit::{
        mods,
        patch::{self, Patch},
    },
    files::{self, Stamp, folder, slashed},
    formats::{names::has_extension, text},
    project::{Assembly, Manifest, Project, source::Sources},
    syntax::tree::Term,
};

/// Something that is wrong, or probably not meant, at one place of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What happens, and what to do about it.
    pub help: Option<String>,
    /// The code of the check that found it.
    pub code: Option<String>,
    /// For a finding, the indexes of its chunk and its entry.
    pub(super) entry: Option<(usize, usize)>,
    pub(super) field: Option<&'static str>,
}

impl From<Diagnostic> for Problem {
    fn from(Diagnostic { severity, span, message, help, .. }: Diagnostic) -> Self {
        Self { severity, span, message, help, code: None, entry: None, field: None }
    }
}

impl Problem {
    pub(super) fn of_finding(finding: Finding, span: Range<usize>) -> Self {
        Self {
            severity: finding.severity,
            span,
            help: Some(format!("{} {}", finding.rule.effect, finding.rule.cure)),
            code: Some(finding.code().to_owned()),
            entry: finding.chunk_place.zip(finding.index).filter(|_| finding.items.is_empty()),
            field: finding.field,
            message: finding.message,
        }
    }
}

/// A layout's problems. `checked` has its findings, and whether it is known to be writable.
pub(super) fn of_layout(
    buffer: &Buffer,
    checked: Result<(Vec<Finding>, Option<bool>), String>,
) -> Vec<Problem> {
    let (reading, text) = (&buffer.reading, buffer.text());
    let mut own = reading.errors.clone();
    let Some((parsed, spans)) = reading.parsed.as_ref().zip(reading.spans()) else {
        return problems(own);
    };
    let (findings, is_writable) = checked.unwrap_or_else(|why| {
        own.push(Diagnostic::warning(
            spans.layout(),
            format!("this file cannot be checked: {why}"),
        ));
        Default::default()
    });
    if reading.errors.is_empty() && is_writable != Some(true) {
        own.extend(parsed.to_bytes("", text).err().iter().flat_map(Diagnostics::iter).cloned());
    }
    // An entry with a mistake has defaults in its place, and what is found in those would mislead.
    let lines = reading.errors.iter().map(|it| line_around(text, it.span.start)).collect_vec();
    let is_sound = |span: &Range<usize>| !lines.iter().any(|line| line.contains(&span.start));
    let warnings = reading.warnings().into_iter().filter(|it| is_sound(&it.span)).collect_vec();
    let found = findings.into_iter().filter_map(|finding| {
        let field = finding.field.or_else(|| name_field(&parsed.layout, &finding));
        let span =
            finding.chunk_place.map(|it| spans.find(it, finding.index, &finding.items, field));
        let span = span.unwrap_or_else(|| spans.layout());
        is_sound(&span).then(|| Problem::of_finding(finding, span))
    });
    let found = found.collect_vec();
    let unsaid =
        warnings.into_iter().filter(|warning| found.iter().all(|it| it.span != warning.span));
    own.extend(unsaid);
    problems(own).into_iter().chain(found).collect()
}

/// What is underlined for a finding about all of an actor or an event, which may be pages long.
fn name_field(layout: &Layout, finding: &Finding) -> Option<&'static str> {
    let entry = layout.chunks().get(finding.chunk_place?)?.table()?.entry(finding.index?).ok()?;
    let record = entry.item(&finding.items)?.record();
    Some(record.key().or(record.actor_field())?.name())
}

/// The line that `offset` is on, with its end.
pub(super) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    before.rfind(['\n', '\r']).map_or(0, |it| it + 1)
        ..after.find(['\n', '\r']).map_or(text.len(), |it| before.len() + it) + 1
}

fn problems(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Problem> {
    diagnostics.into_iter().map(Problem::from).collect()
}

fn of_result<T>(
    result: Result<T, Diagnostics>,
    more: impl FnOnce(T) -> Vec<Diagnostic>,
) -> Vec<Problem> {
    problems(result.map_or_else(|mistakes| mistakes.iter().cloned().collect(), more))
}

/// What is wrong with a patch whatever it is applied to.
pub(super) fn of_patch(buffer: &Buffer, schemas: Schemas) -> Vec<Problem> {
    of_result(Patch::read("", buffer.text()), |patch| patch.validate(schemas))
}

/// What applying a patch to its project says, after the patches that `dzx.ron` lists before it.
pub(super) fn of_applying(
    path: &Path,
    project: &Project,
    text_of: impl Fn(&Path) -> Option<String>,
) -> Vec<Problem> {
    let Some(manifest) = project.manifest() else { return Vec::new() };
    let listed = manifest.patches.iter().map(|it| project.path().join(&it.path)).collect_vec();
    let place = listed.iter().position(|it| it == path);
    let paths = listed[..place.unwrap_or(0)].iter().map(|it| &**it).chain([path]);
    let patches = paths.map(|it| Patch::read(&slashed(it), &text_of(it)?).ok());
    let Some(patches) = patches.collect::<Option<Vec<_>>>() else { return Vec::new() };
    let is_declared = |name: &str| patches.iter().any(|it| it.declares(name));
    let variables = manifest.variables.iter().filter(|it| is_declared(&it.0)).cloned().collect();
    match patch::apply(project, &patches, &patch::Options { variables, ..Default::default() }) {
        Ok(applied) => problems(applied.warnings.in_file(&slashed(path)).cloned()),
        Err(error) => of_error(&error, path),
    }
}

/// The mistakes that an error has in this file. One that has no place in any text is put at the top.
fn of_error(error: &Error, path: &Path) -> Vec<Problem> {
    match error.diagnostics() {
        Some(mistakes) => problems(mistakes.in_file(&slashed(path)).cloned()),
        None => problems([Diagnostic::error(0..0, error.to_string())]),
    }
}

pub(super) fn of_manifest(path: &Path, buffer: &Buffer, schemas: Schemas) -> Vec<Problem> {
    of_result(Manifest::read("", buffer.text()), |manifest| {
        let missing = manifest
            .patches
            .iter()
            .filter(|it| Stamp::of(&path.with_file_name("").join(&it.path)).is_none());
        let missing =
            missing.map(|it| Diagnostic::error(it.span.clone(), "the project has no such file"));
        let allowed = buffer.reading.outline.member("allow").into_iter().flat_map(Term::children);
        let unknown = allowed.filter_map(|it| {
            let code = it.as_str().filter(|code| !code.eq_ignore_ascii_case(Manifest::SHIFTS))?;
            Some(it.error(check::known_code(schemas, code).err()?.to_string()))
        });
        missing.chain(unknown).collect()
    })
}

/// What a build would say of the saved manifest at `path`.
pub(super) fn of_project(path: &Path, project: Result<&Project, &Error>) -> Vec<Problem> {
    match project.map(mods::patched) {
        Err(error) => of_error(error, path),
        Ok(Err(error)) => of_error(&error, path),
        Ok(Ok(project)) => {
            let errors = Assembly::new(&project, &Sources::of(&project).files).err();
            let placed = errors.iter().flatten().filter(|it| it.diagnostics().is_some());
            placed.flat_map(|it| of_error(it, path)).collect()
        }
    }
}

/// A schema file's mistakes of form.
pub(super) fn of_schema(buffer: &Buffer) -> Vec<Problem> {
    match &buffer.reading.errors[..] {
        [] => problems(crate::model::schema::parse_user_file(buffer.text()).err()),
        errors => problems(errors.iter().cloned()),
    }
}

/// A saved schema file's mistakes of meaning, among the others of its folder.
///
/// Schemas that have been loaded are never freed, so this is not for each keystroke.
pub(super) fn of_loading_schema(path: &Path, buffer: &Buffer) -> Vec<Problem> {
    let paths = folder::children(path.parent().unwrap_or(path)).into_iter();
    let texts = paths
        .filter(|it| has_extension(&it.to_string_lossy(), "ron"))
        .filter_map(|it| files::read_text(&it).ok());
    let own = slashed(path);
    let texts = texts.filter(|it| it.0 == own || text::first_word(&it.1) == "Schema").collect_vec();
    if !texts.iter().any(|it| it.0 == own && it.1 == buffer.text()) {
        return Vec::new();
    }
    let Err(mistakes) = Schemas::with_texts(texts.iter().map(|it| (&*it.0, &*it.1))) else {
        return Vec::new();
    };
    // The loader counts a line's end as one byte.
    let pairs = buffer
        .text()
        .match_indices("\r\n")
        .enumerate()
        .map(|(before, it)| it.0 - before)
        .collect_vec();
    let restored = |at: usize| at + pairs.partition_point(|&it| it < at);
    problems(mistakes.in_file(&own).map(|it| Diagnostic {
        span: restored(it.span.start)..restored(it.span.end),
        ..it.clone()
    }))
}
