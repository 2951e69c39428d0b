//! The key under the picture. It shows only what the picture holds.

use maud::{Markup, html};

use super::{
    frame::{Frame, LEFT},
    labels::width,
    sign, tenths,
};
use crate::render::map::{
    drawing::Drawing,
    heights::Storey,
    marks::Mark,
    relief::Region,
    style::{CHANGES, HATCHES, KINDS},
};

const ROW: f32 = 24.0;

/// A sample that starts at the origin, its width, and the words after it.
struct LegendItem(Markup, f32, String);

/// The legend, from the height `top` down, and the height at which it ends.
pub(super) fn legend(
    drawing: &Drawing,
    regions: &[Region],
    marks: &[&Mark],
    frame: &Frame,
    top: f32,
) -> (Markup, f32) {
    let counted = |title: &str, sample, count| {
        (count > 0).then(|| LegendItem(sample, 16.0, format!("{title} ({count})")))
    };
    let kinds = KINDS.iter().filter_map(|style| {
        let sample = html! { use href={ "#" (format_args!("{:?}", style.kind)) } x="8" {} };
        counted(style.title, sample, marks.iter().filter(|mark| mark.kind == style.kind).count())
    });
    let changes = CHANGES.iter().filter_map(|style| {
        let count = marks.iter().filter(|mark| mark.change == Some(style.change)).count();
        counted(&format!("{:?}", style.change), sign(style.change, [8.0, 0.0]), count)
    });
    let used = HATCHES.iter().filter(|it| regions.iter().any(|region| region.paint == it.paint));
    let hatches = used.map(|hatch| {
        let sample = html! {
            rect class=(format_args!("{:?}", hatch.paint)) y="-8" width="16" height="16" {}
            path d=(hatch.strokes) transform="translate(0 -8)" fill="none" stroke=(hatch.ink) {}
        };
        LegendItem(sample, 16.0, hatch.title.to_owned())
    });
    let length = tenths(frame.step() * frame.scale);
    let bar = html! { path.line d={ "M0-5v8h" (length) "v-8" } {} };
    let scale = [LegendItem(bar, length, format!("{} units", frame.step()))];
    let floor = scale.into_iter().chain(heights(drawing, regions)).chain(hatches);
    let rows: [Vec<_>; 3] = [kinds.collect(), changes.collect(), floor.collect()];

    let (mut placed, mut y) = (Vec::new(), top);
    for row in rows {
        let mut x = f32::MAX;
        for LegendItem(sample, size, words) in row {
            let span = size + 6.0 + width(&words);
            if x + span > frame.size[0] {
                (x, y) = (0.0, y + ROW);
            }
            placed.push(html! {
                g transform={ "translate(" ((LEFT + x).round()) " " (y) ")" } {
                    (sample) text x=(size + 6.0) y="4" { (words) }
                } "\n"
            });
            x += span + 16.0;
        }
    }
    (html! { g #legend { @for item in placed { (item) } } }, y + ROW)
}

/// The shades, with the heights or the floors that they stand for.
fn heights(drawing: &Drawing, regions: &[Region]) -> Vec<LegendItem> {
    let swatch = |shade: usize, column: usize| {
        html! { rect class={ "h" (shade) } x=(12 * column) y="-6" width="12" height="12" {} }
    };
    let Some(bands) = drawing.bands else {
        let floor = |storey: &Storey| {
            let region = regions.iter().find(|region| region.tier == Some(storey.first))?;
            Some(LegendItem(swatch(region.shade, 0), 12.0, storey.name.clone()))
        };
        return drawing.tiers.storeys.iter().filter_map(floor).collect();
    };
    let bottoms = [bands.bottom].into_iter().chain(bands.cuts()).enumerate();
    let ramp =
        html! { @for (column, bottom) in bottoms { (swatch(bands.shade_at(bottom), column)) } };
    vec![LegendItem(ramp, 12.0 * bands.count as f32, bands.to_string())]
}
