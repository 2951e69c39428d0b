//! What the page is given.

use serde_json::{Value, json};

use super::{ISLAND, example};
use crate::support::Scratch;

/// A block of JSON in the page.
fn block(scratch: &Scratch, arguments: &str, id: &str) -> Value {
    let page = scratch.dzx(&format!("map {arguments} -o - --format html")).ok().stdout;
    let (_, rest) = page.split_once(&format!("id=\"{id}\">")).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn mark<'a>(stage: &'a Value, name: &str) -> &'a Value {
    stage["marks"].as_array().unwrap().iter().find(|mark| mark["name"] == name).unwrap()
}

#[test]
fn a_narrowed_page_still_knows_every_user_of_a_flag() {
    let scratch = example();
    scratch.write("game/Reef/Stage.arc", scratch.read("game/Cove/Stage.arc"));
    scratch.write("game/Reef/Room1.arc", scratch.read("game/Cove/Room1.arc"));
    let flags = block(&scratch, "game --stage Cove --where 'name = ATdoor'", "flags");
    let users = flags[0]["users"].as_array().unwrap();
    assert_eq!((&flags[0]["name"], users.len()), (&json!("switch 0x10"), 6));
    assert_eq!(users.iter().filter(|user| !user["to"].is_null()).count(), 1);
}

#[test]
fn an_exit_says_when_its_spawn_is_missing_or_elsewhere() {
    let scratch = example();
    let link =
        |arguments| mark(&block(&scratch, arguments, "stage-0"), "Exit 0")["links"][0][0].clone();
    assert_eq!(link("text --room 0"), "Follow to Cove room 1, spawn 0 (not on this page)");
    scratch.edit(ISLAND, "\"Cove\", spawn_id: 0", "\"Cove\", spawn_id: 9");
    assert_eq!(link("text"), "Follow to Cove room 1, spawn 9 (missing)");
}

#[test]
fn an_event_leads_to_its_entry_its_actors_and_its_exit() {
    let scratch = example();
    for actor in [
        r#"(actor: "kani", actions: [(action: "WAIT")])"#,
        r#"(actor: "DIRECTOR", actions: [(action: "NEXT", properties: (Stage: "Cove", RoomNo: 1, StartCode: 0))])"#,
    ] {
        scratch
            .dzx(&format!("add game --where 'event = CoveView' --list actors '{actor}' --in-place"))
            .ok();
    }
    let stage = block(&scratch, "game", "stage-0");
    let links = |name| {
        let all = mark(&stage, name)["links"].as_array().unwrap().iter();
        let target = |link: &Value| &stage["marks"][link[1][1].as_u64().unwrap() as usize]["name"];
        Vec::from_iter(all.map(|link| format!("{} {}", link[0], target(link)).replace('"', "|")))
    };
    assert_eq!(
        links("CoveView"),
        [
            "|Follow to Cove room 1, spawn 0| |Spawn 0|",
            "|Used by EVNT 0| |EVNT 0|",
            "|Played by kani| |kani|"
        ]
    );
    assert_eq!(links("kani"), ["|Has a part in CoveView| |CoveView|"]);
    assert_eq!(links("EVNT 0").last().unwrap(), "|Plays CoveView| |CoveView|");
    assert_eq!(mark(&stage, "CoveView")["label"], "Telescope");
}

#[test]
fn a_dungeons_floors_come_from_its_list() {
    let scratch = example();
    let floors =
        r#"(magic: "FLOR", entries: [(lowest_y: -900, floor: B1), (lowest_y: 300, floor: F1)]),"#;
    scratch.edit(
        "text/Cove/Stage.arc/dzs/stage.dzs.ron",
        "chunks: [",
        &format!("chunks: [{floors}"),
    );
    let stage = block(&scratch, "text --room 1", "stage-0");
    assert_eq!(
        block(&scratch, "text --room 1", "ground-0")["storeys"][0],
        json!({"name": "B1", "first": 0, "last": 0, "top": 300.0})
    );
    assert_eq!([&mark(&stage, "ATdoor")["tier"], &mark(&stage, "takara2")["tier"]], [0, 1]);
}

#[test]
#[cfg(unix)]
fn a_path_in_a_command_is_one_word_to_the_shell() {
    let scratch = example();
    let command = |name: &str| {
        scratch.write(name, scratch.read("game/Cove/Room1.arc"));
        let mut map = scratch.command(crate::support::DZX);
        let page = map.args(["map", "-o", "-", "--format", "html", name]).output().unwrap().stdout;
        let page = String::from_utf8(page).unwrap();
        let stage =
            page.split("id=\"stage-0\">").nth(1).unwrap().split("</script>").next().unwrap();
        serde_json::from_str::<Value>(stage).unwrap()["about"]["files"][0]["commands"][0][0]
            .as_str()
            .map(str::to_owned)
    };
    for name in ["a b.arc", "it's (1);~#.arc", "$HOME`x`\\\"!*\u{2019}'.arc", "部屋.arc"] {
        let line = format!("dzx() {{ printf %s \"$2\"; }}; {}", command(name).unwrap());
        let heard = scratch.command("sh").args(["-c", &line]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(heard).unwrap(), name);
    }
    assert_eq!(command("two\nlines.arc"), None);
}

#[test]
fn a_room_stays_with_its_own_copy_of_the_stage() {
    let scratch = example();
    scratch.write("game/A/Cove/Room1.arc", scratch.read("game/Cove/Room1.arc"));
    let files = |id| block(&scratch, "game", id)["about"]["files"].as_array().unwrap().clone();
    let [lone, whole] = ["stage-0", "stage-1"].map(files);
    assert_eq!(lone[0]["path"], "A/Cove/Room1.arc/dzr/room.dzr");
    assert_eq!((lone.len(), whole.len()), (1, 4));
}

#[test]
fn a_mod_is_checked_and_surveyed_with_its_baseline() {
    let scratch = example();
    scratch.edit(ISLAND, "\"Cove\", spawn_id: 0", "\"Cove\", spawn_id: 9");
    scratch.write("mod/Cove/Room0.arc/dzr/room.dzr.ron", scratch.read(ISLAND));
    let stage = block(&scratch, "mod --baseline game", "stage-0");
    let finding = &stage["about"]["findings"][0];
    assert_eq!(finding["code"], "missing-spawn");
    assert_eq!(finding["to"], json!(["Cove", "Cove/Room0.arc/dzr/room.dzr", "SCLS", 0]));
    let ground = block(&scratch, "mod --baseline game", "ground-0");
    assert!(ground["heights"].is_string(), "the floor is the baseline's");

    scratch.write("work/Room1.arc", scratch.read("game/Cove/Room1.arc"));
    let users = |arguments| {
        let flags = block(&scratch, &format!("{arguments} --where 'name = ATdoor'"), "flags");
        (flags[0]["scope"].clone(), flags[0]["users"].as_array().unwrap().len())
    };
    assert_eq!(users("work --baseline game --stage Cove"), users("game"));
}

#[test]
fn a_bad_file_in_another_stage_is_reported() {
    let scratch = example();
    scratch.write("game/Reef/Room0.arc", &scratch.read("game/Cove/Room0.arc")[..64]);
    scratch.dzx("map game --stage Cove -o out.html").fails("Reef/Room0.arc");
    assert!(scratch.path("out.html").exists());
}

#[test]
fn the_page_and_the_check_find_the_same_spawn() {
    let scratch = Scratch::new();
    let write = |path: &str, kind, chunk| {
        let text =
            format!("Layout(format: 1, game: TwilightPrincess, kind: {kind}, chunks: [{chunk}])");
        scratch.write(&format!("Isle/{path}.ron"), text);
    };
    write(
        "STG_00.arc/dzs/stage.dzs",
        "Stage",
        r#"(magic: "PLYR", entries: [(params: (spawn_id: 7))])"#,
    );
    write(
        "R00_00.arc/dzr/room.dzr",
        "Room",
        r#"(magic: "SCLS", entries: [(dest_stage: "Isle", spawn_id: 7)])"#,
    );
    let stage = block(&scratch, "Isle", "stage-0");
    let exit = mark(&stage, "Exit 0");
    assert_eq!(exit["links"][0][0], "Follow to Isle room 0, spawn 7");
    let findings = stage["about"]["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["to"][2] != "SCLS"), "{findings:?}");
}
