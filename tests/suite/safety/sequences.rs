//! Random sequences of commands with shared outputs lose no edit.
//!
//! Each room has a row of actors, and each edit lifts one that no other edit does.

use std::{collections::BTreeSet, fs};

use super::*;
use crate::build::{archive::Noise, layout::entries};

const STEPS: usize = 24;
/// Everywhere that an edit can be.
const PLACES: [&str; 5] = ["text", "game", "mod", "mod.iso", "mod.arc"];

/// The x of each lifted actor. Those of room 1 start at 100.
type Edits = BTreeSet<usize>;

struct Modder {
    scratch: Scratch,
    random: Noise,
    /// The steps of `p.ron`.
    patch: Edits,
    /// Edits that the user took back, or discarded with `--force`.
    given_up: Edits,
    /// Edits whose text was deleted. Dumping it afresh takes them back.
    deleted: Edits,
    log: String,
}

impl Modder {
    fn edits_in(&self, place: &str) -> Edits {
        let in_text = |name: &str| {
            let text = fs::read_to_string(self.scratch.path(name)).unwrap_or_default();
            let positions = text.split("pos: (").skip(1);
            let lifted =
                positions.filter_map(|it| it.split(')').next()?.strip_suffix(".0, 1.0, 0.0"));
            lifted.map(|x| x.parse().unwrap()).collect::<Edits>()
        };
        let in_archive = |archive: Vec<u8>| {
            let layout = read_rarc(&archive).pop().unwrap().1;
            let float = |entry: &[u8], at| f32::from_be_bytes(entry[at..][..4].try_into().unwrap());
            let lifted =
                entries(&layout, "ACTR", 0x20).into_iter().filter(|it| float(it, 16) == 1.0);
            lifted.map(|it| float(it, 12) as usize).collect::<Edits>()
        };
        match place {
            "text" => TEXTS.into_iter().flat_map(in_text).collect(),
            _ => (0..2)
                .filter_map(|room| stored(&self.scratch, place, room))
                .flat_map(in_archive)
                .collect(),
        }
    }

    /// Runs a command that is to put the edits `made` into `place`.
    fn run(&mut self, command: &str, place: &str, made: &Edits) -> bool {
        let is_forced = self.random.below(12) == 0;
        let before = PLACES.map(|place| self.edits_in(place));
        let run =
            self.scratch.dzx(&format!("{command}{}", if is_forced { " --force" } else { "" }));
        self.log += &run.to_string();
        for (other, before) in PLACES.into_iter().zip(before) {
            let after = self.edits_in(other);
            if run.code != 0 || other != place {
                assert_eq!(after, before, "{other} changed:\n{}", self.log);
                continue;
            } else if is_forced {
                self.given_up.extend(&before - &after);
            }
            let lost = &(&(&before | made) - &after) - &(&self.given_up - made);
            assert!(lost.is_empty(), "{place} lacks {lost:?}:\n{}", self.log);
        }
        run.code == 0
    }

    /// A source and where its result goes, the place that this is, and the rooms that it has.
    fn route(&mut self, room: usize) -> (String, &'static str, Vec<usize>) {
        let (route, place) = match self.random.below(7) {
            0 => return (format!("game/{} -o mod.arc", ROOMS[room]), "mod.arc", vec![room]),
            1 | 2 => ("game.iso -o mod.iso", "mod.iso"),
            3 | 4 => ("game -o mod", "mod"),
            5 => ("mod --baseline game --in-place", "mod"),
            _ => ("game --in-place", "game"),
        };
        (route.into(), place, vec![0, 1])
    }

    fn change_text(&mut self, x: usize, [from, to]: [u8; 2]) {
        let (name, at) = (TEXTS[x / 100], |y| format!("pos: ({x}.0, {y}.0"));
        if self.scratch.path(name).exists() {
            self.scratch.edit(name, &at(from), &at(to));
            self.log += &format!("{name}: {}\n", at(to));
        }
    }

    /// Returns whether it ran a command that succeeded.
    fn step(&mut self, number: usize) -> bool {
        let room = self.random.below(2);
        let x = 100 * room + number;
        let (route, place, rooms) = self.route(room);
        let of_rooms = |edits: &Edits, rooms: &[usize]| -> Edits {
            edits.iter().copied().filter(|x| rooms.contains(&(x / 100))).collect()
        };
        let in_text = self.edits_in("text");
        match self.random.below(14) {
            0..3 => self.change_text(x, [0, 1]),
            3 => {
                if let Some(&x) = in_text.first() {
                    self.change_text(x, [1, 0]);
                    self.given_up.insert(x);
                }
                self.given_up.extend(self.patch.pop_first());
            }
            4 => {
                self.deleted.extend(of_rooms(&in_text, &[room]));
                let _ = fs::remove_file(self.scratch.path(TEXTS[room]));
                self.log += &format!("rm {}\n", TEXTS[room]);
            }
            5 => {
                if self.run("dump game -o text", "text", &self.edits_in("game")) {
                    self.given_up.append(&mut self.deleted);
                }
            }
            6..10 => {
                let text = if rooms.len() == 1 { TEXTS[room] } else { "text" };
                return self.run(
                    &format!("pack {text} --into {route}"),
                    place,
                    &of_rooms(&in_text, &rooms),
                );
            }
            10..12 => {
                return self.run(
                    &format!("set {route} --where pos.x={x} pos.y=1"),
                    place,
                    &[x].into(),
                );
            }
            _ => {
                self.patch.insert(x);
                let step = |x| format!("Set(where: \"pos.x = {x}\", new: (pos: ({x}, 1, 0))),");
                let steps: String = self.patch.iter().map(step).collect();
                self.scratch
                    .write("p.ron", format!("Patch(format: 2, game: WindWaker, steps: [{steps}])"));
                return self.run(&format!("apply {route} p.ron"), place, &self.patch.clone());
            }
        }
        false
    }
}

#[test]
fn no_edit_disappears_unless_it_was_taken_back_or_forced_out() {
    let row = |start: usize| Vec::from_iter((start..start + STEPS).map(|x| x as f32));
    let mut writes = 0;
    for seed in 1..=10 {
        let scratch = game_of([&row(0), &row(100)]);
        scratch.dzx("dump game -o text").ok();
        let [patch, given_up, deleted] = Default::default();
        let mut modder = Modder {
            scratch,
            random: Noise(seed),
            patch,
            given_up,
            deleted,
            log: format!("seed {seed}\n"),
        };
        writes += (0..STEPS).filter(|&number| modder.step(number)).count();
    }
    // Refusing everything would lose nothing either.
    assert!(writes > 50, "{writes}");
}
