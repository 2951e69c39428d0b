//! Display lists, and the segments that one actor leaves to another.

use dzx_core::ocarina::{Content, display_lists};
use proptest::prelude::*;

use super::{findings, folder};
use crate::{
    build::ocarina::{gfx::*, *},
    repo,
    support::Scratch,
};

const ZELDA_OBJECT: u16 = 0x0060;
const ZELDA_ANIMATIONS: u16 = 0x014F;
const KOKIRI_ANIMATIONS: u16 = 0x00C5;
const SHIELD_LIST: usize = 0x224F8;

#[test]
fn an_object_lists_its_display_lists_and_their_segments() {
    let material = [texture(0x0800_0000), call(0x0C00_0000), END];
    let model = [matrix(0x0D00_0040), call(0x0600_0010), vertices(0x0600_0000), TRIANGLE, END];
    let far = [[0xE100_0000, 0x0600_0010], [0x0400_0000, 0x1234], jump(0x0900_0000)];
    let scratch = Scratch::with(&[(
        "a.zobj",
        &object(0x100, &[(0x10, &material), (0x40, &model), (0x80, &far)]),
    )]);
    insta::assert_snapshot!(scratch.dzx("objects a.zobj").ok());
    assert_eq!(
        scratch.dzx("objects a.zobj --json").json()[0]["reads"],
        serde_json::json!([[8, "texture"], [12, "list"]])
    );
}

#[test]
fn an_object_lists_its_textures_skeletons_animations_and_collision() {
    // A 16x8 ci4 texture with its palette, loaded as gsDPLoadTextureBlock_4b and gsDPLoadTLUT do.
    let material = [
        [0xFD50_0000, 0x0600_0000],
        [0xF550_0000, 0x0700_0000],
        [0xF300_0000, 0x0701_F800],
        [0xF540_0200, 0],
        [0xF200_0000, 0x0003_C01C],
        [0xFD10_0000, 0x0600_0040],
        [0xF000_0000, 0x0703_C000],
        END,
    ];
    let limbs = [[0, 0x01FF], [0x0600_0060, 0], [0xFFFF, 0], [0x0600_0100, 0x0600_010C]];
    let skeleton = [[0x0600_0118, 2 << 24]];
    let animation = [[20 << 16, 0x0600_0130], [0x0600_0140, 3 << 16]];
    // Its last words would pass for an animation.
    let collision =
        [[0, 0], [0, 4 << 16], [0x0600_0180, 2 << 16], [0x0600_01A0, 0x0600_01C0], [0, 0], [0, 0]];
    let parts: [(_, &[_]); 5] = [
        (0x60, &material),
        (0x100, &limbs),
        (0x120, &skeleton),
        (0x160, &animation),
        (0x1D0, &collision),
    ];
    let scratch = Scratch::with(&[("a.zobj", &object(0x200, &parts))]);
    let mut found = scratch.dzx("objects a.zobj --json").json();
    found.iter_mut().for_each(|part| _ = part.as_object_mut().unwrap().remove("file"));
    assert_eq!(found.remove(2)["type"], "display_list");
    let expected = serde_json::json!([
        {"type": "texture", "offset": 0, "format": "ci4", "width": 16, "height": 8},
        {"type": "palette", "offset": 0x40, "colors": 16},
        {"type": "skeleton", "offset": 0x120, "limbs": 2},
        {"type": "animation", "offset": 0x160, "frames": 20},
        {"type": "collision", "offset": 0x1D0, "vertices": 4, "polygons": 2},
    ]);
    assert_eq!(serde_json::json!(found), expected);
}

#[test]
fn explain_shows_an_actors_segments_and_an_objects_size() {
    let explain = |name| {
        let said = Scratch::with(&[]).dzx(&format!("explain {name} --json")).json();
        said[0]["notes"].to_string()
    };
    assert!(explain("En_Box").contains("Its object is object_box, of 0x6000 bytes."));
    assert!(explain("En_Box").contains("translucent pass it sets segment 08 (a display list)"));
    assert!(explain("Item_Shield").contains("reads, and does not set, segment 0C"));
    assert!(explain("object_link_boy").contains("It takes 0x37800 bytes"));
}

#[test]
fn a_call_is_believed_over_data_that_looks_like_a_command() {
    let bytes =
        object(0x40, &[(0, &[texture(0x0900_0000), TRIANGLE, END]), (0x20, &[jump(0x0600_0008)])]);
    let lists = display_lists(&bytes);
    assert_eq!((lists[0].offset, lists[0].is_root, &lists[0].reads[..]), (8, false, &[][..]));
}

#[test]
fn loops_end_and_a_list_may_set_a_segment_for_itself() {
    let first =
        [[0xDB06_0020, 0x0600_0000], texture(0x0800_0000), texture(0x0900_0000), jump(0x0600_0028)];
    let bytes = object(0x40, &[(0, &first), (0x28, &[call(0x06FF_FFF8), jump(0x0600_0000)])]);
    for list in display_lists(&bytes) {
        assert_eq!(list.reads, [(6, Content::List), (9, Content::Texture)]);
    }
    assert_eq!(display_lists(&bytes).len(), 2);
}

proptest! {
    #![proptest_config(repo::seeded(200))]

    #[test]
    fn lists_lie_within_any_bytes_and_do_not_overlap(picks in prop::collection::vec((0..7_usize, any::<u32>()), 0..60)) {
        let command = |&(kind, word): &(usize, u32)| {
            let own = 0x0600_0000 | (word % 0x200);
            [END, call(own & !7), jump(own), [0, 0], [word, word], [0xDB06_0000 | (word % 0x100), 0], texture(word >> 4)][kind]
        };
        let bytes = words(picks.iter().map(command).collect::<Vec<_>>().as_flattened());
        prop_assert!(dzx_core::ocarina::object_parts(&bytes).iter().all(|it| it.offset() < bytes.len()));
        let mut end = 0;
        for list in display_lists(&bytes) {
            prop_assert!(list.offset >= end);
            end = list.offset + 8 * list.commands;
            prop_assert!([0xDE, 0xDF].contains(&bytes[end - 8]));
        }
    }
}

#[test]
fn the_burnt_shield_is_reported_beside_zelda_and_the_tentacles() {
    let cases = [
        ("child", None, None),
        ("child", Some((ZELDA, ZELDA_OBJECT)), Some("En_Zl3")),
        ("adult", Some((ZELDA, ZELDA_OBJECT)), None),
        ("child", Some((0x00DE, 0x00D5)), Some("En_Ba")),
        ("child", Some((0x00DF, 0x00D5)), Some("En_Bx")),
        // Matrices on the other list, vertices after the shield, and another display list.
        ("child", Some((0x00DD, 0x00D4)), None),
        ("child", Some((0x016F, 0x00E1)), None),
        ("child", Some((0x0163, 0x00FC)), None),
    ];
    for (age, placed, culprit) in cases {
        let (actor, object) = placed.unzip();
        let objects = [object.as_slice(), &[ZELDA_ANIMATIONS, KOKIRI_ANIMATIONS]].concat();
        let scratch = folder(&[dungeon(1)], &[room_of(&objects, actor.as_slice())]);
        let expected = culprit.map(|culprit| {
            format!(
                "segment-crash: as child, Item_Shield reads segment 0C as a display list (at 0x224F8 of \
                 object_link_child), and {culprit} could leave matrices there"
            )
        });
        assert_eq!(findings(&scratch, &format!(". --age {age}")), expected.as_slice());
        let reads =
            &scratch.dzx(&format!("objects . --segments --json --age {age}")).json()[0]["segments"];
        let verdict = if culprit.is_some() { "crash" } else { "inherited" };
        assert_eq!(reads[0]["verdict"].as_str(), (age == "child").then_some(verdict));
    }
}

#[test]
fn the_shields_own_list_is_believed_where_it_can_be_seen() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[ZELDA_OBJECT, ZELDA_ANIMATIONS], &[ZELDA])]);
    // Link's other lists read 0C too, and are not the shield's.
    let others = (0, &[call(0x0C00_0000), END][..]);
    let cases: [(&[_], _); 3] = [(&[call(0x0C00_0000), END], 1), (&[TRIANGLE, END], 0), (&[], 1)];
    for (list, expected) in cases {
        scratch.write("object_link_child.zobj", object(0x23000, &[others, (SHIELD_LIST, list)]));
        assert_eq!(findings(&scratch, ".").len(), expected);
    }
}

/// Actor 0x0300 of `category` draws all of object 0x0300, which holds `list`.
fn custom(category: &str, more: &str, list: &[[u32; 2]], rooms: &[Vec<u8>]) -> Vec<String> {
    let scratch = folder(&[dungeon(rooms.len() as u8)], rooms);
    scratch.write("0x0300-Gear/object.zobj", object(0x40, &[(8, list)]));
    let row = format!("[(id: 0x0300, category: {category}, object: 0x0300, {more})]");
    scratch.write("own/ocarina-of-time/tables/actors.ron", row);
    scratch.write("own/ocarina-of-time/tables/draws.ron", "[(actor: 0x0300, object: 0x0300)]");
    findings(&scratch, ". --schemas own --age adult")
}

#[test]
fn a_modders_table_describes_a_custom_actor() {
    let with_zelda = [room_of(&[0x0300, ZELDA_OBJECT, ZELDA_ANIMATIONS], &[0x0300, ZELDA])];
    let jumps = [call(0x0C00_0000), END];
    let found = custom("Prop", "", &jumps, &with_zelda);
    assert!(
        found[0]
            .contains("0x0300 reads segment 0C as a display list (at 0x8 of 0x0300), and En_Zl3"),
        "{found:?}"
    );
    assert_eq!(custom("Prop", "sets: [(Opaque, 0x0C, List)]", &jumps, &with_zelda), [""; 0]);
    assert_eq!(custom("Explosive", "", &jumps, &with_zelda), [""; 0]);

    // Before Link, only the scene has set anything: 08 and 0B to lists, and 0D to matrices.
    let alone = [room_of(&[0x0300], &[0x0300])];
    assert!(custom("Switch", "", &jumps, &alone)[0].ends_with("and it could be unset"));
    assert_eq!(custom("Switch", "", &[call(0x0B00_0000), END], &alone), [""; 0]);
    let found = custom("Switch", "", &[texture(0x0800_0000), END], &alone);
    assert!(
        found[0].starts_with("segment-mismatch") && found[0].contains("draw config"),
        "{found:?}"
    );
    // The translucent list starts with what the whole opaque list left.
    let found = custom("Switch", "reads: [(Translucent, 0x0C, List)]", &[END], &with_zelda);
    assert!(found.len() == 1 && found[0].contains("En_Zl3"), "{found:?}");
}

#[test]
fn spawned_actors_and_those_of_the_room_behind_count() {
    let jumps = [call(0x0C00_0000), END];
    let spawns_zelda = |loaded: &[u16]| {
        custom("Prop", "spawns: [0x0179]", &jumps, &[room_of(loaded, &[0x0300])]).len()
    };
    assert_eq!(
        (spawns_zelda(&[0x0300, ZELDA_OBJECT, ZELDA_ANIMATIONS]), spawns_zelda(&[0x0300])),
        (1, 0)
    );

    let behind = room_of(&[ZELDA_OBJECT, ZELDA_ANIMATIONS], &[ZELDA]);
    let found = custom(
        "Prop",
        "",
        &jumps,
        &[behind.clone(), room_of(&[ZELDA_OBJECT, ZELDA_ANIMATIONS, 0x0300], &[0x0300])],
    );
    assert!(found.len() == 1 && found[0].contains("on the way from room 0 to 1"), "{found:?}");
    assert_eq!(
        custom(
            "Prop",
            "",
            &jumps,
            &[behind, room_of(&[0x0300, ZELDA_OBJECT, ZELDA_ANIMATIONS], &[0x0300])]
        ),
        [""; 0]
    );
}

#[test]
fn a_skeleton_leads_to_its_lists_and_a_replaced_object_is_a_guess() {
    let scratch = folder(
        &[dungeon(1)],
        &[room_of(&[0x0300, ZELDA_OBJECT, ZELDA_ANIMATIONS], &[0x0300, ZELDA])],
    );
    scratch.write(
        "own/ocarina-of-time/tables/actors.ron",
        "[(id: 0x0300, category: Prop, object: 0x0300)]",
    );
    scratch.write(
        "own/ocarina-of-time/tables/draws.ron",
        "[(actor: 0x0300, object: 0x0300, skeletons: [0x40])]",
    );
    let check = |skeleton: [u32; 2], limb_list: u32| {
        let bones = [skeleton, [0x0600_0050, 0], [0, 0xFFFF], [limb_list, 0]];
        let lists = [(0, &[call(0x0C00_0000), END][..]), (0x20, &[TRIANGLE, END]), (0x40, &bones)];
        scratch.write("0x0300-Gear/object.zobj", object(0x80, &lists));
        findings(&scratch, ". --schemas own --age adult")
    };
    let skeleton = [0x0600_0048, 1 << 24];
    assert!(check(skeleton, 0x0600_0000)[0].ends_with("could leave matrices there"));
    assert_eq!(check(skeleton, 0x0600_0020), [""; 0]);
    assert!(check([0, 0], 0x0600_0020)[0].ends_with("(a guess: the object was replaced)"));
}

#[test]
fn one_query_finds_who_sets_or_reads_a_segment() {
    let (shield, flag) = (0x00EE, 0x0026);
    let scratch = Scratch::with(&[("room_0.zroom", &room_of(&[], &[ZELDA, shield, flag, CHEST]))]);
    let names = |query: &str| {
        let found = scratch.dzx(&format!("find '{query}' . --json")).ok().json();
        Vec::from_iter(found.iter().map(|it| it["fields"]["name"].clone()))
    };
    assert_eq!(names("segment = 0C"), ["En_Zl3", "Item_Shield"]);
    assert_eq!(names("sets_segment = 0x0C"), ["En_Zl3"]);
    assert_eq!(names("reads_segment = 12"), ["Item_Shield"]);
    assert!(scratch.dzx("find 'segment = 0C' .").stderr.contains("may read more"));
    scratch.dzx("find 'segment = 16' .").fails("0 to 15");

    // The flag's object is replaced by one whose list calls segment 0C.
    scratch.write(
        "objects/object_hata.zobj",
        object(0x100, &[(0x10, &[call(0x0C00_0000), vertices(0x0600_0000), TRIANGLE, END])]),
    );
    assert_eq!(names("reads_segment = 0C"), ["Item_Shield", "En_Hata"]);
    let shown = scratch.dzx("find 'name = En_Hata' . --fields reads_segment --json").ok().json();
    assert_eq!(shown[0]["fields"]["reads_segment"], serde_json::json!([12]));
}
