//! Byte offsets to the protocol's lines and columns, and back.

use std::ops::Range;

use lsp_types::Position;

/// What a column counts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// Where the lines of a text start. A line ends at LF, CRLF or CR.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    counts_bytes: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let starts = [0].into_iter().chain(ends.map(|at| at + 1)).collect();
        Self { text, starts, counts_bytes: encoding == Encoding::Utf8 || text.is_ascii() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        let column = if self.counts_bytes { before.len() } else { before.encode_utf16().count() };
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let end = self.starts.get(line as usize + 1).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end_matches(['\n', '\r']);
        if self.counts_bytes {
            return start + line.floor_char_boundary(character as usize);
        }
        let mut units = 0;
        let is_past = |letter: char| {
            units += letter.len_utf16();
            units > character as usize
        };
        start + line.find(is_past).unwrap_or(line.len())
    }

    pub fn span(&self, range: lsp_types::Range) -> Range<usize> {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        start.min(end)..end.max(start)
    }
}
