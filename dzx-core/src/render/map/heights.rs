//! How a stage's heights are divided: into bands, which are shaded, and into floors to choose from.

use itertools::Itertools;
use serde::Serialize;

use super::{geometry::round_step, stage::MapStage, style::SHADES, table::StoreyRule};
use crate::Kind;

/// More would be no dungeon, and each one cuts every slope again.
const MAX_STOREYS: usize = 32;

/// About so many triangles are enough to fit the bands to.
const SAMPLE: usize = 4096;

/// Bands of equal height. The first and the last take in all that lies beyond them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bands {
    pub bottom: f32,
    pub step: f32,
    pub count: usize,
}

impl Bands {
    /// Fitted to nearly all the ground, so that a sea bed or one deep pit does not flatten the rest.
    pub fn of(stage: &MapStage) -> Option<Self> {
        let stride = (stage.triangle_count() / SAMPLE) | 1;
        let heights = stage.floors().into_iter().flat_map(|(floor, _)| floor.dry_heights(stride));
        let [low, high] = extremes(heights.collect(), 200)?;
        let step = round_step(((high - low) / SHADES as f32).max(10.0));
        let bottom = (low / step).floor() * step;
        Some(Self { bottom, step, count: (((high - bottom) / step) as usize + 1).min(SHADES) })
    }

    /// The heights between them.
    pub fn cuts(self) -> impl Iterator<Item = f32> {
        (1..self.count).map(move |band| self.bottom + self.step * band as f32)
    }

    pub fn shade_at(self, height: f32) -> usize {
        shade(self.cuts().filter(|&cut| cut <= height).count(), self.count)
    }
}

/// The least and the greatest, but for one in every `rarity` at each end.
pub(super) fn extremes(mut numbers: Vec<f32>, rarity: usize) -> Option<[f32; 2]> {
    let (last, skipped) = (numbers.len().checked_sub(1)?, numbers.len() / rarity);
    let nth = |rank| *numbers.select_nth_unstable_by(rank, f32::total_cmp).1;
    Some([skipped, last - skipped].map(nth))
}

/// The shade of one of `count` steps. A few steps keep to the middle of the ramp.
pub(super) fn shade(step: usize, count: usize) -> usize {
    let stride = ((SHADES - 1) / (count.max(2) - 1)).clamp(1, 2);
    let spare = (SHADES - 1).saturating_sub(stride * count.saturating_sub(1));
    (spare / 2 + step * stride).min(SHADES - 1)
}

/// An item of the page's floor menu. It shows the marks and regions of the tiers `first..=last`.
#[derive(Debug, Serialize)]
pub(super) struct Storey {
    pub name: String,
    pub first: i32,
    pub last: i32,
    /// The height at which the next begins.
    pub top: Option<f32>,
}

/// The numbered ranges of height into which a stage is divided.
#[derive(Debug, Default)]
pub(super) struct Tiers {
    pub storeys: Vec<Storey>,
    /// The heights at which a tier begins, but for the first.
    pub cuts: Vec<f32>,
    /// The number of the lowest tier. `None` if heights do not tell tiers.
    lowest: Option<i32>,
}

impl Tiers {
    /// The dungeon's own floors; else those that the outlines have; else one for each band.
    pub fn of(stage: &MapStage, outlined: &[i32], bands: Option<Bands>) -> Self {
        let mut layouts = stage.files.iter().map(|file| file.layout());
        let own = match &stage.table.storeys {
            Some(StoreyRule::Listed { chunk, bottom, name }) => {
                let mut layouts = layouts.sorted_by_key(|it| it.kind() != Some(Kind::Stage));
                let list = layouts.find_map(|layout| layout.chunk(chunk));
                let entries = list.into_iter().flat_map(|list| list.entries());
                Self::listed(entries.filter_map(|entry| {
                    let bottom = entry.get(bottom).ok()?.as_f64().filter(|it| it.is_finite())?;
                    Some((bottom as f32, entry.get(name).ok()?.to_string()))
                }))
            }
            Some(StoreyRule::Spaced { chunk, gap }) => {
                let gap = layouts
                    .find_map(|it| it.chunk(chunk)?.entries().next()?.get(gap).ok()?.as_f64());
                Self::spaced(outlined, gap.filter(|&gap| gap > 0.0).map(|gap| gap as f32))
            }
            None => Self::spaced(outlined, None),
        };
        match bands {
            Some(bands) if own.storeys.len() < 2 => Self::banded(bands),
            _ => own,
        }
    }

    pub fn at(&self, height: f32) -> Option<i32> {
        Some(self.lowest? + self.cuts.partition_point(|&cut| cut <= height) as i32)
    }

    fn listed(floors: impl Iterator<Item = (f32, String)>) -> Self {
        let floors = floors.take(MAX_STOREYS).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let cuts = floors.iter().skip(1).map(|floor| floor.0).collect_vec();
        let top = |tier: i32| cuts.get(tier as usize).copied();
        let storey = |((_, name), tier)| Storey { name, first: tier, last: tier, top: top(tier) };
        Self { storeys: floors.into_iter().zip(0..).map(storey).collect(), cuts, lowest: Some(0) }
    }

    /// `numbers` are sorted, and 0 is the ground floor.
    fn spaced(numbers: &[i32], gap: Option<f32>) -> Self {
        let (Some(&lowest), Some(&highest)) = (numbers.first(), numbers.last()) else {
            return Self::default();
        };
        let name = |it: i32| if it < 0 { format!("B{}", -it) } else { format!("F{}", it + 1) };
        let storey = |&tier| Storey { name: name(tier), first: tier, last: tier, top: None };
        let cuts = (lowest + 1..=highest).filter_map(|number| Some(gap? * number as f32)).collect();
        Self { storeys: numbers.iter().map(storey).collect(), cuts, lowest: gap.map(|_| lowest) }
    }

    fn banded(bands: Bands) -> Self {
        let storey =
            |(top, last)| Storey { name: format!("Below {top}"), first: 0, last, top: Some(top) };
        let storeys = bands.cuts().zip(0..).map(storey).collect();
        Self { storeys, cuts: bands.cuts().collect(), lowest: Some(0) }
    }
}

impl std::fmt::Display for Bands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { bottom, step, count } = *self;
        write!(f, "Height {bottom} to {}, in steps of {step}", bottom + step * count as f32)
    }
}
