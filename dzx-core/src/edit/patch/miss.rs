//! What to say when a step does not find the entries or the values that it expects.

use std::ops::Range;

use super::{
    Key, Term,
    assign::{flatten, has_values},
    engine::Engine,
    error::Outcome,
    file::Target,
    place::Place,
    select::{Count, Matches, Test},
};
use crate::diagnostic::Diagnostic;

/// A message names so many entries.
const SHOWN: usize = 4;

impl Engine<'_, '_> {
    pub(super) fn miss(
        &self,
        blamed: Range<usize>,
        matches: &Matches,
        wanted: Count,
        (test, chunks, place): (&Test, &[(usize, usize)], &Place),
    ) -> Diagnostic {
        let found = match matches.total {
            0 => "no entry matches".to_owned(),
            1 => "1 entry matches".to_owned(),
            total => format!("{total} entries match"),
        };
        let message = match wanted {
            Count::Exactly(wanted) if wanted != 1 || matches.total > 0 => {
                format!("{found}, but {wanted} {} expected", if wanted == 1 { "is" } else { "are" })
            }
            _ => found,
        };
        let mut listed: Vec<_> =
            matches.kept.iter().take(SHOWN).map(|it| self.describe(it)).collect();
        listed.extend((matches.kept.len() > SHOWN).then(|| "…".to_owned()));
        let help = if listed.is_empty() {
            self.doubt(test, chunks, place)
        } else if matches!(wanted, Count::Exactly(wanted) if wanted > matches.total) {
            Some(format!("found {}", listed.join(", ")))
        } else {
            let cure = self.words("`count: All` or `nth: 0`", "--all or --nth 0");
            Some(format!("{}; narrow it, or say {cure}", listed.join(", ")))
        };
        Diagnostic::error(blamed, message).help(help)
    }

    /// What may explain that nothing matches.
    fn doubt(&self, test: &Test, chunks: &[(usize, usize)], place: &Place) -> Option<String> {
        let files = &self.workspace.files;
        let Some(&(first, _)) = chunks.first() else {
            let magic = place.magics.first()?;
            return Some(format!("there is no {magic} chunk there"));
        };
        let doubt = match test {
            Test::Query(query) => query.doubts(&[files[first].layout.schema()]).into_iter().next(),
            Test::Values { members, .. } => {
                let entries =
                    chunks.iter().flat_map(|&(id, at)| files[id].layout.chunks[at].entries());
                let mut entries = entries.peekable();
                let first = *entries.peek()?;
                let is_comparable = entries.any(|entry| has_values(entry, members, true).is_ok());
                has_values(first, members, false).err().filter(|_| !is_comparable)
            }
            Test::Label(_) => None,
        };
        doubt.map(|doubt| doubt.message + &crate::diagnostic::suggest::tail(&doubt.help))
    }

    pub(super) fn check_old(&self, target: &Target, old: &Term) -> Outcome {
        let (entry, members) = (self.entry(target, old)?, old.struct_members(Key::Old)?);
        if has_values(entry, members, false)? {
            return Ok(());
        }
        let mut leaves = Vec::new();
        flatten(entry.record(), "", members, &mut leaves);
        let differs = |(name, _, term): &&(String, _, &Term)| {
            let alone = Term::fields([(name, (*term).clone())]);
            has_values(entry, alone.members().unwrap_or_default(), true) == Ok(false)
        };
        let (name, term) = leaves.iter().find(differs).map_or(("", old), |it| (&it.0, it.2));
        let field = entry.find(name);
        if let Some(conflict) = self.conflict_over(target, field, &term.span) {
            return Err(conflict.into());
        }
        let found = field.map(|field| (field.name(), field.spell(&entry.value(field))));
        let owner = self.describe(target);
        let message = match found {
            Some((name, found)) => format!("`{name}` of {owner} is {found}, not {term}"),
            None => format!("{owner} has other values than these"),
        };
        let help = "the file is not as expected: another release, or edited already";
        Err(term.error(message).help(help.to_owned()).into())
    }
}
