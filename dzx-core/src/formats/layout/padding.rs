//! Explains the bytes between bodies as padding, with as few notes as will do.

use std::ops::Range;

use super::bzs::TABLE_ALIGN;
use crate::{Layout, model::layout::FileNotes};

/// Bytes that no header or entry accounts for.
pub(super) struct Gap {
    pub bytes: Range<usize>,
    /// The chunk whose body comes before, or `None` after the headers.
    pub owner: Option<usize>,
    pub next: Next,
}

/// What follows a gap.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Body(usize),
    Table,
    End,
}

/// A deviation from the usual padding, which needs a note.
enum Oddity<'a> {
    After(Option<usize>, &'a [u8]),
    Align(usize, usize),
    EndAlign(usize),
    Trailer(&'a [u8]),
}

#[derive(Clone, Copy)]
struct Style {
    fill: u8,
    align: usize,
}

const USUAL: Style = Style { fill: FileNotes::FILL, align: FileNotes::ALIGN as usize };
const END_ALIGN: usize = FileNotes::END_ALIGN as usize;

/// Whether `bytes` are what any tool might leave after a body.
pub(super) fn is_padding(bytes: &[u8], trailer: &[u8]) -> bool {
    let is_run =
        |bytes: &[u8]| bytes.len() < END_ALIGN && bytes.iter().all(|&byte| byte == bytes[0]);
    let after_trailer = |skip| bytes.get(skip..)?.strip_prefix(trailer);
    let ends_in_trailer =
        || !trailer.is_empty() && (0..USUAL.align).filter_map(after_trailer).any(is_run);
    bytes.len() < USUAL.align || is_run(bytes) || ends_in_trailer()
}

/// Gives `layout` the notes with which the writer makes these same gaps.
pub(super) fn explain(bytes: &[u8], gaps: &[Gap], layout: &mut Layout) {
    let trailer = layout.usual_trailer();
    if USUAL.oddities(bytes, gaps, trailer).is_empty() {
        return;
    }
    let fills = [USUAL.fill, 0].into_iter().chain(bytes.last().copied());
    // Never less than the usual alignment: unaligned bodies say so one by one, and new ones are aligned.
    let styles = fills.flat_map(|fill| [USUAL.align, 8, 16, 32].map(|align| Style { fill, align }));
    let cost = |(style, oddities): &(Style, Vec<Oddity>)| {
        let notes = oddities.len()
            + usize::from(style.fill != USUAL.fill)
            + usize::from(style.align != USUAL.align);
        let kept = oddities
            .iter()
            .filter(|oddity| matches!(oddity, Oddity::After(..) | Oddity::Trailer(_)));
        notes + 2 * kept.count()
    };
    let Some((style, oddities)) =
        styles.map(|style| (style, style.oddities(bytes, gaps, trailer))).min_by_key(cost)
    else {
        return;
    };
    layout.notes.fill = (style.fill != USUAL.fill).then_some(style.fill);
    layout.notes.align = (style.align != USUAL.align).then_some(style.align as u32);
    for oddity in oddities {
        match oddity {
            Oddity::After(Some(chunk), bytes) => layout.chunks[chunk].notes.after = bytes.to_vec(),
            Oddity::After(None, bytes) => layout.notes.before = bytes.to_vec(),
            Oddity::Align(chunk, align) => layout.chunks[chunk].notes.align = Some(align as u32),
            Oddity::EndAlign(align) => layout.notes.end_align = Some(align as u32),
            Oddity::Trailer(bytes) => layout.notes.trailer = Some(bytes.to_vec()),
        }
    }
}

impl Style {
    fn oddities<'a>(self, file: &'a [u8], gaps: &[Gap], usual_trailer: &[u8]) -> Vec<Oddity<'a>> {
        let mut oddities = Vec::new();
        for gap in gaps {
            let wanted = match gap.next {
                Next::Body(_) => self.align,
                Next::Table => TABLE_ALIGN,
                Next::End => END_ALIGN,
            };
            let align = [wanted, USUAL.align, 1]
                .into_iter()
                .find(|align| gap.bytes.end & (align - 1) == 0)
                .unwrap_or(1);
            let mut kept = self.without_padding(&file[gap.bytes.clone()], align);
            match gap.next {
                Next::Body(chunk) if align != wanted => oddities.push(Oddity::Align(chunk, align)),
                Next::End => {
                    oddities.extend((align != wanted).then_some(Oddity::EndAlign(align)));
                    // A trailer is aligned like a body. Anything nearer belongs to the body before it.
                    let padding = gap.bytes.start.next_multiple_of(self.align) - gap.bytes.start;
                    let trailer = match kept.split_at_checked(padding) {
                        Some((padding, trailer))
                            if !trailer.is_empty()
                                && padding.iter().all(|&byte| byte == self.fill) =>
                        {
                            kept = &[];
                            trailer
                        }
                        _ => &[],
                    };
                    oddities.extend((trailer != usual_trailer).then_some(Oddity::Trailer(trailer)));
                }
                _ => {}
            }
            if !kept.is_empty() {
                oddities.push(Oddity::After(gap.owner, kept));
            }
        }
        oddities
    }

    fn without_padding(self, gap: &[u8], align: usize) -> &[u8] {
        let padding =
            gap.iter().rev().take(align - 1).take_while(|&&byte| byte == self.fill).count();
        &gap[..gap.len() - padding]
    }
}
