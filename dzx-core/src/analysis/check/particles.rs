//! The particle bank that is loaded with a file, and the effects in it: `tables/particles.ron`.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use serde::Deserialize;

use super::{
    file::{File, Spot},
    loading::files_loaded_with,
    run::{NO_OTHER_FILE, Run},
};
use crate::Game;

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
    numbers: Vec<i64>,
    effects: HashSet<u16>,
}

impl Bank {
    /// `None` if that cannot be told.
    pub fn of<'a>(run: &mut Run<'_, 'a>, file: &'a File) -> Option<Self> {
        static TABLES: [OnceLock<Option<ParticleTable>>; Game::ALL.len()] =
            [const { OnceLock::new() }; _];
        let game = run.stage.game;
        let table = TABLES[game as usize].get_or_init(|| dzx_schemas::table(game, "particles"));
        let table = table.as_ref()?;
        let Some(main) = run.stage.main_for(file) else {
            run.skip(file, NO_OTHER_FILE);
            return None;
        };
        let asked = |file: &File| Some(file.setting(&table.chunks, &table.field)?.1);
        // Only the first bank that is asked for is loaded, and the stage asks first.
        let numbers: Vec<_> = match asked(main).or_else(|| asked(file)) {
            Some(number) => vec![number],
            None => files_loaded_with(run.stage, file).into_iter().filter_map(asked).collect(),
        };
        let mut effects = HashSet::new();
        for number in &numbers {
            let Some(known) = table.retail.get(number) else {
                run.skip(
                    file,
                    "particles: the stage's bank is neither in the source nor a retail one",
                );
                return None;
            };
            effects.extend(known);
        }
        Some(Self { numbers, effects })
    }

    pub fn check(&self, run: &mut Run, spot: Spot, needed: &[u16]) {
        let missing = needed.iter().filter(|effect| !self.effects.contains(effect));
        let missing: Vec<_> = missing.map(|effect| format!("{effect:#06X}")).collect();
        if missing.is_empty() {
            return;
        }
        let lack = match self.numbers[..] {
            [] => "and no particle bank loads with it".to_owned(),
            [number] => format!("which no retail actor takes from particle bank {number}"),
            _ => "which no retail actor takes from the rooms' particle banks".to_owned(),
        };
        let missing = missing.join(", ");
        let message = format!("{}needs the particles {missing}, {lack}", spot.actor());
        run.report(spot, message).group_by(missing);
    }
}
