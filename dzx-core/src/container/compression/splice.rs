//! Re-encodes only near an edit, and still gives the bytes of a full encode.
//!
//! A decision of the encoder depends on the window before it and a few bytes after its tokens. So
//! inside an unchanged span, once the encoder reaches a place where an old decision started, it
//! would repeat the old tokens until near the span's end, and they can be copied instead.
//!
//! The tokens of another encoder stay valid in the same places, as they reach no farther back.

use super::{
    Decoded, Error, WINDOW,
    codec::Codec,
    decode::{Index, decodes_to},
    matcher::{LOOKAHEAD, Matcher},
    spans::{Span, unchanged},
    tokens::{Position, Reader, Token, Writer},
    trailer::Trailer,
};

/// The stream for `data`, given the old `stream` and its decoding.
pub(super) fn splice<C: Codec>(
    stream: &[u8],
    old: &Decoded,
    data: &[u8],
) -> Result<Vec<u8>, Error> {
    let mut header = Vec::with_capacity(stream.len() + WINDOW);
    C::write_header(&stream[..C::read_header(stream)?.len], data.len(), &mut header);
    let mut splice = Splice::<C> {
        stream,
        index: &old.index,
        old_len: old.data.len(),
        matcher: Matcher::new(data),
        writer: Writer::new(header),
        at: 0,
    };
    for span in unchanged(&old.data, data) {
        splice.reuse(&span, span.new + span.len == data.len());
    }
    while splice.at < data.len() {
        splice.encode_step();
    }
    let out = splice.finish();
    if decodes_to::<C>(&out, data) { Ok(out) } else { Err(Error::ReadBack) }
}

/// The stream for `data` with nothing to reuse, and a header like `header`.
pub(super) fn encode<C: Codec>(header: &[u8], data: &[u8]) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    C::write_header(header, data.len(), &mut out);
    let mut splice = Splice::<C> {
        stream: &[],
        index: &Index::default(),
        old_len: 0,
        matcher: Matcher::new(data),
        writer: Writer::new(out),
        at: 0,
    };
    while splice.at < data.len() {
        splice.encode_step();
    }
    if C::SPARE_FLAG && splice.writer.is_group_full() {
        splice.writer.out.push(0);
    }
    let out = splice.writer.out;
    if decodes_to::<C>(&out, data) { Ok(out) } else { Err(Error::ReadBack) }
}

struct Splice<'a, C> {
    stream: &'a [u8],
    index: &'a Index,
    old_len: usize,
    matcher: Matcher<'a, C>,
    writer: Writer<C>,
    /// How much of the new data is written.
    at: usize,
}

impl<'a, C: Codec> Splice<'a, C> {
    #[inline]
    fn encode_step(&mut self) {
        let decision = self.matcher.decide(self.at);
        if let Some(byte) = decision.literal {
            self.writer.literal(byte);
        }
        if let Some(copy) = decision.copy {
            self.writer.copy(copy);
        }
        self.at += decision.len();
    }

    /// Encodes into `span` until it lines up with an old token, then copies those still valid.
    fn reuse(&mut self, span: &Span, ends_new_data: bool) {
        let history = if span.old == 0 && span.new == 0 { 0 } else { WINDOW };
        let ends_both = ends_new_data && span.old + span.len == self.old_len;
        let usable = span.len.saturating_sub(if ends_both { 0 } else { LOOKAHEAD });
        if history >= usable {
            return;
        }
        while self.at < span.new + history {
            self.encode_step();
        }
        let mut reader = self.decision_before(span.old + history);
        while self.at < span.new + usable {
            let target = self.at - span.new + span.old;
            while reader.pos.data < target && self.next_decision(&mut reader).is_some() {}
            if reader.pos.data == target {
                self.at += self.copy_tokens(reader, span.old + usable) - target;
                return;
            }
            self.encode_step();
        }
    }

    /// A reader at the start of an old decision, before `target` or soon after it.
    fn decision_before(&self, target: usize) -> Reader<'a> {
        let (pos, group) = self.index.checkpoints[self.checkpoint(target)];
        let mut reader = Reader::new(self.stream, pos);
        if group > 0 {
            // A group may start in the middle of a decision, but this ends on a boundary.
            self.next_decision(&mut reader);
        }
        reader
    }

    /// The number of the last checkpoint at or before `position` in the old data.
    fn checkpoint(&self, position: usize) -> usize {
        self.index.checkpoints.partition_point(|(pos, _)| pos.data <= position) - 1
    }

    /// The next token, with the copy after it if it is a literal: the two may be one decision.
    fn next_decision(&self, reader: &mut Reader<'a>) -> Option<(Token<'a>, Option<Token<'a>>)> {
        let next = |reader: &mut Reader<'a>| {
            if reader.pos.data < self.old_len { reader.next::<C>() } else { None }
        };
        let first = next(reader)?;
        let mut ahead = *reader;
        let second = next(&mut ahead).filter(|next| first.copy.is_none() && next.copy.is_some());
        if second.is_some() {
            *reader = ahead;
        }
        Some((first, second))
    }

    /// Copies the old decisions that end by `limit`, and returns where the last one does.
    fn copy_tokens(&mut self, mut reader: Reader<'a>, limit: usize) -> usize {
        // Stopping a checkpoint early leaves room to finish a decision that straddles this one.
        let (last, last_group) = self.index.checkpoints[self.checkpoint(limit).saturating_sub(1)];
        if reader.pos.data < last.data {
            while reader.left > 0
                && let Some(token) = reader.next::<C>()
            {
                self.writer.token(&token);
            }
            let lens = &self.index.group_lens[self.group_at(reader.pos)..last_group];
            self.writer.groups(&self.stream[reader.pos.stream..], lens);
            reader = Reader::new(self.stream, last);
        }
        let mut end = reader.pos.data;
        while let Some((first, second)) = self.next_decision(&mut reader)
            && reader.pos.data <= limit
        {
            self.writer.token(&first);
            if let Some(second) = second {
                self.writer.token(&second);
            }
            end = reader.pos.data;
        }
        end
    }

    /// The number of the old group that starts at `pos`.
    fn group_at(&self, pos: Position) -> usize {
        let (Position { mut stream, .. }, mut group) =
            self.index.checkpoints[self.checkpoint(pos.data)];
        while stream < pos.stream {
            stream += usize::from(self.index.group_lens[group]);
            group += 1;
        }
        group
    }

    /// Ends the stream as the old one ended.
    fn finish(mut self) -> Vec<u8> {
        let mut reader = self.decision_before(self.old_len);
        while self.next_decision(&mut reader).is_some() {}
        let (end, was_full) = (self.index.end, reader.left == 0);
        let had_spare = C::SPARE_FLAG && was_full && self.stream.get(end) == Some(&0);
        // Only a stream whose last group is full can show that its encoder adds no spare flag.
        if self.writer.is_group_full() && (had_spare || C::SPARE_FLAG && !was_full) {
            self.writer.out.push(0);
        }
        Trailer::of(self.stream, end + usize::from(had_spare)).write(&mut self.writer.out);
        self.writer.out
    }
}
