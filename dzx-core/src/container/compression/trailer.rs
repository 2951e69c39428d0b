//! What follows a stream's last token: padding, which a game may rely on, or other bytes.

/// The multiples that streams are padded to, in order of preference.
const ALIGNMENTS: [usize; 2] = [32, 4];

pub(super) struct Trailer<'a> {
    /// The alignment and the fill byte.
    padding: Option<(usize, u8)>,
    rest: &'a [u8],
}

impl<'a> Trailer<'a> {
    /// The trailer of `stream`, whose last token ends at `end`.
    pub fn of(stream: &'a [u8], end: usize) -> Self {
        let padded = alignment(stream.len()).and_then(|alignment| {
            let is_filled = |fill: &u8| stream[end..].iter().all(|byte| byte == fill);
            let fill = [0, 0xFF].into_iter().find(is_filled)?;
            let rest = stream.get(padded_len(end, alignment)..)?;
            Some(Self { padding: Some((alignment, fill)), rest })
        });
        padded.unwrap_or(Self { padding: None, rest: &stream[end..] })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        if let Some((alignment, fill)) = self.padding {
            out.resize(padded_len(out.len(), alignment), fill);
        }
        out.extend_from_slice(self.rest);
    }
}

fn alignment(len: usize) -> Option<usize> {
    ALIGNMENTS.into_iter().find(|&alignment| len.is_multiple_of(alignment))
}

/// Padding is never empty and never suggests another alignment, or the next edit would lose it.
fn padded_len(end: usize, wanted: usize) -> usize {
    let len = (end + 1).next_multiple_of(wanted);
    if alignment(len) == Some(wanted) { len } else { len + wanted }
}
