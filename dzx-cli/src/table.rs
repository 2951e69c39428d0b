//! Rows of text, printed in aligned columns or with tabs.

use std::borrow::Cow;

use dzx_core::diagnostic::printable;
use unicode_width::UnicodeWidthStr;

use crate::console::{Console, HEADING};

/// Some rows of a table, with their control characters escaped. They share one piece of text,
/// since a report can have a row for every entry of a game.
#[derive(Default)]
pub struct Rows {
    text: String,
    /// The bytes of each cell.
    lengths: Vec<u32>,
}

impl Rows {
    /// One row.
    pub fn of(cells: &[impl AsRef<str>]) -> Self {
        let mut rows = Self::default();
        rows.push(cells);
        rows
    }

    pub fn push(&mut self, cells: &[impl AsRef<str>]) {
        let (cells, start) = (cells.iter().map(AsRef::as_ref), self.text.len());
        self.text.reserve(cells.clone().map(str::len).sum());
        cells.clone().for_each(|cell| self.text.push_str(cell));
        if let Cow::Borrowed(_) = printable(&self.text[start..]) {
            return self.lengths.extend(cells.map(|cell| cell.len() as u32));
        }
        self.text.truncate(start);
        for cell in cells.map(printable) {
            self.text.push_str(&cell);
            self.lengths.push(cell.len() as u32);
        }
    }

    /// Visits each cell with its column, of so many, and the width that it takes in a terminal.
    fn each(&self, columns: usize, mut visit: impl FnMut(usize, &str, usize)) {
        let (is_ascii, mut rest) = (self.text.is_ascii(), &*self.text);
        for row in self.lengths.chunks(columns) {
            for (column, &length) in row.iter().enumerate() {
                let (cell, after) = rest.split_at(length as usize);
                visit(column, cell, if is_ascii { cell.len() } else { cell.width() });
                rest = after;
            }
        }
    }
}

/// Whether a spreadsheet would run the cell. A leading `'` makes it text.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches([' ', '"']);
    let is_numeric = || cell.split(',').all(|part| part.trim().parse::<f64>().is_ok());
    cell.starts_with(['=', '+', '-', '@']) && !is_numeric()
}

impl Console {
    /// Prints rows under their headings, in aligned columns.
    pub fn table<R: AsRef<[String]>>(&mut self, headings: &[&str], rows: &[R]) {
        let rows: Vec<_> = rows.iter().map(|row| Rows::of(row.as_ref())).collect();
        self.aligned(headings, &rows, |_, _| true, "");
    }

    /// As [`Self::table`], with `blank` in each empty cell. `is_shown` is given each column, and
    /// whether any row fills it.
    pub fn aligned(
        &mut self,
        headings: &[&str],
        rows: &[Rows],
        is_shown: impl Fn(usize, bool) -> bool,
        blank: &str,
    ) {
        let (columns, mut widths) = (headings.len(), vec![0; headings.len()]);
        for rows in rows {
            rows.each(columns, |column, _, taken| widths[column] = taken.max(widths[column]));
        }
        let spaced = |(column, width): (usize, usize)| {
            is_shown(column, width > 0).then(|| " ".repeat(width.max(headings[column].width()) + 2))
        };
        let spaces: Vec<_> = widths.into_iter().enumerate().map(spaced).collect();
        let (head, mut line) = (Rows::of(headings), String::new());
        for (place, rows) in [&head].into_iter().chain(rows).enumerate() {
            rows.each(columns, |column, cell, taken| {
                if let Some(spaces) = &spaces[column] {
                    let (cell, taken) =
                        if cell.is_empty() { (blank, blank.len()) } else { (cell, taken) };
                    line.push_str(cell);
                    line.push_str(if column + 1 < columns { &spaces[taken..] } else { "" });
                }
                if column + 1 == columns {
                    line.truncate(line.trim_ascii_end().len());
                    if place == 0 {
                        line = self.paint(HEADING, &line);
                    }
                    line.push('\n');
                    self.raw(&line);
                    line.clear();
                }
            });
        }
    }

    /// Prints rows under their headings, with tabs between the cells.
    pub fn tabbed(&mut self, headings: &[&str], rows: &[Rows]) {
        for rows in [&Rows::of(headings)].into_iter().chain(rows) {
            rows.each(headings.len(), |column, cell, _| {
                self.raw(if is_formula(cell) { "'" } else { "" });
                self.raw(cell);
                self.raw(if column + 1 < headings.len() { "\t" } else { "\n" });
            });
        }
    }
}
