//! The query language, through the library.

use dzx_core::{
    Game, Layout, Project, Schemas, binary,
    diagnostic::Diagnostics,
    project::Document,
    query::{Place, Query},
};
use proptest::prelude::*;

use super::{HERE, game};
use crate::{
    build::layout::{actor, bzs, file, object, table},
    repo,
};

fn documents() -> Vec<std::sync::Arc<Document>> {
    Project::open(game().path("game")).unwrap().load().documents
}

fn found(layout: &Layout, place: Place, query: &str) -> Vec<String> {
    let parsed = Query::parse(query).unwrap_or_else(|error| panic!("{query}: {error:?}"));
    parsed.check(&[layout.schema()]).unwrap_or_else(|error| panic!("{query}: {error:?}"));
    let sites = parsed.find(layout, place).into_iter();
    sites.map(|site| format!("{}{}", site.chunk.magic(), site.label())).collect()
}

#[track_caller]
fn assert_finds(layout: &Layout, place: Place, cases: &[(&str, &str)]) {
    for (query, expected) in cases {
        assert_eq!(found(layout, place, query).join(" "), *expected, "{query}");
    }
}

#[track_caller]
fn assert_in_room(room: u8, cases: &[(&str, &str)]) {
    let documents = documents();
    let Document { layout, location, .. } =
        &**documents.iter().find(|it| it.location.room() == Some(room)).unwrap();
    assert_finds(layout, Place::of(layout, location), cases);
}

#[test]
fn fields_compare_decoded_or_raw() {
    assert_in_room(
        44,
        &[
            ("name = kusax7", "ACTR1"),
            ("name ~ \"kusa*\"", "ACTR0 ACTR1"),
            ("name ~ 'kusax?' and name != kusax1", "ACTR1"),
            ("name ~ KUSA*", ""),
            ("name in (Bk, \"item\",)", "ACTR3 ACT20"),
            ("item_id = PieceOfHeart", "ACTR3"),
            ("item_id == 7", "ACTR3"),
            ("item_id ~ '*rupee'", "TRES0 TRES1"),
            ("item_id not in (RedRupee)", "ACTR3"),
            ("pos.y = 50.5", "ACT20"),
            ("pos = (200, 0, 0.0)", "ACTR1"),
            ("pos.x >= 200 and pos.x <= 1e3 and chunk = ACTR", "ACTR1 ACTR3"),
            ("rot.y = Deg(90)", "ACTR2 ACTR4"),
            ("rot = (0, Deg(90), 0xFF)", "ACTR2 ACTR4"),
            ("params = 0xFC1", "ACTR1"),
            ("params & 0xFF00 = 0x2A00", "ACTR2"),
            ("is_green = false", "ACT20"),
            ("dest_stage = M_NewD2", "SCLS0"),
            ("spawn_id < 2", "SCLS0 PLYR0"),
            ("  NAME\t=\r\nBk AND Not Pos.X > 0 ", "ACT20"),
        ],
    );
}

#[test]
fn a_field_that_an_entry_lacks_is_false_and_none_has_no_order() {
    assert_in_room(
        44,
        &[
            ("opened_flag != 5", "TRES0 TRES1"),
            ("chunk = ACTR and not item_id = 7", "ACTR0 ACTR1 ACTR2 ACTR4"),
            ("appear_condition_switch = None", "TRES1"),
            ("appear_condition_switch = 0xFF", "TRES1"),
            ("appear_condition_switch > 0", "TRES0"),
            ("opened_flag < 1000", "TRES0 TRES1"),
        ],
    );
}

#[test]
fn and_binds_tighter_than_or() {
    assert_in_room(
        44,
        &[
            ("name = Bk or name = item and pos.x = 0", "ACT20"),
            ("(name = Bk or name = item) and pos.x > 0", "ACTR3"),
            ("not not name = Bk", "ACT20"),
        ],
    );
}

#[test]
fn places_keep_no_layer_a_layer_and_any_layer_apart() {
    assert_in_room(
        44,
        &[
            ("layer = 2", "ACT20"),
            ("layer = 0", ""),
            ("layer != None", "ACT20"),
            ("layer = None and name in (Bk, item)", "ACTR3"),
            ("chunk = ACTR and index = 0", "ACTR0"),
            ("chunk = ACTR and layer = 2", "ACT20"),
            ("chunk ~ ACT? and index = 0", "ACTR0 ACT20"),
            ("stage = SEA and room = 44 and name = Bk", "ACT20"),
            ("stage = 'The Great Sea' and name = Bk", "ACT20"),
            ("room = None or file_kind = Stage or test_stage = true", ""),
            ("class = d_a_grass or category = enemy", "ACTR0 ACTR1 ACT20"),
            // The place wins over the spawn's parameter, and a chest's room is a role.
            ("room = 3", ""),
            ("params.room = 44", "PLYR0"),
            ("refers.room = 3", "TRES0 TRES1"),
        ],
    );
}

#[test]
fn a_role_finds_a_switch_in_whatever_bits_runs_or_code_hold_it() {
    assert_in_room(
        44,
        &[
            ("switch = 0x2A", "ACTR2 TRES0"),
            ("switch >= 0xC0", "ACTR4"),
            ("switch != None", "ACTR2 ACTR4 TRES0"),
            ("switch = None and name = Bk", "ACT20"),
            ("item = PieceOfHeart", "ACTR3"),
        ],
    );
    assert_in_room(
        29,
        &[("switch = 0x28", "ACTR0"), ("switch = 0x2A", "ACTR0"), ("switch = 0x2B", "")],
    );
    assert_in_room(3, &[("switch = 0xE1", "ACTR0")]);
    // Blue Chu jelly keeps a switch where other items keep their flag.
    assert_in_room(9, &[("switch = 5", "ACTR0"), ("item_flag = 5", "ACTR1")]);
}

#[test]
fn the_items_of_a_list_are_tried_when_their_owner_does_not_match() {
    assert_in_room(
        44,
        &[
            ("chunk = RPAT", "RPAT0"),
            ("chunk = RPPN", "RPAT0.points.0 RPAT0.points.1"),
            ("list = points and list_index = 1", "RPAT0.points.1"),
            ("near(950, 0, 0, 50)", "RPAT0.points.1 ACTR3"),
            ("near(950, 0, 1, 50)", ""),
        ],
    );
}

#[test]
fn a_name_ends_at_its_nul_as_it_does_for_the_game() {
    let names: [&[u8]; 3] = [b"Bk\0junk", b"Bk", b"\x83\x65\x83\x58\x83\x67"];
    let bytes = file(&[table("ACTR", &names.map(|name| actor(name, 0, HERE, [0; 3])))]);
    let layout = binary::read(&bytes, &binary::Options::default()).unwrap();
    assert_finds(
        &layout,
        Place::default(),
        &[
            ("name = Bk", "ACTR0 ACTR1"),
            (r#"name = b"Bk\0junk""#, "ACTR0"),
            ("name = テスト", "ACTR2"),
            ("name ~ テ*", "ACTR2"),
            ("stage != sea", ""),
        ],
    );
}

#[test]
fn skyward_sword_has_two_words_and_layers_without_magics() {
    let pot = |word| table("OBJ ", &[object("Tubo", [word, 7], HERE, 1)]);
    let bytes = bzs(&[], &[(0, &[pot(1)]), (2, &[pot(2)])]);
    let layout = binary::read(&bytes, &binary::Options::default()).unwrap();
    assert_finds(
        &layout,
        Place::default(),
        &[
            ("params.word2 = 7", "OBJ0 OBJ0"),
            ("chunk = OBJ and layer = 2 and params = (2, 7)", "OBJ0"),
        ],
    );
    let site = Place::default().sites(&layout).last().unwrap();
    assert_eq!(site.address(), r#"chunk = "OBJ" and layer = 2 and index = 0"#);
}

#[test]
fn every_address_picks_just_its_own_entry() {
    let documents = documents();
    let everywhere = |query: &str| {
        let each = documents
            .iter()
            .map(|it| found(&it.layout, Place::of(&it.layout, &it.location), query));
        each.flatten().collect::<Vec<_>>()
    };
    for Document { layout, location, .. } in documents.iter().map(|it| &**it) {
        for owner in Place::of(layout, location).sites(layout) {
            for site in owner.items().chain([owner.clone()]) {
                assert_eq!(
                    everywhere(&site.address()),
                    [format!("{}{}", site.chunk.magic(), site.label())]
                );
            }
        }
    }
}

fn mistakes(text: &str) -> Result<(), Diagnostics> {
    let checked = Query::parse(text)
        .and_then(|query| query.check(&[Schemas::builtin().game(Game::WindWaker)]));
    checked.map_err(|list| Diagnostics::new("query", text, list))
}

/// Each mistake on two lines: the query with its span marked, and what is said.
fn marked(queries: &[&str]) -> String {
    let each = queries.iter().flat_map(|&text| {
        let report = mistakes(text).expect_err(text);
        let lines = report.iter().map(|mistake| {
            let dzx_core::diagnostic::Diagnostic { span, message, help, .. } = mistake;
            let (before, inside, after) =
                (&text[..span.start], &text[span.clone()], &text[span.end..]);
            let help = help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            format!("{before}«{inside}»{after}\n    {message}{help}\n")
        });
        lines.collect::<Vec<_>>()
    });
    each.collect()
}

#[test]
fn mistakes_of_syntax() {
    insta::assert_snapshot!(marked(&[
        "",
        "Bk",
        "name =",
        "name = Bk room = 1",
        "name = Bk && room = 1",
        "name = Bk || room = 1",
        "!name = Bk",
        "(name = Bk",
        "name = \"Bk",
        "name = “Bk”",
        r#"name = "\q""#,
        "room in [1, 2]",
        "room in ()",
        "room not 1",
        "near(1, 2, 3)",
        "near(1, 2, 3, -4)",
        "params & 0 = 0",
        "pos = (1, 2x, 3)",
    ]));
}

#[test]
fn mistakes_of_meaning() {
    insta::assert_snapshot!(marked(&[
        "itme_id = 1 or pos.w = 0",
        "params.wepon = 1",
        "refers.swich = 1",
        "zzzzzz = 1",
        "item in (Heart, PeiceOfHeart)",
        "switch = 0x100",
        "opened_flag = 32",
        "opened_flag = None",
        "switch < None",
        "pos.x = far",
        "pos = 1",
        "pos > 1",
        "dest_stage = longerthan8",
        "name < Bk",
        "opened_flag ~ '1*'",
        "pos & 1 = 1",
        "params & 0xFF00 = 0x2A",
        "params & 0xFF = Heart",
        "room & 1 = 1",
        "room = Outset",
        "room ~ 4*",
        "layer = 12",
        "index = None",
        "stage > sea",
        "chunk = tres",
        "class = Bk",
        "class = d_a_tbx",
        "category = Enemies",
        "file_kind = Island",
        "list = point",
        "test_stage = 1",
    ]));
}

#[test]
fn nesting_stops_at_32_and_length_does_not_count() {
    let nested = |depth| format!("{}room = 1{}", "(".repeat(depth), ")".repeat(depth));
    mistakes(&nested(32)).unwrap();
    for deep in [nested(33), nested(100_000), "not ".repeat(33) + "room = 1"] {
        assert!(mistakes(&deep).unwrap_err().to_string().contains("more than 32 deep"));
    }
    mistakes(&["room = 1"; 20_000].join(" or ")).unwrap();
}

proptest! {
    #![proptest_config(repo::seeded(400))]

    #[test]
    fn any_text_gives_a_query_or_a_mistake_within_it(
        words in prop::collection::vec(prop::sample::select(&[
            "room", "pos", "params", "params.", "é", "not", "in", "and", "near", "(", ")", ",", "=", "<", "~",
            "&", "\"", "'", "\\", "b\"", "1", "-0x", "None", "Deg", " ", "\n",
        ][..]), 0..8),
    ) {
        let text = words.concat();
        for mistake in Query::parse(&text).err().unwrap_or_default() {
            prop_assert!(text.get(mistake.span).is_some());
        }
    }
}
