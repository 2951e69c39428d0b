//! All that is drawn of one stage. The picture and the page are both made from this.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ptr,
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Layer, Options,
    floor::Floor,
    geometry::{Bounds, flat, is_drawable},
    heights::{Bands, Tiers, extremes, shade},
    marks::{Mark, anchor},
    relief::{Region, relief},
    stage::MapStage,
    style::{MarkChange, MarkKind, Paint},
    vector_map,
};
use crate::{
    Kind, Layout,
    analysis::{entry_ref::Place, references::EntryId},
    edit::diff::{ChangeKind, Detail, Diff},
    model::schema::Framing,
};

/// So many positions show where the content of a place is.
const CROWD: usize = 40;

pub(super) struct Drawing<'a> {
    pub stage: &'a MapStage,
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
    pub fn of(stage: &'a MapStage, options: &Options) -> Self {
        Self::of_files(stage, options, |_| true)
    }

    /// With only the marks of the files at the positions that are `wanted`.
    pub fn of_files(
        stage: &'a MapStage,
        options: &Options,
        wanted: impl Fn(usize) -> bool,
    ) -> Self {
        let selected = || stage.files.iter().filter(|file| file.is_selected);
        let mut outlined = Vec::new();
        if let Some(names) = &stage.table.outline {
            for file in selected() {
                outlined.extend(vector_map::regions(file.layout(), file.room(), names));
            }
        }
        if let Some(chosen) = options.layer {
            outlined.retain(|region| region.layer.is_none_or(|own| chosen == Layer::Number(own)));
        }
        let storeys = outlined.iter().filter_map(|it| it.tier).sorted().dedup().collect_vec();
        for region in &mut outlined {
            let rank = storeys.partition_point(|&it| Some(it) < region.tier);
            region.shade = shade(rank, storeys.len());
        }

        let bands = Bands::of(stage);
        let tiers = Tiers::of(stage, &storeys, bands);
        let chunks = || selected().flat_map(|file| file.layout().chunks());
        let layers = chunks().filter_map(|chunk| chunk.layer()).collect();
        let mut drawing = Self { stage, outlined, marks: Vec::new(), bands, tiers, layers };
        for file in (0..stage.files.len()).filter(|&it| wanted(it)) {
            drawing.marks.extend(drawing.marks_of(file, options));
        }
        drawing
    }

    /// The floor, from the lowest up. It is large, so a page holds few stages' at a time.
    pub fn regions(&self) -> Vec<Region> {
        let sliced = |(floor, room)| relief(floor, room, self.bands, &self.tiers);
        let mut regions = self.outlined.clone();
        regions.par_extend(self.stage.floors().into_par_iter().flat_map_iter(sliced));
        regions.sort_by(|a, b| a.height.total_cmp(&b.height).then(a.paint.cmp(&b.paint)));
        regions
    }

    /// The index of the mark of an entry that has not been removed.
    pub fn mark_index(&self, id: EntryId) -> Option<usize> {
        let key = |id: EntryId, is_removed| (id.file, is_removed, id.chunk, id.index);
        let own = |mark: &Mark| key(mark.id, mark.is_removed());
        self.marks.binary_search_by_key(&key(id, false), own).ok()
    }

    /// What to show at first, of the stage or of one room: the ground and the marks, without
    /// outliers among the marks, and without a sea bed that reaches far beyond them all.
    pub fn bounds(&self, regions: &[Region], room: Option<u8>) -> Bounds {
        let is_own = |mark: &&Mark| {
            room.is_none_or(|it| {
                self.stage.files[mark.id.file].room() == room || mark.rooms.contains(&it)
            })
        };
        let marks = self.marks.iter().filter(is_own);
        let points = marks.flat_map(|it| it.pos.iter().chain(&it.was).chain(&it.points));
        let points = points.copied().map(flat).collect_vec();
        let [x, z] = [0, 1].map(|axis| extremes(points.iter().map(|it| it[axis]).collect(), 20));
        let bulk = x.zip(z).map(|(x, z)| Bounds([x[0], z[0]], [x[1], z[1]]));

        // One floor may serve all rooms, and then says nothing about where this one is.
        let regions =
            regions.iter().filter(|it| room.is_none() || it.room == room || bulk.is_none());
        let has_ground = regions.clone().any(|region| region.paint == Paint::Ground);
        let floor = regions.filter(|region| !has_ground || region.paint == Paint::Ground);
        let floor = Bounds::of(floor.flat_map(|region| region.bounds.corners()));
        let span = |it: Bounds| it.size()[0].max(it.size()[1]).max(2000.0);
        let floor = match floor.zip(bulk) {
            Some((floor, bulk)) if points.len() >= CROWD && span(floor) > 2.5 * span(bulk) => {
                Some(bulk.grown([span(bulk) / 8.0; 2]))
            }
            _ => floor,
        };
        let floor = floor.into_iter().flat_map(Bounds::corners);
        let near = Bounds::of(floor.clone().chain(bulk.into_iter().flat_map(Bounds::corners)))
            .map(|core| core.grown([span(core) / 2.0; 2]));
        let kept =
            points.into_iter().filter(|&point| near.is_some_and(|near| near.contains(point)));
        let all = Bounds::of(floor.chain(kept)).unwrap_or_default();
        all.grown(all.size().map(|size| (1000.0 - size).max(0.0) / 2.0))
    }

    fn marks_of(&self, index: usize, options: &Options) -> Vec<Mark<'a>> {
        let file = &self.stage.files[index];
        // A room is drawn with the entries of the stage file that name it.
        let is_stage_file = file.layout().kind() == Some(Kind::Stage);
        if !file.is_selected && (!is_stage_file || options.selection.member.is_some()) {
            return Vec::new();
        }
        let mut marks = self.chosen_marks(index, file.layout(), options);
        if let Some(old) = &file.old {
            let old_marks = self.chosen_marks(index, old, options);
            mark_changes(&mut marks, old_marks, &Diff::between(old, file.layout()));
        }
        if !file.is_selected {
            let rooms = self.stage.rooms();
            // A scene holds the ways in and out of its rooms.
            let is_scene = self.stage.schema.about().framing == Framing::Scene;
            let is_way =
                |it: &Mark| is_scene && matches!(it.kind, MarkKind::Spawn | MarkKind::Exit);
            marks.retain(|it| {
                is_way(it) || it.pos.is_some() && it.rooms.iter().any(|room| rooms.contains(room))
            });
        }
        let exits = file.floor.as_ref().map(Floor::exit_positions).unwrap_or_default();
        for mark in &mut marks {
            if mark.kind == MarkKind::Exit && !mark.is_removed() {
                let on_floor = u8::try_from(mark.id.index).ok().and_then(|it| exits.get(&it));
                mark.pos = mark.pos.or(on_floor.copied().filter(is_drawable));
            }
            mark.tier = mark.pos.and_then(|pos| self.tiers.at(pos[1]));
        }
        marks
    }

    /// The marks of a layout that the layer and the query leave.
    fn chosen_marks(&self, file: usize, layout: &'a Layout, options: &Options) -> Vec<Mark<'a>> {
        let (table, document) = (&*self.stage.table, &self.stage.files[file].document);
        let place = Place::of(&document.layout, &document.location);
        let matched: Option<HashSet<_>> = options.query.map(|query| {
            query.find(layout, place).iter().map(|it| (ptr::from_ref(it.chunk), it.index)).collect()
        });
        let about = layout.schema().about();
        let own_layers: BTreeSet<_> = layout.chunks().iter().filter_map(|it| it.layer()).collect();
        let choices = self.layers.iter().copied().map(Layer::Number).chain([Layer::None]);
        let mut marks = Vec::new();
        for (chunk_index, chunk) in layout.chunks().iter().enumerate() {
            let shows = |choice: &Layer| match (chunk.layer(), *choice) {
                (Some(own), _) => about.lasting_layer == Some(own) || *choice == Layer::Number(own),
                (None, Layer::Number(it)) => !about.layers_replace || !own_layers.contains(&it),
                (None, Layer::None) => true,
            };
            if options.layer.is_some_and(|choice| !shows(&choice)) {
                continue;
            }
            let always = choices.clone().all(|choice| shows(&choice));
            let layers = (!always).then(|| choices.clone().filter(shows).collect());
            let kind = table.family_kind(layout.schema(), chunk.base());
            marks.reserve(chunk.entries().count());
            for (index, entry) in chunk.entries().enumerate() {
                if matched.as_ref().is_none_or(|it| it.contains(&(ptr::from_ref(chunk), index))) {
                    let id = EntryId { file, chunk: chunk_index, index };
                    let mark = Mark::of(table, id, (chunk, kind), entry, place);
                    marks.push(Mark { layers: layers.clone(), ..mark });
                }
            }
        }
        marks
    }
}

/// Says what became of each mark, and adds those of `old_marks` that were removed.
fn mark_changes<'a>(marks: &mut Vec<Mark<'a>>, old_marks: Vec<Mark<'a>>, diff: &Diff) {
    let mut changes = HashMap::new();
    for difference in &diff.changes {
        if let Detail::Entry(change) = &difference.0
            && let Some(last) = change.new.as_ref().or(change.old.as_ref())
        {
            let is_removed = change.new.is_none();
            changes.insert((is_removed, last.pos.chunk, last.pos.index), (change, difference));
        }
    }
    let annotate = |mark: &mut Mark, is_removed| {
        let (change, difference) = changes.get(&(is_removed, mark.id.chunk, mark.id.index))?;
        let before = change.old.as_ref().and_then(|old| anchor(old.entry.as_entry()));
        mark.was = before.filter(|&before| mark.pos.is_some_and(|now| now != before));
        mark.difference = Some(difference.to_string().trim().to_owned());
        mark.change = Some(match change.kind {
            ChangeKind::Added => MarkChange::Added,
            ChangeKind::Removed => MarkChange::Removed,
            _ if mark.was.is_some() => MarkChange::Moved,
            _ => MarkChange::Changed,
        });
        mark.change
    };
    marks.iter_mut().for_each(|mark| _ = annotate(mark, false));
    marks.extend(old_marks.into_iter().filter_map(|mut it| annotate(&mut it, true).map(|_| it)));
}
