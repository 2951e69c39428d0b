//! Who uses which flag of the save data, and which are free.

use std::ops::Range;

use crate::layout::{Entry, Referral};

/// The numbers that a field of `entry` refers to: its value, or a run of flags that follows from it.
pub fn run(entry: Entry, referral: Referral) -> Range<i64> {
    const LONGEST: i64 = 256;
    let about = &referral.reference.about;
    let counted = about.run_field.as_ref().and_then(|name| entry.number(entry.find(name)?));
    let first = referral.number + i64::from(about.offset);
    first..first + counted.or(about.run.map(i64::from)).unwrap_or(1).min(LONGEST)
}
