//! The codes that a user leaves out, or makes errors.

use std::collections::BTreeSet;

use super::{finding::Finding, rule::rules};
use crate::{
    Game, Schemas,
    diagnostic::{Diagnostics, Severity, suggest},
};

/// Stands for every warning.
const WARNINGS: &str = "warnings";

/// Which findings are left out, and which are errors. The default leaves each to its rule.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    allowed: BTreeSet<String>,
    denied: BTreeSet<String>,
}

/// Why codes cannot be allowed or denied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// No rule has the code.
    #[error("there is no check `{code}`{}", suggest::tail(help))]
    Unknown {
        /// The code asked for.
        code: String,
        /// The code that was probably meant.
        help: Option<String>,
    },
    /// The code is in both lists.
    #[error("`{0}` is both allowed and denied")]
    Both(String),
    /// A modder's own rules have mistakes.
    #[error("{0}")]
    Rules(#[from] Diagnostics),
}

impl Levels {
    /// Takes codes in any letter case. `warnings` means all of them, and a code outranks it.
    ///
    /// # Errors
    /// No game has one of the codes, or one is in both lists.
    pub fn new(schemas: Schemas, allow: &[String], deny: &[String]) -> Result<Self, CodeError> {
        let known = |codes: &[String]| -> Result<BTreeSet<_>, _> {
            codes.iter().map(|code| known_code(schemas, code.trim())).collect()
        };
        let (allowed, denied) = (known(allow)?, known(deny)?);
        match allowed.intersection(&denied).next() {
            Some(both) => Err(CodeError::Both(both.clone())),
            None => Ok(Self { allowed, denied }),
        }
    }

    pub(super) fn apply(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let is_in = |codes: &BTreeSet<String>| {
                codes.contains(WARNINGS) && finding.severity == Severity::Warning
            };
            let is_denied = self.denied.contains(finding.code());
            let stays =
                !self.allowed.contains(finding.code()) && (is_denied || !is_in(&self.allowed));
            if is_denied || is_in(&self.denied) {
                finding.severity = Severity::Error;
            }
            stays
        });
    }
}

/// `code` as the rules spell it.
fn known_code(schemas: Schemas, code: &str) -> Result<String, CodeError> {
    let mut codes = vec![WARNINGS.to_owned()];
    for game in Game::ALL {
        codes.extend(rules(schemas, game)?.iter().map(|rule| rule.code.clone()));
        if let Some(known) = codes.iter().find(|known| known.eq_ignore_ascii_case(code)) {
            return Ok(known.clone());
        }
    }
    Err(CodeError::Unknown { code: code.into(), help: suggest::hint(code, &codes) })
}
