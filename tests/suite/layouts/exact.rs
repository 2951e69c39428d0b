//! Every fixture goes to text and back exactly, and an edit changes only its own bytes.

use dzx_core::{Game, Schemas, text};

use super::{dump, edited, fixtures, listing, pack, read, refusal};
use crate::build::layout::*;

#[test]
fn every_fixture_packs_to_its_own_bytes() {
    for (name, bytes) in fixtures::all() {
        let text = dump(&bytes);
        let packed = pack(&text);
        assert_eq!(listing(&packed), listing(&bytes), "{name}");
        insta::assert_snapshot!(
            name,
            format!("{text}\n{}", listing(&packed)),
            "text, then repacked bytes"
        );
    }
}

#[test]
fn every_form_of_text_is_exact_and_valid_for_other_parsers() {
    for (name, bytes) in fixtures::all() {
        for (json, raw_params) in [(false, false), (false, true), (true, false), (true, true)] {
            let text = text::write(&read(&bytes), &text::Options { json, raw_params, full: false });
            assert_eq!(pack(&text), bytes, "{name}:\n{text}");
            if json {
                serde_json::from_str::<serde_json::Value>(&text).unwrap();
            } else {
                ron::from_str::<ron::Value>(&text).unwrap();
            }
        }
    }
}

#[test]
fn ordinary_fixtures_cover_every_chunk_with_no_hex_and_no_notes() {
    let layouts: Vec<_> = fixtures::ordinary().iter().map(|fixture| read(&fixture.1)).collect();
    for layout in &layouts {
        let mut oddities = layout.oddities();
        oddities.retain(|note| !note.ends_with(" order"));
        assert_eq!((layout.hex_chunks().count(), oddities), (0, vec![]));
    }
    for game in [Game::WindWaker, Game::TwilightPrincess, Game::SkywardSword] {
        let of_layouts = |it: &&dzx_core::schema::ChunkSchema| {
            it.about.only_in.iter().all(|kind| kind.is_layout())
        };
        for schema in Schemas::builtin().game(game).chunks().filter(of_layouts) {
            let mut used = layouts
                .iter()
                .flat_map(|layout| layout.chunks())
                .filter_map(|chunk| chunk.schema());
            assert!(used.any(|used| std::ptr::eq(used, schema)), "{game} {}", schema.base());
        }
    }
}

#[test]
fn moving_an_actor_changes_only_that_float() {
    for (name, bytes) in fixtures::oddities() {
        let at = headers(&bytes).iter().find(|header| &header.0 == b"ACTR").unwrap().2 + 12;
        let moved = pack(&edited(&dump(&bytes), "1234.5", "99.25"));
        assert_eq!(moved, poke(&bytes, at, &99.25_f32.to_be_bytes()), "{name}");
    }
}

fn with_enemy_doubled(text: &str) -> String {
    let line = text.lines().find(|line| line.contains("1234.5")).unwrap();
    edited(text, line, &format!("{line}\n{line}"))
}

#[test]
fn doubling_an_actor_leaves_all_else_intact() {
    for (name, bytes) in fixtures::oddities() {
        let text = dump(&bytes);
        let doubled = pack(&with_enemy_doubled(&text));
        assert_eq!(
            entries(&doubled, "ACTR", 0x20)[..2],
            [fixtures::enemy(), fixtures::enemy()],
            "{name}"
        );
        assert_eq!(doubled.len(), bytes.len() + 0x20, "{name}");
        // Taking it out of the new file's own text must give the old file.
        let again = dump(&doubled);
        let line = again.lines().find(|line| line.contains("1234.5")).unwrap();
        assert_eq!(pack(&edited(&again, line, "")), bytes, "{name}");
    }
}

#[test]
fn a_room_table_kept_as_hex_has_its_offsets_moved_with_it() {
    let bytes = fixtures::named("room-table-shared-record");
    let doubled = pack(&with_enemy_doubled(&dump(&bytes)));
    let (old, new) = (headers(&bytes)[2].2, headers(&doubled)[2].2);
    assert_eq!(new, old + 0x20);
    for slot in 0..3 {
        let record = word(&doubled, new + 4 * slot) as usize;
        assert_eq!(record, word(&bytes, old + 4 * slot) as usize + 0x20);
        assert_eq!(word(&doubled, record + 4), word(&bytes, record - 0x20 + 4) + 0x20);
    }
}

#[test]
fn a_hex_chunk_that_points_elsewhere_allows_only_edits_that_move_nothing() {
    let text = dump(&fixtures::named("room-table-points-at-another-chunk"));
    pack(&edited(&text, "1234.5", "1.0"));
    assert!(
        refusal(&with_enemy_doubled(&text))
            .contains("RTBL: it is kept as bytes and points at other parts")
    );
}

#[test]
fn chunks_stay_aligned_when_an_odd_sized_one_grows() {
    let text = dump(&file(&[
        room_table(&[&[0xC0; 4]]),
        chunk("LBNK", 4, [0xFF; 4]),
        table("ACTR", &[fixtures::enemy()]),
    ]));
    let grown = pack(&edited(
        &edited(&text, "rooms: [", "rooms: [(room_num: 9),"),
        "\n        ]),\n        (magic: \"ACTR\"",
        "(),\n]), (magic: \"ACTR\"",
    ));
    let expected = [
        room_table(&[&[0xC9, 0xC0, 0xC0, 0xC0, 0xC0]]),
        chunk("LBNK", 5, [0xFF; 5]),
        table("ACTR", &[fixtures::enemy()]),
    ];
    assert_eq!(listing(&grown), listing(&file(&expected)));
}

#[test]
fn a_stale_offset_lapses_when_the_chunk_gains_entries() {
    let text = edited(
        &dump(&fixtures::named("stale-offset")),
        "entries: []",
        "entries: [(name: \"takara\")]",
    );
    assert!(entries(&pack(&text), "TRES", 0x20)[0].starts_with(b"takara\0"));
}

#[test]
fn a_shared_body_follows_its_owner_and_cannot_lose_it() {
    let text = dump(&fixtures::named("shared-body"));
    let line = text.lines().find(|line| line.contains("TagEv")).unwrap();
    let grown = headers(&pack(&edited(&text, line, &format!("{line}\n{line}"))));
    assert_eq!((grown[2].1, grown[2].2), (2, grown[3].2));
    assert_eq!(grown[3].1, 2);
    assert!(refusal(&edited(&text, "label: \"body2\", ", "")).contains("no chunk has that label"));
}

#[test]
fn a_point_added_to_a_path_moves_the_later_paths() {
    let routed = |first: &[[f32; 3]]| file(&paths(&[first, &[[5.0; 3]]]));
    let text = edited(&dump(&routed(&[[1.0; 3]])), "points: [", "points: [(pos: (2, 2, 2)),");
    assert_eq!(pack(&text), routed(&[[2.0; 3], [1.0; 3]]));
    assert_eq!(pack(&edited(&text, "(magic: \"RPPN\"),", "")), routed(&[[2.0; 3], [1.0; 3]]));
}

#[test]
fn a_layer_can_be_added_to_and_taken_from_a_nested_file() {
    let (base, other) = ([names("OBJN", &["Tubo"])], [names("OBJN", &["A", "Kusa"])]);
    let line = "(magic: \"OBJN\", layer: 2, entries: [(name: \"A\"), (name: \"Kusa\")]),";
    let text = edited(
        &dump(&bzs(&[], &[(5, &base)])),
        "(magic: \"LAY \"),",
        &format!("(magic: \"LAY \"), {line}"),
    );
    assert_eq!(pack(&text), bzs(&[], &[(2, &other), (5, &base)]));
    assert!(refusal(&edited(&text, "layer: 2", "layer: 29")).contains("has a slot for this layer"));
}

#[test]
fn a_curved_path_cannot_hold_straight_points() {
    let text =
        edited(&dump(&fixtures::named("skyward-sword-paths")), "curved: false", "curved: true");
    assert!(
        refusal(&text).contains("entry 0 has `points`, which it can only have while curved is")
    );
}
