//! Two patches that each make an entry set the same flag.

use std::collections::HashMap;

use crate::{
    analysis::flags::{self, Home, Scope},
    edit::patch::{
        error::{Outcome, StepId},
        flag_alloc::FlagAllocator,
        workspace::Workspace,
    },
    model::{
        layout::Entry,
        schema::{Access, Reference, Target},
    },
};

/// By role and number.
#[derive(Default)]
pub struct FlagClaims(HashMap<(&'static str, i64), Vec<(Scope, StepId)>>);

fn flags_set_by(entry: Entry) -> Vec<(&'static Reference, i64)> {
    let setting = entry.references().filter(|it| {
        matches!(it.reference.role.target, Target::Flag)
            && it.reference.about.access != [Access::Reads]
    });
    setting.flat_map(|it| flags::run(entry, it).map(move |flag| (it.reference, flag))).collect()
}

impl FlagClaims {
    /// Claims the flags that `new`, an entry of `file`, may set and `old` did not.
    pub fn claim(
        &mut self,
        workspace: &mut Workspace,
        allocator: &mut FlagAllocator,
        (step, file): (&StepId, usize),
        (old, new): (Option<Entry>, Entry),
    ) -> Outcome {
        let (had, mut gained) = (old.map(flags_set_by).unwrap_or_default(), flags_set_by(new));
        gained.retain(|ours| {
            !had.iter().any(|it| it.0.role.name == ours.0.role.name && it.1 == ours.1)
        });
        if gained.is_empty() {
            return Ok(());
        }
        let stage = workspace.read_stage(file)?;
        let files = &workspace.files;
        let slot = stage.iter().find_map(|&file| flags::save_slot(&files[file].layout));
        let (rules, home) = (allocator.rules(&files[file])?, Home::new(files[file].place(), slot));
        for (reference, flag) in gained {
            let role = reference.role.name.as_str();
            let Ok(kind) = rules.kind(role) else { continue };
            let scope = home.of_reference(new, reference).scope(kind, flag);
            // An allocated flag gives way when the patches run again.
            if allocator.is_allocated(role, &scope, flag) {
                continue;
            }
            let claims = self.0.entry((role, flag)).or_default();
            if let Some(it) =
                claims.iter().find(|it| it.1.order < step.order && it.0.may_meet(&scope))
            {
                let what = format!("both claim {role} {} ({scope})", kind.spell(flag));
                let help = "give one of them another flag, or Free()".to_owned();
                return Err(it.1.conflict(&step.span, what).help(help).into());
            } else if !claims.iter().any(|it| it.1.order == step.order && it.0 == scope) {
                claims.push((scope, step.clone()));
            }
        }
        Ok(())
    }
}
