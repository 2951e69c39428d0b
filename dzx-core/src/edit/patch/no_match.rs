//! The errors for a step that does not find the entries or the values that it expects.

use super::{
    Key, Term,
    args::{Args, Expected},
    assign::{flatten, has_values},
    conflicts::FieldClaims,
    draft::{ChunkAt, Drafts, Handle},
    predicate::Predicate,
    scope::StepScope,
};
use crate::diagnostic::{Diagnostic, Remedy, suggest};

/// A message names so many entries.
const SHOWN: usize = 4;

pub(super) fn wrong_count(
    files: &Drafts,
    args: &Args,
    searched: (&Predicate, &[ChunkAt]),
    (expected, total): (Expected, usize),
    matches: &[Handle],
) -> Diagnostic {
    let found = match total {
        0 => "no entry matches".to_owned(),
        1 => "1 entry matches".to_owned(),
        _ => format!("{total} entries match"),
    };
    let message = match expected {
        Expected::Exactly(1) if total > 0 => format!("{found}, but 1 is expected"),
        Expected::Exactly(wanted) if wanted != 1 => format!("{found}, but {wanted} are expected"),
        _ => found,
    };
    let mut listed: Vec<_> = matches.iter().take(SHOWN).map(|at| files.describe(at)).collect();
    listed.extend((matches.len() > SHOWN).then(|| "…".to_owned()));
    let (error, listed) =
        (Diagnostic::error(args.span(Key::Where).clone(), message), listed.join(", "));
    match expected {
        _ if listed.is_empty() => error.help(likely_cause(files, &args.scope, searched)),
        Expected::Exactly(wanted) if wanted > total => error.help(format!("found {listed}")),
        _ => {
            let help = "narrow it, or say `count: All` or `nth: 0`";
            args.advise(error.help(listed), help, Remedy::TakeAll)
        }
    }
}

fn likely_cause(
    files: &Drafts,
    scope: &StepScope,
    (predicate, chunks): (&Predicate, &[ChunkAt]),
) -> Option<String> {
    let Some(&(first, _)) = chunks.first() else {
        return Some(format!("there is no {} chunk there", scope.magics.first()?));
    };
    let cause = match predicate {
        Predicate::Query(query) => {
            query.warnings(&[files[first].layout.schema()]).into_iter().next()
        }
        Predicate::Values { members, .. } => {
            let mut entries = chunks.iter().flat_map(|&chunk| files.chunk(chunk).entries());
            let error = has_values(entries.next()?, members, false).err();
            error.filter(|_| entries.all(|entry| has_values(entry, members, true).is_err()))
        }
        Predicate::Label(_) => None,
    };
    cause.map(|cause| cause.message + &suggest::tail(&cause.help))
}

/// Refuses an entry that does not have the values of `old`, and names the first of them.
pub(super) fn check_old(
    files: &Drafts,
    claims: &FieldClaims,
    args: &Args,
    (at, old): (&Handle, &Term),
) -> Result<(), Diagnostic> {
    let (entry, members) = (files.entry(at, &old.span)?, old.struct_members(Key::Old)?);
    if has_values(entry, members, false)? {
        return Ok(());
    }
    let leaves = flatten(entry.record(), members);
    let is_properties =
        |it: &(String, _, &Term)| it.0 == "properties" && entry.properties().is_some();
    let leaves: Vec<_> = leaves
        .into_iter()
        .flat_map(|leaf| match leaf.2.members().filter(|_| is_properties(&leaf)) {
            Some(inner) => inner
                .iter()
                .map(|it| (format!("properties.{}", it.name), it.span.clone(), &it.term))
                .collect(),
            None => vec![leaf],
        })
        .collect();
    let differs = |(name, _, term): &&(String, _, &Term)| {
        let alone = Term::fields([(name, (*term).clone())]);
        has_values(entry, alone.members().unwrap_or_default(), true) == Ok(false)
    };
    let (name, term) = leaves.iter().find(differs).map_or(("", old), |it| (&it.0, it.2));
    let (field, owner) = (entry.find(name), files.describe(at));
    let found = entry.find_or_property(name);
    let message = match found.map(|(entry, field)| (field.name(), field.spell(&entry.value(field))))
    {
        Some((name, found)) => format!("`{name}` of {owner} is {found}, not {term}"),
        None => format!("{owner} has other values than these"),
    };
    let help = "the file is not as expected: another release, or edited already".to_owned();
    let conflict = claims.explain_old(files, args, at, (field, &term.span));
    Err(conflict.unwrap_or(term.error(message).help(help)))
}
