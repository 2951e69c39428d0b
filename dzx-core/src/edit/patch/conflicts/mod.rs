//! Detects conflicts between the patches of one run, and names the step of each.
//!
//! Each part records what the steps so far have done. With one patch nothing is recorded.

mod fields;
mod flags;
mod positions;

pub(super) use fields::FieldClaims;
pub(super) use flags::FlagClaims;
pub(super) use positions::{AMBIGUOUS, PositionClaims};

#[derive(Default)]
pub(super) struct Conflicts {
    /// The run has several patches.
    pub is_stacked: bool,
    pub fields: FieldClaims,
    pub flags: FlagClaims,
    pub positions: PositionClaims,
}
