//! A rule of a game, and reading them from `tables/rules.ron`.

use std::sync::Arc;

use serde::Deserialize;

use super::{
    catalog::Check,
    select::Select,
    validate::{unknown_names, upgrade},
};
use crate::{
    Game, Schemas,
    diagnostic::{Diagnostic, Diagnostics, Severity, span_of},
    model::schema::{FORMAT, GameSchema, check_format},
};

/// One way to break a game.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name, which is the same for the same fault in every game.
    pub code: String,
    /// An error is a halt, crash or hang that was traced in the game's code.
    pub severity: Severity,
    /// What is wrong with the files.
    pub fault: String,
    /// What happens in the game.
    pub effect: String,
    /// What to do about it.
    pub cure: String,
    /// Where in the game's code it comes from.
    #[serde(default)]
    pub source: String,
    /// What it tests. With none, a rule of your own turns off the built-in one of its code.
    #[serde(default)]
    pub(super) checks: Vec<Check>,
    /// The chunks in which the fault does no harm in ordinary play.
    pub(super) harmless_in: Option<Select>,
    /// A file's findings have one cause, and are reported as one.
    #[serde(default)]
    pub(super) once_per_file: bool,
}

/// The whole file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    /// The format whose field names it uses.
    format: u32,
    rules: Vec<Rule>,
}

/// The rules of a game: the built-in ones, then a modder's own. One of theirs with the code of an
/// earlier rule takes its place.
///
/// # Errors
/// A modder's own rules have mistakes, such as a chunk or a field that the game does not have.
pub fn rules(schemas: Schemas, game: Game) -> Result<Vec<Arc<Rule>>, Diagnostics> {
    let schema = schemas.game(game);
    let mut tables = schema.tables::<RuleTable>("rules")?;
    let builtin = usize::from(dzx_schemas::text(game, "tables/rules.ron").is_some());
    let mut mistakes = Diagnostics::default();
    for (table, (file, text)) in tables.iter_mut().zip(schema.table_texts("rules")).skip(builtin) {
        if (1..FORMAT).contains(&table.format) {
            let old = schema.in_format(table.format);
            let checks = table.rules.iter_mut().flat_map(|rule| &mut rule.checks);
            checks.for_each(|check| upgrade(check, old, schema));
        }
        mistakes.append(Diagnostics::new(&file, text, table.mistakes(schema, text)));
    }
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for rule in tables.into_iter().flat_map(|table| table.rules) {
        match rules.iter_mut().find(|known| known.code == rule.code) {
            Some(known) => *known = Arc::new(rule),
            None => rules.push(Arc::new(rule)),
        }
    }
    Ok(rules)
}

impl RuleTable {
    fn mistakes(&self, schema: &'static GameSchema, text: &str) -> Vec<Diagnostic> {
        let mut mistakes = Vec::new();
        mistakes.extend(check_format("rules", self.format, span_of("format", text, 0)).err());
        let quoted = |word: &str, from| span_of(&format!("\"{word}\""), text, from);
        let mut from = 0;
        for rule in &self.rules {
            let span = quoted(&rule.code, from);
            from = span.end;
            let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
            if rule.code.is_empty() || !rule.code.chars().all(is_allowed) {
                let message = "a code has lower-case letters, digits and `-`";
                mistakes.push(Diagnostic::error(span, message));
            }
            for check in &rule.checks {
                mistakes.extend(unknown_names(check, schema, |name| quoted(name, from)));
            }
        }
        mistakes
    }
}
