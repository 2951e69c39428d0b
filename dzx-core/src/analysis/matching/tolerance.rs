//! Tells the rounding of an editor that keeps rotations as quaternions.

use crate::model::{layout::Entry, schema::Field};

/// How far, in steps of 1/65536 turn, an angle strays on its way through floats and back.
const MOST_STEPS: u16 = 2;
const HALF_TURN: u16 = 0x8000;

/// Whether a field of angles means nearly the same turn in both, with no word of parameters touched.
/// `bases` are the entries' bytes without their named parameters.
pub(crate) fn is_drift(field: &Field, [old, new]: [Entry; 2], bases: &[Vec<u8>; 2]) -> bool {
    let parts = field.scalars();
    let [before, after]: [Vec<u16>; 2] =
        bases.each_ref().map(|base| parts.iter().map(|part| part.bits.word(base) as u16).collect());
    let is_setting = |part: &Field| {
        old.all_params().iter().chain(new.all_params()).any(|param| param.bytes() == part.bytes())
    };
    let is_near = |angles: &[u16]| {
        angles
            .iter()
            .zip(&after)
            .all(|(a, b)| (a.wrapping_sub(*b) as i16).unsigned_abs() <= MOST_STEPS)
    };
    let is_other_triple = match before[..] {
        [x, y, z] => is_near(&[x ^ HALF_TURN, HALF_TURN.wrapping_sub(y), z ^ HALF_TURN]),
        _ => false,
    };
    let keeps_settings =
        (0..parts.len()).all(|at| before[at] == after[at] || !is_setting(&parts[at]));
    keeps_settings && (is_near(&before) || is_other_triple)
}
