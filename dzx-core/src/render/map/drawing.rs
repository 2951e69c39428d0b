//! All that is drawn of one stage. The picture and the page are both made from this.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::{
    Layer, Options,
    floor::Floor,
    geometry::{Bounds, flat, is_drawable},
    heights::{Bands, Tiers, extremes, shade},
    marks::{Mark, anchor},
    relief::{Region, relief},
    stage::{Stage, StageFile},
    style::{Change, Kind, Paint},
    vector_map,
};
use crate::{
    Layout,
    analysis::references::EntryId,
    edit::diff::{
        ChangeKind, Diff, {self},
    },
};

pub(super) struct Drawing<'a> {
    pub stage: &'a Stage,
    /// The regions of its vector maps.
    outlined: Vec<Region>,
    /// In the order of the files, and within one the removed entries last.
    pub marks: Vec<Mark<'a>>,
    pub bands: Option<Bands>,
    pub tiers: Tiers,
    /// The layers that the selected files have.
    pub layers: BTreeSet<u8>,
}

impl<'a> Drawing<'a> {
    pub fn of(stage: &'a Stage, options: &Options) -> Self {
        let selected: Vec<_> = stage.files.iter().filter(|file| file.is_selected).collect();
        let outlined = |file: &&StageFile| {
            Some(vector_map::regions(
                &file.document.layout,
                file.room(),
                stage.table.outline.as_ref()?,
            ))
        };
        let mut regions: Vec<_> = selected.iter().filter_map(outlined).flatten().collect();
        regions.retain(|region| {
            region.layer.zip(options.layer).is_none_or(|(own, chosen)| chosen == Layer::Number(own))
        });
        let floors =
            Vec::from_iter(regions.iter().filter_map(|it| it.tier).collect::<BTreeSet<_>>());
        for region in &mut regions {
            region.shade =
                shade(floors.partition_point(|&it| Some(it) < region.tier), floors.len());
        }

        let bands = Bands::of(stage.files.iter().filter_map(|file| file.floor.as_ref()));
        let tiers = Tiers::of(stage.table.storeys.as_ref(), &stage.files, &floors, bands);

        let layers = selected.iter().flat_map(|file| layers_of(&file.document.layout)).collect();
        let mut drawing =
            Self { stage, outlined: regions, marks: Vec::new(), bands, tiers, layers };
        let chunks = selected.iter().flat_map(|file| file.document.layout.chunks());
        drawing.marks.reserve(chunks.map(|chunk| chunk.entries().count()).sum());
        for file in 0..stage.files.len() {
            let marks = drawing.marks_of(file, options);
            drawing.marks.extend(marks);
        }
        drawing
    }

    /// The floor, from the lowest up. It is large, so a page holds few stages' at a time.
    pub fn regions(&self) -> Vec<Region> {
        let floors = self.stage.files.par_iter().filter_map(StageFile::floor);
        let sliced = |(floor, room)| relief(floor, room, self.bands, &self.tiers);
        let mut regions = self.outlined.clone();
        regions.par_extend(floors.flat_map_iter(sliced));
        regions.sort_by(|a, b| a.height.total_cmp(&b.height).then(a.paint.cmp(&b.paint)));
        regions
    }

    /// The place among the marks of an entry that is there.
    pub fn place_of(&self, spot: EntryId) -> Option<usize> {
        let key = |spot: EntryId, is_removed| (spot.file, is_removed, spot.chunk, spot.index);
        let own = |mark: &Mark| key(mark.spot, mark.change == Some(Change::Removed));
        self.marks.binary_search_by_key(&key(spot, false), own).ok()
    }

    /// What to show at first: the ground and the marks, but for marks far from all the others.
    pub fn bounds(&self, regions: &[Region]) -> Bounds {
        let with = |paint: Option<Paint>| {
            let regions = regions.iter().filter(|it| paint.is_none_or(|paint| it.paint == paint));
            Bounds::of(regions.flat_map(|region| region.bounds.corners()))
        };
        let floor = with(Some(Paint::Ground)).or_else(|| with(None));
        let places =
            self.marks.iter().flat_map(|it| it.pos.iter().chain(&it.was).chain(&it.points));
        let places: Vec<_> = places.copied().map(flat).collect();
        let ranked = [0, 1].map(|axis| {
            let mut parts: Vec<_> = places.iter().map(|place| place[axis]).collect();
            extremes(&mut parts, 20)
        });
        let bulk = ranked[0].zip(ranked[1]).map(|(x, z)| Bounds([x[0], z[0]], [x[1], z[1]]));
        let floor = floor.into_iter().flat_map(Bounds::corners);
        let near = Bounds::of(floor.clone().chain(bulk.into_iter().flat_map(Bounds::corners)))
            .map(|core| core.grown([core.size()[0].max(core.size()[1]).max(2000.0) / 2.0; 2]));
        let kept = places.into_iter().filter(|&place| near.is_some_and(|near| near.holds(place)));
        let all = Bounds::of(floor.chain(kept)).unwrap_or(Bounds([0.0; 2], [0.0; 2]));
        all.grown(all.size().map(|size| (1000.0 - size).max(0.0) / 2.0))
    }

    fn marks_of(&self, place: usize, options: &Options) -> Vec<Mark<'a>> {
        let (stage, file) = (self.stage, &self.stage.files[place]);
        let layout = &file.document.layout;
        let lends = layout.kind() == Some(crate::Kind::Stage) && options.selection.member.is_none();
        if !file.is_selected && !lends {
            return Vec::new();
        }
        let mut marks = self.chosen_marks(place, layout, options);
        if let Some(old) = &file.old {
            compare(
                &mut marks,
                self.chosen_marks(place, old, options),
                &Diff::between(old, layout),
            );
        }
        if !file.is_selected {
            let rooms = stage.rooms();
            marks.retain(|it| it.pos.is_some() && it.rooms.iter().any(|room| rooms.contains(room)));
        }
        let exits = file.floor.as_ref().map(Floor::exit_places).unwrap_or_default();
        for mark in &mut marks {
            if mark.kind == Kind::Exit && mark.change != Some(Change::Removed) {
                let on_floor = u8::try_from(mark.spot.index).ok().and_then(|it| exits.get(&it));
                mark.pos = mark.pos.or(on_floor.copied().filter(is_drawable));
            }
            mark.tier = mark.pos.and_then(|pos| self.tiers.at(pos[1]));
        }
        marks
    }

    /// The marks of a layout that the layer and the query leave.
    fn chosen_marks(&self, file: usize, layout: &'a Layout, options: &Options) -> Vec<Mark<'a>> {
        let (table, place) = (&*self.stage.table, self.stage.files[file].place());
        let matched = options.query.map(|query| {
            let sites = query.find(layout, place).into_iter();
            sites.map(|site| (std::ptr::from_ref(site.chunk), site.index)).collect::<HashSet<_>>()
        });
        let (about, own_layers) = (layout.schema().about(), layers_of(layout));
        let choices = self.layers.iter().copied().map(Layer::Number).chain([Layer::None]);
        let mut marks = Vec::new();
        for (position, chunk) in layout.chunks().iter().enumerate() {
            let shows = |choice: &Layer| match (chunk.layer(), *choice) {
                (Some(own), _) => about.lasting_layer == Some(own) || *choice == Layer::Number(own),
                (None, Layer::Number(chosen)) => {
                    !about.layers_replace || !own_layers.contains(&chosen)
                }
                (None, Layer::None) => true,
            };
            if options.layer.is_some_and(|choice| !shows(&choice)) {
                continue;
            }
            let always = choices.clone().all(|choice| shows(&choice));
            let layers = (!always).then(|| choices.clone().filter(shows).collect());
            let kind = table.chunk_kind(layout.schema(), chunk);
            marks.reserve(chunk.entries().count());
            for (index, entry) in chunk.entries().enumerate() {
                if matched
                    .as_ref()
                    .is_none_or(|it| it.contains(&(std::ptr::from_ref(chunk), index)))
                {
                    let spot = EntryId { file, chunk: position, index };
                    let mark = Mark::of(table, spot, (chunk, kind), entry, place);
                    marks.push(Mark { layers: layers.clone(), ..mark });
                }
            }
        }
        marks
    }
}

fn layers_of(layout: &Layout) -> BTreeSet<u8> {
    layout.chunks().iter().filter_map(|chunk| chunk.layer()).collect()
}

/// Says what became of each mark, and adds those of `olds` that are gone.
fn compare<'a>(marks: &mut Vec<Mark<'a>>, olds: Vec<Mark<'a>>, diff: &Diff) {
    let (mut by_new, mut gone) = (HashMap::new(), HashMap::new());
    for change in &diff.changes {
        let diff::Detail::Entry(entry) = &change.0 else { continue };
        let (side, placed) = match (&entry.old, &entry.new) {
            (_, Some(new)) => (&mut by_new, new),
            (Some(old), None) => (&mut gone, old),
            (None, None) => continue,
        };
        side.insert((placed.pos.chunk, placed.pos.index), (entry, change.to_string()));
    }
    let mark_with = |changes: &mut HashMap<_, (&diff::EntryChange, String)>, mark: &mut Mark| {
        let Some((entry, words)) = changes.remove(&(mark.spot.chunk, mark.spot.index)) else {
            return;
        };
        let before = entry.old.as_ref().and_then(|old| anchor(old.entry.as_entry()));
        mark.was = before.filter(|&before| mark.pos.is_some_and(|now| now != before));
        mark.difference = Some(words.trim().to_owned());
        mark.change = Some(match entry.kind {
            ChangeKind::Added => Change::Added,
            ChangeKind::Removed => Change::Removed,
            _ if mark.was.is_some() => Change::Moved,
            _ => Change::Changed,
        });
    };
    marks.iter_mut().for_each(|mark| mark_with(&mut by_new, mark));
    marks.extend(olds.into_iter().filter_map(|mut mark| {
        mark_with(&mut gone, &mut mark);
        mark.change.map(|_| mark)
    }));
}
