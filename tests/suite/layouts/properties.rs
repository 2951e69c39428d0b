//! The laws, on arbitrary files.

use dzx_core::{Game, Layout, Schemas, Value, binary, schema::Shape, text};
use proptest::{collection::vec, prelude::*, sample::Index};

use super::{dump, fixtures, pack, read};
use crate::{build::layout::*, repo::seeded};

const MAGICS: [&str; 16] = [
    "ACTR", "SCO1", "SCLS", "RPAT", "RPPN", "RTBL", "LBNK", "Pale", "FILI", "TRES", "REVT", "MPAT",
    "XYZW", "OBJN", "RMPL", "LAY ",
];

/// Bytes that are often small or padding, so that counts and offsets often make sense.
fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(prop_oneof![4 => Just(0), 2 => Just(0xFF), 2 => 0..40_u8, 1 => any::<u8>()], 0..most)
}

/// A table whose offsets fall anywhere in the file, some of them together.
fn arbitrary_table() -> impl Strategy<Value = Vec<u8>> {
    let header = (
        0..MAGICS.len(),
        prop_oneof![8 => 0..4_u32, 1 => any::<u32>()],
        any::<Index>(),
        prop_oneof![Just(1), Just(4), Just(32)],
    );
    (vec(header, 0..7), bytes(300), any::<bool>()).prop_map(|(headers, bodies, nested)| {
        let count = headers.len() as u32;
        let mut file = if nested {
            Be::new().bytes(b"V001").u32(count << 16 | 0xFFFF).u32(12)
        } else {
            Be::new().u32(count)
        };
        let len = file.0.len() + 12 * headers.len() + bodies.len();
        for (magic, count, offset, step) in headers {
            let (origin, count) =
                if nested { (file.0.len(), count << 16 | 0xFFFF) } else { (0, count) };
            let offset = (offset.index(len + 1) / step * step).saturating_sub(origin);
            file = file.bytes(MAGICS[magic].as_bytes()).u32(count).u32(offset as u32);
        }
        file.bytes(&bodies).0
    })
}

/// A fixture with a few bytes changed, and perhaps cut short.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let fixtures: Vec<_> = fixtures::all().into_iter().map(|fixture| fixture.1).collect();
    let changes = vec((any::<Index>(), prop_oneof![Just(0), 0..64_u8, any::<u8>()]), 1..6);
    (prop::sample::select(fixtures), changes, prop::option::weighted(0.2, any::<Index>())).prop_map(
        |(mut file, changes, cut)| {
            changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut file) = byte);
            file.truncate(cut.map_or(file.len(), |cut| cut.index(file.len())));
            file
        },
    )
}

#[track_caller]
fn assert_exact(layout: &Layout, bytes: &[u8], json: bool) {
    let text = text::write(layout, &text::Options { json, raw_params: false, full: false });
    assert!(pack(&text) == bytes, "{}\n{text}", hex::encode(bytes));
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_table_that_lies_in_its_file_is_exact(bytes in arbitrary_table(), json: bool) {
        assert_exact(&read(&bytes), &bytes, json);
    }

    #[test]
    fn a_damaged_file_is_exact_or_refused(bytes in damaged(), json: bool) {
        if let Ok(layout) = binary::read(&bytes, &Default::default()) {
            assert_exact(&layout, &bytes, json);
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damaged_text_is_refused_or_packs_to_something_exact(
        text in prop::sample::select(fixtures::all()).prop_map(|fixture| dump(&fixture.1)),
        changes in vec((any::<Index>(), 0..4_usize, r#"[()\[\]{},:"/*\\0-9a-z é\n-]{0,2}"#), 1..4),
    ) {
        let mut text = text;
        for (at, len, new) in changes {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + len), &new);
        }
        match text::pack("room.ron", &text, Schemas::builtin()) {
            Ok(packed) => assert_exact(&read(&packed.bytes), &packed.bytes, false),
            Err(mistakes) => prop_assert!(mistakes.to_string().contains("room.ron")),
        }
    }

    /// A dump's own spacing takes a short cut, which a tab after each bracket closes.
    #[test]
    fn spacing_changes_neither_the_bytes_nor_the_mistakes(
        text in prop::sample::select(fixtures::ordinary()).prop_map(|fixture| dump(&fixture.1)),
        changes in vec((any::<Index>(), any::<Index>(), 0..3), 1..3),
    ) {
        let mut items: Vec<_> = text.split(", ").map(str::to_owned).collect();
        for (to, from, change) in changes {
            let (from, to) = (from.get(&items).clone(), to.get_mut(&mut items));
            let plain = |item: &str| !item.contains(['(', ')', '[', ']', '\n']);
            match (change, to.rsplit_once(' '), from.rsplit_once(' ')) {
                _ if !plain(to) || !plain(&from) => {}
                (0, Some((key, _)), Some((_, value))) => *to = format!("{key} {value}"),
                (1, ..) => *to = from,
                _ => *to = format!("{from}, {to}"),
            }
        }
        let outcome = |text: &str| text::pack("", text, Schemas::builtin()).map(|packed| packed.bytes).map_err(|mistakes| {
            mistakes.iter().map(|mistake| mistake.message.clone()).collect::<Vec<_>>()
        });
        let text = items.join(", ");
        prop_assert_eq!(outcome(&text), outcome(&text.replace("  (", "  (\t")), "{}", text);
    }

    #[test]
    fn an_edit_reads_back_and_changes_no_other_bit(fixture in prop::sample::select(fixtures::ordinary()), entry: Index, field: Index, number: u32) {
        let (original, mut layout) = (&fixture.1, read(&fixture.1));
        let places: Vec<_> = layout.chunks().iter().enumerate().flat_map(|(place, chunk)| (0..chunk.entries().count()).map(move |index| (place, index))).collect();
        let &(place, index) = entry.get(&places);
        let mut entry = layout.chunks_mut()[place].table_mut().unwrap().entry_mut(index).unwrap();
        let fields = entry.as_entry().fields().chain(entry.as_entry().params()).flat_map(|field| field.scalars());
        let fields: Vec<_> = fields.filter(|field| matches!(field.shape(), Shape::Number | Shape::Angle | Shape::Float)).collect();
        prop_assume!(!fields.is_empty());
        let field = *field.get(&fields);
        let bits = field.mask().map_or(8 * field.bytes().len() as u32, u32::count_ones);
        let value = if field.shape() == Shape::Float { Value::Float(f32::from_bits(number)) } else { field.value_of((number >> (32 - bits)).into()) };
        let old = entry.as_entry().value(field).into_owned();
        prop_assume!(entry.set_field(field, &value).is_ok());

        let written = pack(&text::write(&layout, &Default::default()));
        prop_assert_eq!(written.len(), original.len());
        prop_assert!(written.iter().zip(original).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() <= bits);
        let mut reread = read(&written);
        let mut entry = reread.chunks_mut()[place].table_mut().unwrap().entry_mut(index).unwrap();
        prop_assert_eq!(entry.as_entry().value(field), value);
        entry.set_field(field, &old).unwrap();
        prop_assert_eq!(&binary::write(&reread).unwrap(), original);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn whole_numbers_are_read_and_written_as_the_standard_library_does(number: u32, shift in 0..32_u32) {
        let number: u32 = number >> shift;
        let record = Schemas::builtin().game(Game::WindWaker).records().find(|record| record.places_actors()).unwrap();
        prop_assert_eq!(record.field("params").unwrap().spell(&number.into()), format!("0x{number:08X}"));
        for (number, spelt) in [(number.into(), format!("0x{number:X}")), (number.into(), number.to_string()), (-1 - i64::from(number), format!("{}", -1 - i64::from(number)))] {
            prop_assert_eq!(Value::Int(number).to_string(), number.to_string());
            let text = format!("[{spelt}, {:24}]", "");
            prop_assert_eq!(text::read_value(&text).unwrap(), Value::from([number]));
        }
    }

    #[test]
    fn floats_are_read_and_written_as_the_standard_library_does(number in -2e7..2e7_f32, scale in 0..12, places in 1..12_usize) {
        let number = number / 10_f32.powi(scale);
        let halfway = (f64::from(number) + f64::from(number.next_up())) / 2.0;
        let spelt = [Value::Float(number).to_string(), format!("{number:.places$}"), format!("{halfway:.places$}")];
        prop_assert_eq!(spelt[0].len(), format!("{number:?}").len());
        let text = super::room(&format!("(magic: \"RARO\", entries: [(pos: ({}), rot: (0x0000, 0x0000, 0x0000))])", spelt.join(", ")));
        let expected = Be::new().f32s(&[number, spelt[1].parse().unwrap(), spelt[2].parse().unwrap()]);
        prop_assert_eq!(&pack(&text)[16..28], expected.0);
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn every_actor_is_exact_with_any_parameters(words in vec(prop_oneof![any::<u32>(), any::<u32>().prop_map(|word| word & 0x0303_0303)], 64)) {
        for game in [Game::WindWaker, Game::TwilightPrincess, Game::SkywardSword] {
            let names = Schemas::builtin().game(game).classes().flat_map(|class| class.actors.first());
            let entries: Vec<_> = names.zip(words.windows(3).cycle()).map(|(known, words)| match game {
                Game::SkywardSword => poke(&object(&known.name, [words[0], words[1]], [0.0; 3], 0), 0x16, &words[2].to_be_bytes()),
                _ => actor(&known.name, words[0], [0.0; 3], [words[1] as u16, 0, words[2] as u16]),
            }).collect();
            let bytes = if game == Game::SkywardSword { bzs(&[], &[(0, &[table("OBJ ", &entries)])]) } else { file(&[table("ACTR", &entries)]) };
            let layout = read(&bytes);
            prop_assert_eq!(layout.game(), game);
            assert_exact(&layout, &bytes, false);
        }
    }
}
