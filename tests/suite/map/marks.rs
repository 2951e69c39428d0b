//! Which entries are drawn, and how.

use super::{ISLAND, Picture, example};
use crate::{
    build::{
        archive::Noise,
        layout::{actor, file, scaled, table},
    },
    support::Scratch,
};

#[test]
fn each_mark_has_a_title() {
    let picture = Picture::of(&example(), "game --room 1");
    insta::assert_snapshot!(
        [picture.titles(), picture.texts("legend", "text")].concat().join("\n")
    );
}

#[test]
fn a_layer_or_a_query_narrows_the_marks() {
    let scratch = example();
    let living = "game --room 0 --where 'category in (Enemy, Character)'";
    let names = |more| Picture::of(&scratch, &format!("{living} {more}")).names();
    assert_eq!(names(""), "Bk, Pig, kani, keeth, keeth");
    assert_eq!(names("--layer 0"), "Bk, Pig, kani");
    assert_eq!(names("--layer none"), "Bk");
    assert_eq!(Picture::of(&scratch, "game --where 'near(0, 345, -750, 5)'").names(), "Path 0");
}

#[test]
fn a_room_shows_the_stage_files_entries_that_name_it() {
    let scratch = example();
    let door = r#"(magic: "TGDR", entries: [(name: "door10", params: (from_room_num: 1, to_room_num: 5))]),"#;
    scratch.edit("text/Cove/Stage.arc/dzs/stage.dzs.ron", "chunks: [", &format!("chunks: [{door}"));
    let doors = |room| {
        Picture::of(&scratch, &format!("text --room {room} --where 'category = Door'")).names()
    };
    assert_eq!([doors(0), doors(1)], ["", "ATdoor, door10"]);
}

#[test]
fn archives_in_a_folder_of_any_name_make_one_stage() {
    let scratch = example();
    std::fs::rename(scratch.path("game/Cove"), scratch.path("game/my cove, v1.2")).unwrap();
    for source in ["game", "'game/my cove, v1.2'"] {
        let picture = Picture::of(&scratch, &format!("{source} --where 'category = Chest'"));
        assert_eq!(picture.names(), "takara2, takara3");
    }
}

#[test]
fn a_baseline_marks_what_was_added_moved_changed_and_removed() {
    let scratch = example();
    scratch.edit(ISLAND, "(-1200.0, 831.0, -600.0)", "(-900.0, 700.0, -600.0)");
    scratch.edit(ISLAND, "BlueRupee", "Heart");
    scratch.edit(ISLAND, r#"(name: "kani","#, "(name: \"Kanban\"),\n// ");
    for (source, baseline) in [("text", "game"), (ISLAND, "game/Cove/Room0.arc"), (ISLAND, "game")]
    {
        let titles = Picture::of(&scratch, &format!("{source} --baseline {baseline}")).titles();
        let change = |title: &String| {
            let (before, _) = title.split_once(':')?;
            Some(format!("{} {}", before.split(" · ").last()?, before.split(" · ").next()?))
        };
        let mut changes: Vec<_> = titles.iter().filter_map(change).collect();
        changes.sort();
        assert_eq!(changes, ["Added Kanban", "Changed item", "Moved takara3", "Removed kani"]);
    }
}

#[test]
fn facing_and_areas_follow_the_games_rules() {
    let east = actor("Bk", u32::MAX, [0.0; 3], [0, 0x4000, 0]);
    let triggers =
        ["TagEv", "ReTag0"].map(|name| scaled(actor(name, 0, [0.0; 3], [0; 3]), [25; 3]));
    let scratch =
        Scratch::with(&[("room.dzr", &file(&[table("ACTR", &[east]), table("SCOB", &triggers)]))]);
    let picture = Picture::of(&scratch, "room.dzr --game ww");
    assert!(picture.0.contains(r##"<use href="#pointer" transform="rotate(-90)">"##));
    let areas: Vec<_> =
        picture.paths("shapes").into_iter().map(|path| path.1[..16].to_owned()).collect();
    assert_eq!(areas, ["M-2500 0a2500 25", "M-250 0a250 250 "]);

    let text = r#"Layout(format: 1, game: SkywardSword, kind: Room, chunks: [
        (magic: "AREA", entries: [(pos: (1000, 0, 0), scale: (200, 9, 40), yaw: Deg(90))]),
        (magic: "PATH", entries: [(curved: true, curve_points: [
            (pos: (0, 0, 0), control2: (1, 0, 2)), (pos: (5, 0, 6), control1: (3, 0, 4))])]),
        (magic: "BPNT"),
    ])"#;
    scratch.write("room.bzs.ron", text);
    let shapes = Picture::of(&scratch, "room.bzs.ron").paths("shapes");
    assert_eq!([&shapes[0].1, &shapes[1].1], ["M980 100l0-200 40 0 0 200z", "M0 0C1 2 3 4 5 6"]);
}

#[test]
fn a_modders_table_changes_how_things_are_drawn() {
    let scratch = example();
    scratch.write(
        "mine/wind-waker/tables/map.ron",
        r#"(areas: [(classes: ["d_a_tag_event"], shape: Box, reach: 4)])"#,
    );
    let shapes =
        Picture::of(&scratch, "game --schemas mine --where 'name = TagEv'").paths("shapes");
    assert_eq!(shapes[0].1, "M200 50l200 0 0 200-200 0z");
    scratch.write("mine/wind-waker/tables/map.ron", "(aeras: [])");
    scratch.dzx("map game --schemas mine -o out.svg").fails("aeras");
}

#[test]
fn labels_in_a_crowd_do_not_touch() {
    let mut noise = Noise(7);
    let mut place = || [noise.below(8000) as f32, 0.0, noise.below(8000) as f32];
    let actors: Vec<_> =
        (0..480).map(|it| actor(format!("n{it:03}"), 0, place(), [0; 3])).collect();
    let scratch = Scratch::with(&[("room.dzr", &file(&[table("ACTR", &actors)]))]);
    let picture = Picture::of(&scratch, "room.dzr");
    assert_eq!(picture.titles().len(), 480);
    let labels = picture.within("labels", |node| {
        Some([node.attribute("x")?, node.attribute("y")?].map(|it| it.parse::<f32>().unwrap()))
    });
    assert!(labels.len() > 40);
    for (place, a) in labels.iter().enumerate() {
        let is_clear = |b: &[f32; 2]| (a[0] - b[0]).abs() > 30.0 || (a[1] - b[1]).abs() > 12.0;
        assert!(labels[..place].iter().all(is_clear), "{a:?}");
    }
}

#[test]
fn odd_names_stay_text_and_odd_places_spoil_nothing() {
    let mut actors = vec![actor("kotubo", 0, [0.0; 3], [0; 3]); 30];
    actors.push(actor("<a>&\"\x01", 0, [5e6, 0.0, 0.0], [0; 3]));
    actors.push(actor(b"\xFF\xFE]]>", 0, [9.0; 3], [0; 3]));
    actors.push(actor("nowhere", 0, [f32::NAN, 0.0, f32::INFINITY], [0; 3]));
    let scratch = Scratch::with(&[("room.dzr", &file(&[table("ACTR", &actors)]))]);
    let picture = Picture::of(&scratch, "room.dzr");
    assert_eq!(picture.titles().len(), 32);
    assert!(picture.names().contains("<a>&"));
    assert!(picture.0.contains("1 far outside") && !picture.0.contains("NaN"));
}
