//! The picture of one stage.

mod frame;
mod labels;
mod legend;

use std::fmt::Write;

use itertools::Itertools;
use maud::{Markup, PreEscaped, html};

use super::{
    Layer, Options,
    drawing::Drawing,
    geometry::{Point, flat},
    marks::Mark,
    relief::Region,
    stage::MapStage,
    style::{CHANGES, HATCHES, Hatch, KINDS, MarkChange, MarkKind, POINTER, Paint, RAMPS, TILE},
};
use crate::{Value, diagnostic::printable};
use frame::{Frame, LEFT, TOP};

/// With more areas than this, their fills would hide the floor.
const MAX_FILLED_AREAS: usize = 25;

pub(super) fn picture(stage: &MapStage, options: &Options, is_compared: bool) -> String {
    let drawing = &Drawing::of(stage, options);
    let regions = drawing.regions();
    let frame = Frame::around(drawing.bounds(&regions, None));
    let mut marks: Vec<_> = drawing.marks.iter().filter(|mark| mark.pos.is_some()).collect();
    marks.sort_by_cached_key(|mark| (mark.change.is_none(), mark.kind));
    let canvas = Canvas { frame: &frame, marks: &marks, is_compared };
    let [width, height] = frame.size;
    let (legend, bottom) = legend::legend(drawing, &regions, &marks, &frame, TOP + height + 4.0);
    let (heading, right) = (heading(stage), LEFT + width + 20.0);
    let PreEscaped(text) = html! {
        (PreEscaped("<!-- Drawn by dzx map -->")) "\n"
        svg xmlns="http://www.w3.org/2000/svg" width=(right) height=(bottom) viewBox={ "0 0 " (right) " " (bottom) } {
            title { (heading) } "\n"
            style { (PreEscaped(style_sheet())) }
            defs { (definitions(&frame)) } "\n"
            rect.paper width=(right) height=(bottom) {}
            text.heading x=(LEFT) y="26" { (heading) }
            text.faint x=(LEFT) y="44" { (caption(drawing, options, &canvas)) } "\n"
            rect.blank x=(LEFT) y=(TOP) width=(width) height=(height) {}
            (frame.axes(drawing.bands.is_none())) "\n"
            g clip-path="url(#frame)" {
                g transform=(frame.transform()) stroke-width=(1.0 / frame.scale) {
                    g #floor { (floor(&regions)) }
                    g #shapes { (canvas.shapes()) }
                }
            }
            rect.line.rim x=(LEFT) y=(TOP) width=(width) height=(height) {}
            g #marks { @for mark in marks.iter().rev() { (canvas.mark(mark)) "\n" } }
            g #labels pointer-events="none" { (canvas.labels()) }
            (legend)
        } "\n"
    };
    // XML has no way to write these two.
    let replace =
        |text: String, bad| if text.contains(bad) { text.replace(bad, "\u{FFFD}") } else { text };
    ["\u{FFFE}", "\u{FFFF}"].into_iter().fold(text, replace)
}

fn heading(stage: &MapStage) -> String {
    let (mut name, mut title) = (stage.name.clone(), stage.retail().map(|it| &*it.title));
    if let Ok(room) = stage.rooms().into_iter().exactly_one() {
        _ = write!(name, ", room {room}");
        title = stage.room_title(room).or(title);
    }
    match title.filter(|title| !title.is_empty()) {
        Some(title) => format!("{} ({name})", printable(title)),
        None => name,
    }
}

fn caption(drawing: &Drawing, options: &Options, canvas: &Canvas) -> String {
    let mut parts =
        vec![drawing.stage.schema.about().title.clone(), "x to the right, z down".into()];
    parts.extend(match options.layer {
        None => (!drawing.layers.is_empty()).then(|| "all layers".to_owned()),
        Some(Layer::None) => Some("no layer".to_owned()),
        Some(Layer::Number(layer)) => Some(format!("layer {layer}")),
    });
    parts.extend(options.query.map(|query| format!("where {query}")));
    let positions = canvas.marks.iter().filter_map(|mark| mark.pos);
    let outside = positions.filter(|&pos| !canvas.frame.world.contains(flat(pos))).count();
    parts.extend((outside > 0).then(|| format!("{outside} far outside, drawn on the edge")));
    printable(&parts.join(" · ")).into_owned()
}

fn style_sheet() -> String {
    let [light, dark] = [0, 1].map(|theme| {
        let mut rules = String::new();
        for (shade, colour) in RAMPS[theme].iter().enumerate() {
            _ = write!(rules, ".h{shade}{{fill:{colour};stroke:{colour}}}");
        }
        for Hatch { paint, fill, opacity, .. } in &HATCHES {
            _ = write!(rules, ".{paint:?}{{fill:{};fill-opacity:{opacity}}}", fill[theme]);
        }
        rules
    });
    let common = include_str!("picture.css");
    format!("\n{common}{light}\n@media (prefers-color-scheme: dark){{{dark}}}\n")
}

fn definitions(frame: &Frame) -> Markup {
    html! {
        clipPath #frame { rect x=(LEFT) y=(TOP) width=(frame.size[0]) height=(frame.size[1]) {} }
        path #pointer.pointer d=(POINTER) {}
        use #long-pointer href="#pointer" transform="scale(1.3)" {}
        @for style in &KINDS {
            path.glyph id=(format_args!("{:?}", style.kind)) d=(style.glyph) fill=(style.colour) {}
        }
        @for hatch in &HATCHES {
            pattern id=(format_args!("{:?}-hatch", hatch.paint)) width=(TILE) height=(TILE)
                patternUnits="userSpaceOnUse" patternTransform={ "scale(" (1.0 / frame.scale) ")" } {
                path d=(hatch.strokes) fill="none" stroke=(hatch.ink) {}
            }
        }
    }
}

fn floor(regions: &[Region]) -> Markup {
    html! {
        @for region in regions {
            @let (fill, rim) = (region.outline.fill_path().0, region.outline.rim_path().0);
            @match HATCHES.iter().find(|hatch| hatch.paint == region.paint) {
                None => {
                    path class={ "h" (region.shade) } d=(fill) stroke-linejoin="round" {}
                    @if !rim.is_empty() { path.line.rim d=(rim) {} }
                }
                Some(hatch) => g {
                    title { (hatch.title) }
                    path class=(format_args!("{:?}", hatch.paint)) d=(fill) {}
                    path fill=(format_args!("url(#{:?}-hatch)", hatch.paint)) d=(fill)
                        stroke=[(hatch.paint == Paint::Exit).then_some(hatch.ink)] {}
                }
            }
            "\n"
        }
    }
}

/// The marks that have a position, the most important first.
struct Canvas<'a> {
    frame: &'a Frame,
    marks: &'a [&'a Mark<'a>],
    is_compared: bool,
}

impl Canvas<'_> {
    /// Marks shrink in a crowd, except those that carry a number or a change.
    fn size(&self, mark: &Mark) -> f32 {
        match self.marks.len() {
            _ if mark.change.is_some() || mark.badge > Some(99) => 1.0,
            0..=150 => 1.0,
            _ if mark.kind <= MarkKind::Exit => 0.85,
            151..=600 => 0.8,
            _ => 0.55,
        }
    }

    fn pixel(&self, mark: &Mark) -> Point {
        self.frame.pixel(flat(mark.pos.unwrap_or_default()))
    }

    /// Areas and paths, in world units.
    fn shapes(&self) -> Markup {
        let pixel = 1.0 / self.frame.scale;
        let shaped = self.marks.iter().rev().filter_map(|mark| Some((mark, mark.shape.as_ref()?)));
        let is_crowded = shaped.clone().count() > MAX_FILLED_AREAS;
        html! {
            @for (mark, shape) in shaped {
                @let colour = mark.kind.style().colour;
                @let is_area = mark.kind != MarkKind::Path;
                g stroke=(colour) stroke-opacity=[is_crowded.then_some(0.45)] {
                    title { (title(mark)) }
                    path d=(shape.0) fill=(if is_area && !is_crowded { colour } else { "none" }) fill-opacity="0.14"
                        stroke-width=[(!is_crowded).then_some(1.7 * pixel)] stroke-linejoin="round"
                        stroke-dasharray=[is_area.then_some(4.0 * pixel)] {}
                    @if !is_area && !is_crowded {
                        path stroke-linecap="round" stroke-width=(5.5 * pixel)
                            d={ @for point in &mark.points { "M" (point[0]) " " (point[2]) "h0" } } {}
                    }
                } "\n"
            }
        }
    }

    fn mark(&self, mark: &Mark) -> Markup {
        let ([x, y], size) = (self.pixel(mark), self.size(mark));
        let turn = mark.heading.filter(|&it| it != 0.0).map(|it| format!("rotate({})", -it));
        let is_faint = self.is_compared && mark.change.is_none_or(|it| it == MarkChange::Removed);
        html! {
            g {
                title { (title(mark)) }
                @if let Some([old_x, old_y]) = mark.was.map(|was| self.frame.pixel(flat(was))) {
                    g fill="none" stroke=(CHANGES[MarkChange::Moved as usize].colour) stroke-width="2" {
                        path d={ "M" (old_x) " " (old_y) "L" (x) " " (y) } stroke-dasharray="4 3" {}
                        circle cx=(old_x) cy=(old_y) r="4" {}
                    }
                }
                g.same[is_faint] transform={ "translate(" (x) " " (y) ")" @if size != 1.0 { " scale(" (size) ")" } } {
                    @if mark.heading.is_some() { use href=(if mark.kind == MarkKind::Spawn { "#long-pointer" } else { "#pointer" }) transform=[&turn] {} }
                    use href=(format_args!("#{:?}", mark.kind)) transform=[turn.as_ref().filter(|_| mark.kind == MarkKind::Door)] {}
                    @if let Some(id) = mark.badge {
                        text.badge y="3.5" textLength=[(id > 99).then_some(14)] lengthAdjust=[(id > 99).then_some("spacingAndGlyphs")] { (id) }
                    }
                }
                @if let Some(change) = mark.change {
                    circle cx=(x) cy=(y) r="12" fill="none" stroke=(CHANGES[change as usize].colour) stroke-width="2" {}
                    (sign(change, [x + 10.0, y - 10.0]))
                }
            }
        }
    }

    fn labels(&self) -> Markup {
        let radius = |mark: &Mark| if mark.change.is_some() { 15.0 } else { 8.0 * self.size(mark) };
        let is_wanted = |mark: &&&Mark| {
            mark.change.is_some()
                || mark.badge.is_none() && (mark.kind < MarkKind::Plant || self.marks.len() <= 150)
        };
        let wanted = self.marks.iter().filter(is_wanted).map(|mark| {
            (mark.label.as_deref().unwrap_or(&mark.name), (self.pixel(mark), radius(mark) + 3.0))
        });
        let obstacles = self.marks.iter().map(|mark| (self.pixel(mark), radius(mark)));
        html! {
            @for (text, [x, y]) in labels::place(wanted, obstacles, self.frame.pixels()) {
                text.label.middle x=(x) y=(y) { (printable(text)) } "\n"
            }
        }
    }
}

fn sign(change: MarkChange, at: Point) -> Markup {
    let style = &CHANGES[change as usize];
    html! {
        g transform={ "translate(" (tenths(at[0])) " " (tenths(at[1])) ")" } {
            circle r="6.5" fill=(style.colour) {}
            path.sign d=(style.sign) {}
        }
    }
}

/// What a viewer shows when the pointer rests on a mark.
fn title(mark: &Mark) -> String {
    let (chunk, pos) = (mark.chunk.name(), Value::from(mark.pos.unwrap_or_default()));
    let address = format!("{} {} at {pos}", chunk.trim_end(), mark.id.index);
    let change = mark.change.zip(mark.difference.as_ref());
    let change = change.map(|(change, words)| format!("{change:?}: {}", words.replace('\n', " ")));
    let title = Some(mark.title).filter(|_| mark.entry.record().actor_field().is_some());
    let label = mark.label.as_deref().filter(|&label| label != mark.title);
    let parts = [Some(&*mark.name), title, label, Some(&address), change.as_deref()];
    printable(&parts.iter().flatten().join(" · ")).into_owned()
}

fn tenths(pixels: f32) -> f32 {
    (pixels * 10.0).round() / 10.0
}
