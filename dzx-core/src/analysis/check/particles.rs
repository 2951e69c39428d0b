//! The particle bank that is loaded with a file, and the effects in it: `tables/particles.ron`.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::{OnceLock, PoisonError},
};

use serde::Deserialize;

use super::{
    file::{File, Spot},
    loading::files_loaded_with,
    run::Run,
};
use crate::{Game, diagnostic::words::join};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ParticleTable {
    /// The chunks, and the field of their first entry, by which a stage or a room asks for a bank.
    chunks: Vec<String>,
    field: String,
    /// A bank's file on the disc, with its number as three digits.
    path: String,
    /// The effects that each retail bank is known to hold.
    retail: HashMap<i64, HashSet<u16>>,
}

/// The banks that may be loaded with one file.
pub(super) struct Bank {
    numbers: BTreeSet<i64>,
    effects: HashSet<u16>,
    /// The effects are those of the banks' files, and not just what retail actors take from them.
    is_read: bool,
}

impl Bank {
    /// `None` if that cannot be told.
    pub fn of(run: &mut Run) -> Option<Self> {
        static TABLES: [OnceLock<Option<ParticleTable>>; Game::ALL.len()] =
            [const { OnceLock::new() }; _];
        let (game, file) = (run.stage.game, run.file);
        let table = TABLES[game as usize].get_or_init(|| dzx_schemas::table(game, "particles"));
        let (table, stage_file) = (table.as_ref()?, run.require_stage_file()?);
        let asked = |file: &File| Some(file.setting(&table.chunks, &table.field)?.1);
        // Only the first bank that is asked for is loaded, and the stage asks first.
        let numbers: BTreeSet<_> = match asked(stage_file).or_else(|| asked(file)) {
            Some(number) => [number].into(),
            None => files_loaded_with(run.stage, file).into_iter().filter_map(asked).collect(),
        };
        let (mut effects, mut is_read) = (HashSet::new(), true);
        let mut banks = run.context.particle_banks.lock().unwrap_or_else(PoisonError::into_inner);
        for &number in &numbers {
            let read = banks.entry(number).or_insert_with(|| {
                let path = table.path.replace("{bank}", &format!("{number:03}"));
                effects_in(&run.context.project.game_file(&path)?.ok()?)
            });
            is_read &= read.is_some();
            let Some(known) = read.as_ref().or(table.retail.get(&number)) else {
                run.skip("particles: the bank is neither readable in the source nor a retail one");
                return None;
            };
            effects.extend(known);
        }
        Some(Self { numbers, effects, is_read })
    }

    pub fn check(&self, run: &mut Run, spot: Spot, needed: &[u16]) {
        let missing = needed.iter().filter(|effect| !self.effects.contains(effect));
        let missing = join(missing.map(|effect| format!("{effect:#06X}")), ", ");
        if missing.is_empty() {
            return;
        }
        let banks = join(&self.numbers, " or ");
        let lack = match (self.numbers.is_empty(), self.is_read) {
            (true, _) => "and no particle bank loads with it".to_owned(),
            (_, true) => format!("which are not in particle bank {banks}"),
            (_, false) => format!("which no retail actor takes from particle bank {banks}"),
        };
        let message = format!("{}needs the particles {missing}, {lack}", spot.actor());
        run.report(spot, message).group_by(missing);
    }
}

/// The ids of the effects in a bank's file, as JPAEmitterLoader.cpp walks it; `None` if it is damaged.
fn effects_in(bytes: &[u8]) -> Option<HashSet<u16>> {
    const HEADER: usize = 0x20;
    let half = |at: usize| Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let word = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (mut effects, mut at) = (HashSet::new(), HEADER);
    for _ in 0..half(8).filter(|_| bytes.starts_with(b"JPAC1-00"))? {
        effects.insert(half(at + 0x18)?);
        let blocks = word(at + 0x0C)?;
        at += HEADER;
        for _ in 0..blocks {
            // A size of 0 would never reach the end.
            at += word(at + 4).filter(|size| (1..=bytes.len()).contains(size))?;
        }
    }
    Some(effects)
}
