//! How a DZB or PLC ends.

use crate::model::layout::FileNotes;

/// Notes what follows the last table of `file`, from `end` on. `fill` has been noted already.
pub(super) fn note_ending(notes: &mut FileNotes, file: &[u8], end: usize) {
    let (fill, align) = (notes.fill.unwrap_or(FileNotes::FILL), FileNotes::END_ALIGN as usize);
    let mut rest = &file[end..];
    if file.len().is_multiple_of(align) {
        let padding = rest.iter().rev().take(align - 1).take_while(|&&byte| byte == fill).count();
        rest = &rest[..rest.len() - padding];
    } else {
        notes.end_align = Some(1);
    }
    notes.trailer = (!rest.is_empty()).then(|| rest.to_vec());
}

/// The note for the byte of which `padding` consists, if that is not the usual one.
pub(super) fn fill_of(padding: &[u8]) -> Option<u8> {
    let &first = padding.first()?;
    (first != FileNotes::FILL && padding.iter().all(|&byte| byte == first)).then_some(first)
}

pub(super) fn pad(out: &mut Vec<u8>, notes: &FileNotes, align: u32) {
    let len = out.len().next_multiple_of(align.max(1) as usize);
    out.resize(len, notes.fill.unwrap_or(FileNotes::FILL));
}

pub(super) fn write_ending(out: &mut Vec<u8>, notes: &FileNotes) {
    out.extend(notes.trailer.iter().flatten());
    pad(out, notes, notes.end_align.unwrap_or(FileNotes::END_ALIGN));
}
