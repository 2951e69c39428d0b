//! The codes that a user leaves out, or makes errors.

use std::collections::BTreeSet;

use super::{Options, finding::Finding, rule::rules};
use crate::{
    Game, Schemas,
    diagnostic::{Cause, Error, Severity, suggest},
};

/// Stands for every warning.
const WARNINGS: &str = "warnings";

/// [`Options::allow`] and [`Options::deny`], validated.
pub(super) struct Levels {
    allowed: BTreeSet<String>,
    denied: BTreeSet<String>,
}

impl Levels {
    pub fn new(schemas: Schemas, options: &Options) -> Result<Self, Error> {
        let known = |codes: &[String]| -> Result<BTreeSet<_>, _> {
            codes.iter().map(|code| known_code(schemas, code.trim())).collect()
        };
        let (allowed, denied) = (known(&options.allow)?, known(&options.deny)?);
        match allowed.intersection(&denied).next() {
            Some(both) => {
                Err(Cause::refused(format!("`{both}` is both allowed and denied")).into())
            }
            None => Ok(Self { allowed, denied }),
        }
    }

    pub fn apply(&self, findings: &mut Vec<Finding>) {
        let covers = |codes: &BTreeSet<String>, finding: &Finding| {
            codes.contains(finding.code())
                || finding.severity == Severity::Warning && codes.contains(WARNINGS)
        };
        findings.retain(|it| self.denied.contains(it.code()) || !covers(&self.allowed, it));
        for finding in findings.iter_mut().filter(|it| covers(&self.denied, it)) {
            finding.severity = Severity::Error;
        }
    }
}

/// `code` as the rules spell it.
pub(crate) fn known_code(schemas: Schemas, code: &str) -> Result<String, Error> {
    let mut codes = vec![WARNINGS.to_owned()];
    for game in Game::ALL {
        codes.extend(rules(schemas, game)?.iter().map(|rule| rule.code.clone()));
        if let Some(known) = codes.iter().find(|known| known.eq_ignore_ascii_case(code)) {
            return Ok(known.clone());
        }
    }
    let help = suggest::tail(&suggest::hint(code, &codes));
    Err(Cause::refused(format!("there is no check `{code}`{help}")).into())
}
