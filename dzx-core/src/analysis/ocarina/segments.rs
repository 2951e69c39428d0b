//! Which segments each actor sets and reads, for queries.

use std::collections::HashMap;

use super::{
    assets::Assets,
    hazards::Hazards,
    tables::{self, Id, SegmentUse},
};
use crate::{diagnostic::Diagnostics, model::schema::GameSchema};

#[derive(Debug, Default)]
pub(crate) struct SegmentUses {
    /// By actor: the segments that it sets, and those that it reads without setting them.
    by_actor: HashMap<Id, [Vec<u8>; 2]>,
    /// Some actors draw from objects that were not at hand, so they may read more.
    pub is_partial: bool,
}

impl SegmentUses {
    /// What the tables say.
    pub fn known(schema: &GameSchema) -> Result<Self, Diagnostics> {
        let numbers = |uses: &[SegmentUse]| Vec::from_iter(uses.iter().map(|it| it.1));
        let actors = schema.tables::<Vec<tables::Actor>>("actors")?.into_iter().flatten();
        let by_actor = actors
            .map(|it| (it.id, [numbers(&[it.sets, it.always_sets].concat()), numbers(&it.reads)]));
        Ok(Self { by_actor: by_actor.collect(), is_partial: true })
    }

    /// The same, with the reads that the display lists of the objects at hand show.
    pub fn scan(assets: &Assets) -> Result<Self, Diagnostics> {
        let (mut uses, hazards) = (Self::known(assets.schema)?, Hazards::new(assets)?);
        uses.by_actor.retain(|&id, _| hazards.member(id, None).is_some_and(|it| it.is_described()));
        uses.is_partial = false;
        for (&id, [_, reads]) in &mut uses.by_actor {
            let reading =
                hazards.member(id, None).map(|it| hazards.reading(&it)).unwrap_or_default();
            uses.is_partial |= reading.is_partial;
            *reads = reading.segments().collect();
        }
        Ok(uses)
    }

    /// The segments that an actor sets, reads or both, in order.
    pub fn of(&self, actor: Id, sets_and_reads: [bool; 2]) -> Vec<u8> {
        let lists = self.by_actor.get(&actor).into_iter().flatten().zip(sets_and_reads);
        let mut all: Vec<_> = lists.filter(|it| it.1).flat_map(|it| it.0).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
