//! Applying the patch from A to B to A gives B, after any edits, in every game.

use std::collections::BTreeMap;

use dzx_core::{patch::Patch, text};
use proptest::prelude::*;

use super::*;
use crate::{
    build::{
        archive::Noise,
        layout::{Be, bzs, chunk, exit, names, object, poke, scaled, spawn, table},
    },
    repo::seeded,
};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Actor,
    Scaled,
    Spawn,
    Exit,
    Path,
    Name,
    /// Entries of so many bytes.
    Plain(usize),
    Unknown,
}

#[derive(Clone)]
struct Entry {
    bytes: Vec<u8>,
    points: Vec<Vec<u8>>,
}

#[derive(Clone)]
struct Table {
    magic: &'static str,
    layer: Option<usize>,
    shape: Shape,
    entries: Vec<Entry>,
}

fn tables(game: Game) -> Vec<(&'static str, Option<usize>, Shape)> {
    use Shape::*;
    let common = [
        ("XYZW", Unknown),
        ("SCLS", Exit),
        ("RPAT", Path),
        ("PLYR", Spawn),
        ("ACTR", Actor),
        ("TRES", Actor),
        ("ACT1", Actor),
        ("ACTR", Actor),
        ("SCOB", Scaled),
    ];
    let own: &[_] = match game {
        Game::WindWaker => {
            &[("FILI", Plain(8)), ("LBNK", Plain(1)), ("SHIP", Plain(16)), ("SCLS", Exit)]
        }
        Game::TwilightPrincess => &[("ACTe", Actor), ("RARO", Plain(20)), ("REVT", Plain(28))],
        _ => {
            let root = [("XYZW", Unknown), ("SCEN", Exit), ("PATH", Path), ("AREA", Plain(32))];
            let layer = |layer| {
                [("OBJN", Name), ("OBJ ", Actor), ("OBJS", Actor)]
                    .map(|it| (it.0, Some(layer), it.1))
            };
            return [&root.map(|it| (it.0, None, it.1))[..], &layer(0), &layer(3)].concat();
        }
    };
    common.iter().chain(own).map(|it| (it.0, None, it.1)).collect()
}

/// Values are drawn from few, so that twins and near twins are common.
struct Maker(Game, Noise);

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.1.below(choices.len())]
    }

    fn position(&mut self) -> [f32; 3] {
        [self.pick(&[0.0, 1.5, -300.0]), 0.0, self.pick(&[0.0, 7.0])]
    }

    fn point(&mut self) -> Vec<u8> {
        let position = Be::new().f32s(&self.position()).0;
        if self.0 == Game::SkywardSword {
            [position, vec![0xFF; 4]]
        } else {
            [vec![0xFF; 4], position]
        }
        .concat()
    }

    fn entry(&mut self, shape: Shape) -> Entry {
        let name = self.pick(match self.0 {
            Game::WindWaker => &["Bk", "takara", "kani", "nobody"],
            Game::TwilightPrincess => &["E_oc", "tboxA0", "item", "nobody"],
            _ => &["Tubo", "TBox", "EBc", "nobody"],
        });
        let (params, at, small) =
            (self.pick(&[0, 0xFF01_FF00, u32::MAX]), self.position(), self.pick(&[0, 1, 2]));
        let stage = self.pick(&["sea", "Hut"]);
        let bytes = match (shape, self.0) {
            (Shape::Actor, Game::SkywardSword) => object(name, [params; 2], at, small.into()),
            (Shape::Actor, _) => actor(name, params, at, [0; 3]),
            (Shape::Scaled, _) => scaled(actor(name, params, at, [0; 3]), [10; 3]),
            (Shape::Spawn, _) => spawn(small, 0, at),
            (Shape::Exit, Game::WindWaker) => exit(stage, small, 0),
            (Shape::Exit, Game::TwilightPrincess) => Be(exit(stage, small, 0)).bytes(&[0]).0,
            (Shape::Exit, _) => Be::new().text(stage, 32).bytes(&[small; 8]).0,
            (Shape::Name, _) => name.into(),
            (Shape::Plain(size), _) => vec![small; size],
            (Shape::Path | Shape::Unknown, _) => vec![small + 1; 4],
        };
        let points = if shape == Shape::Path { self.1.below(4) } else { 0 };
        Entry { bytes, points: (0..points).map(|_| self.point()).collect() }
    }

    fn edit(&mut self, tables: &mut [Table]) {
        let [from, to] = [0; 2].map(|_| self.1.below(tables.len()));
        let (shape, len) = (tables[from].shape, tables[from].entries.len());
        let entries = &mut tables[from].entries;
        if len == 0 {
            return entries.push(self.entry(shape));
        }
        let [at, other] = [0; 2].map(|_| self.1.below(len));
        match self.1.below(9) {
            0 => drop(entries.remove(at)),
            1 => entries.insert(self.1.below(len + 1), self.entry(shape)),
            2 => entries.insert(other, entries[at].clone()),
            3 => entries.swap(at, other),
            4 => entries[at] = self.entry(shape),
            5 | 6 if shape == Shape::Path => {
                let (point, points) = (self.point(), &mut entries[at].points);
                let place = self.1.below(points.len() + 1);
                match self.1.below(4) {
                    0 if place < points.len() => drop(points.remove(place)),
                    1 if place < points.len() => points[place] = point,
                    2 => points.reverse(),
                    _ => points.insert(place, point),
                }
            }
            5 | 6 if shape == Shape::Actor => {
                let entry = entries.remove(at);
                let mut others =
                    (to..tables.len()).chain(0..to).filter(|&it| tables[it].shape == shape);
                tables[others.next().unwrap()].entries.push(entry);
            }
            _ if shape == Shape::Name => entries.reverse(),
            _ => {
                let byte = self.1.below(entries[at].bytes.len());
                entries[at].bytes[byte] ^= self.pick(&[0x01, 0x10, 0x80, 0xFF]);
            }
        }
    }
}

fn chunks(game: Game, Table { magic, shape, entries, .. }: &Table) -> Vec<Chunk> {
    let bytes: Vec<_> = entries.iter().map(|entry| entry.bytes.clone()).collect();
    match shape {
        _ if entries.is_empty() => Vec::new(),
        Shape::Name => vec![names(
            magic,
            &bytes.iter().map(|it| str::from_utf8(it).unwrap()).collect::<Vec<_>>(),
        )],
        Shape::Unknown => vec![chunk(magic, 1, bytes.concat())],
        Shape::Path => {
            let (mut heads, mut points) = (Vec::new(), Vec::new());
            for Entry { bytes, points: own } in entries {
                let (count, first) = (own.len() as u16, points.len() as u16);
                heads.push(match game {
                    Game::SkywardSword => {
                        let head =
                            Be::new().bytes(&[0xFF, bytes[0]]).u16(first).u16(count).u32(u32::MAX);
                        poke(&head.u16(0).0, 10, &[bytes[1] & 1, bytes[2]])
                    }
                    _ => Be::new().u16(count).u16(0xFFFF).bytes(bytes).u32(16 * u32::from(first)).0,
                });
                points.extend(own.iter().cloned());
            }
            vec![
                table(magic, &heads),
                table(if game == Game::SkywardSword { "PNT " } else { "RPPN" }, &points),
            ]
        }
        _ => vec![table(magic, &bytes)],
    }
}

fn layout(game: Game, tables: &[Table]) -> Layout {
    let of_layer = |layer| {
        let tables = tables.iter().filter(|table| table.layer == layer);
        tables.flat_map(|table| chunks(game, table)).collect::<Vec<_>>()
    };
    let [root, first, second] = [None, Some(0), Some(3)].map(of_layer);
    let layers =
        [(0, &first[..]), (3, &second[..])].into_iter().filter(|layer| !layer.1.is_empty());
    read(
        game,
        &if game == Game::SkywardSword {
            bzs(&root, &layers.collect::<Vec<_>>())
        } else {
            file(&root)
        },
    )
}

/// A second opinion on the diff: each chunk's entries as text, sorted unless it is indexed.
fn contents(layout: &Layout) -> BTreeMap<String, Vec<String>> {
    let mut contents: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (chunk, _, entry) in layout.entries() {
        let lines = contents.entry(chunk.name()).or_default();
        let mut plain = entry.to_buf();
        for field in entry.fields().filter(|field| field.name().starts_with("pad")) {
            field.scalars().iter().for_each(|part| drop(plain.as_mut().set_field(part, &0.into())));
        }
        for field in entry.fields().filter(|field| field.shape() == dzx_core::schema::Shape::Text) {
            let text = entry.bytes()[field.bytes()].split(|&byte| byte == 0).next().unwrap();
            plain.as_mut().set_field(field, &dzx_core::Value::Bytes(text.into())).unwrap();
        }
        lines.push(text::write_entry(plain.as_entry(), None, 0, &text::Options::default()));
        if !chunk.schema().unwrap().about.indexed {
            lines.sort();
        }
    }
    contents
}

fn round_trip(game: Game, seed: u64) -> Result<(), TestCaseError> {
    let mut maker = Maker(game, Noise(seed));
    let mut tables: Vec<_> = (tables(game).into_iter())
        .map(|(magic, layer, shape)| {
            let entries = (0..maker.1.below(5)).map(|_| maker.entry(shape)).collect();
            Table { magic, layer, shape, entries }
        })
        .collect();
    let old = layout(game, &tables);
    (0..=maker.1.below(16)).for_each(|_| maker.edit(&mut tables));
    let new = layout(game, &tables);

    let diff = Diff::between(&old, &new);
    let text = diff
        .to_patch(&old, &new)
        .map_err(|error| TestCaseError::fail(format!("{error}\n{diff}")))?
        .to_string();
    let mut patched = old.clone();
    Patch::read("patch.ron", &text).unwrap().apply_to(&mut patched).unwrap();
    let patched = read(game, &binary::write(&patched).unwrap());
    prop_assert_eq!(Diff::between(&patched, &new).to_string(), "", "{}", text);
    prop_assert_eq!(contents(&patched), contents(&new), "{}", text);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn wind_waker(seed: u64) {
        round_trip(Game::WindWaker, seed)?;
    }

    #[test]
    fn twilight_princess(seed: u64) {
        round_trip(Game::TwilightPrincess, seed)?;
    }

    #[test]
    fn skyward_sword(seed: u64) {
        round_trip(Game::SkywardSword, seed)?;
    }
}
