//! Detects a file's game and kind from its magics, the space that its entries take, and its actors.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Error, Header, Options, padding};
use crate::{
    Game, Kind, Layout,
    model::{
        layout::FileNotes,
        schema::{Framing, GameSchema, Storage},
    },
};

/// Calls `read` with an empty layout of the game and kind that fit `headers` best.
pub(super) fn read_as_best_fit(
    bytes: &[u8],
    headers: &[Header],
    framing: Framing,
    options: &Options,
    read: impl Fn(Layout) -> Layout,
) -> Result<Layout, Error> {
    let file = Evidence { bytes, headers, spans: std::cell::OnceCell::new() };
    let read_as = |schema: &'static GameSchema| {
        let kind =
            options.kind.filter(|&kind| schema.kind(kind).is_some()).or_else(|| file.kind(schema));
        read(Layout::of(schema, kind))
    };
    let expected = options.game.or(options.likely_game).map(|game| options.schemas.game(game));
    let expected = match expected.filter(|schema| schema.about().framing == framing).map(read_as) {
        Some(layout) if is_ordinary(&layout) => return Ok(layout),
        other => other,
    };

    let games = dzx_schemas::framed_as(framing).map(|game| options.schemas.game(game));
    let fits: Vec<_> = games.map(|schema| (schema, file.fits(schema))).collect();
    // Wide padding can look like a larger entry, so at first a loose fit counts as much as an exact one.
    let score = |fits: &[Fit]| fits.iter().map(|&fit| fit.min(Fit::Loose) as usize).sum::<usize>();
    let top = fits.iter().map(|game| score(&game.1)).max();
    let mut best: Vec<_> = fits.iter().filter(|game| Some(score(&game.1)) == top).collect();
    if let Some(layout) = expected {
        // Another game is chosen only if it explains all that this one does, and more.
        let own =
            fits.iter().find(|game| game.0.game() == layout.game()).map_or(&[][..], |game| &game.1);
        best.retain(|game| {
            game.1.iter().zip(own).all(|(&other, &own)| other >= own.min(Fit::Loose))
        });
        let decisive = |fits: &[Fit]| {
            fits.iter().zip(own).position(|(&other, &own)| own < Fit::Loose && other == Fit::Exact)
        };
        return match (best.iter().find_map(|game| Some((game.0, decisive(&game.1)?))), options.game)
        {
            (None, _) => Ok(layout),
            (Some((likely, _)), None) => Ok(read_as(likely)),
            (Some((likely, place)), Some(named)) => {
                let evidence = match (headers.get(place), own[place]) {
                    (Some(header), Fit::Unknown) => {
                        format!("that game has no chunk {}", header.magic)
                    }
                    (Some(header), _) => format!("its {} entries have another size", header.magic),
                    (None, _) => "it ends as another game's files do".into(),
                };
                Err(Error::OtherGame { named, likely: likely.game(), evidence })
            }
        };
    }

    let mut layouts: Vec<_> = best.iter().map(|game| (read_as(game.0), &game.1)).collect();
    layouts.sort_by_cached_key(|(layout, fits)| {
        let known = layout.entries().filter(|entry| entry.2.actor().is_some()).count();
        Reverse((known, fits.iter().filter(|&&fit| fit == Fit::Exact).count()))
    });
    let fallback = || read_as(options.schemas.game(Game::ALL[0]));
    let layout = layouts.into_iter().next().map_or_else(fallback, |best| best.0);
    let Some(named) = options.game else { return Ok(layout) };
    let evidence = "its header is of another kind".into();
    Err(Error::OtherGame { named, likely: layout.game(), evidence })
}

/// Nothing was left unexplained, so no other game could do better.
fn is_ordinary(layout: &Layout) -> bool {
    layout.notes.trailer.is_none()
        && layout.chunks.iter().all(|chunk| chunk.hex().is_none() && chunk.notes.after.is_empty())
}

/// How well a game explains a chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Unknown,
    /// The entries overrun the span, or leave more than padding.
    Wrong,
    /// They leave more padding than the game's own files have.
    Loose,
    Exact,
}

struct Evidence<'a> {
    bytes: &'a [u8],
    headers: &'a [Header],
    spans: std::cell::OnceCell<Vec<&'a [u8]>>,
}

impl<'a> Evidence<'a> {
    /// The bytes from each header's body to the next body.
    fn spans(&self) -> &[&'a [u8]] {
        self.spans.get_or_init(|| {
            let bodies = self.headers.iter().filter(|header| header.count > 0);
            let starts: Vec<_> = bodies.map(|header| header.start).sorted_unstable().collect();
            let span = |header: &Header| {
                let next = starts.get(starts.partition_point(|&start| start <= header.start));
                let end = next.map_or(self.bytes.len(), |&next| next.min(self.bytes.len()));
                self.bytes.get(header.start..end).unwrap_or_default()
            };
            self.headers.iter().map(span).collect()
        })
    }

    /// The best fit of each chunk among the game's kinds of file, and last that of the file's end.
    fn fits(&self, schema: &'static GameSchema) -> Vec<Fit> {
        let kinds = || layout_kinds(schema);
        let best =
            |place| kinds().map(|kind| self.fit(schema, kind, place)).max().unwrap_or(Fit::Unknown);
        let has_trailer = kinds().any(|kind| self.has_trailer(schema, kind));
        let trailer = if has_trailer { Fit::Exact } else { Fit::Unknown };
        (0..self.headers.len()).map(best).chain([trailer]).collect()
    }

    fn fit(&self, schema: &'static GameSchema, kind: Kind, place: usize) -> Fit {
        let (header, span) = (&self.headers[place], self.spans()[place]);
        let Some((chunk, _)) = schema.chunk(header.magic, Some(kind)) else { return Fit::Unknown };
        let is_last = span.as_ptr_range().end == self.bytes.as_ptr_range().end;
        let fit = |record: &&crate::model::schema::Record| {
            let is_fixed = chunk.about.storage == Storage::Plain
                && (record.lists().is_empty() || record.flat().is_some());
            match span.get((header.count as usize).saturating_mul(record.size())..) {
                _ if header.count == 0 || !is_fixed => Fit::Exact,
                Some(left) if left.len() < FileNotes::ALIGN as usize => Fit::Exact,
                Some(left) if !is_last && padding::is_padding(left, &[]) => Fit::Loose,
                // The last body may also be followed by the trailer.
                Some(left) if is_last && padding::is_padding(left, trailer(schema, kind)) => {
                    Fit::Exact
                }
                _ => Fit::Wrong,
            }
        };
        chunk.records().iter().map(fit).max().unwrap_or(Fit::Exact)
    }

    fn has_trailer(&self, schema: &GameSchema, kind: Kind) -> bool {
        let padding = self.bytes.iter().rev().take_while(|&&byte| byte == FileNotes::FILL).count();
        let trailer = trailer(schema, kind);
        !trailer.is_empty() && self.bytes[..self.bytes.len() - padding].ends_with(trailer)
    }

    /// The one kind of file that explains the chunks best.
    fn kind(&self, schema: &'static GameSchema) -> Option<Kind> {
        let score = |kind: Kind| {
            let chunk = |(place, header): (usize, &Header)| {
                let Some((chunk, _)) = schema.chunk(header.magic, Some(kind)) else { return 0 };
                usize::from(chunk.about.read_in.contains(&kind))
                    + 2 * usize::from(self.fit(schema, kind, place) >= Fit::Loose)
            };
            self.headers.iter().enumerate().map(chunk).sum::<usize>()
                + usize::from(self.has_trailer(schema, kind))
        };
        let mut scores: Vec<_> =
            layout_kinds(schema).map(|kind| (Reverse(score(kind)), kind)).collect();
        scores.sort_unstable();
        match scores[..] {
            [(best, _), (second, _), ..] if best == second => None,
            _ => scores.first().map(|best| best.1),
        }
    }
}

fn layout_kinds(schema: &GameSchema) -> impl Iterator<Item = Kind> {
    schema.about().kinds.iter().map(|def| def.kind).filter(|kind| kind.is_layout())
}

fn trailer(schema: &GameSchema, kind: Kind) -> &[u8] {
    schema.kind(kind).map_or(&[], |kind| &kind.trailer)
}
