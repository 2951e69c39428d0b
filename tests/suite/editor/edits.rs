//! Edits, forms and findings.

use serde_json::{Value, json};

use super::{ISLAND, ISLAND_TEXT, Page, codes};
use crate::{
    build::ocarina,
    support::{Scratch, example},
};

const EVENTS: &str = "text/Cove/Stage.arc/dat/event_list.dat.ron";

#[test]
fn a_pose_changes_only_the_parts_that_differ() {
    let scratch = example();
    let before = scratch.text(ISLAND_TEXT);
    let mut page = Page::open(&scratch, "text", "Cove");
    let (chest, trigger) = (page.only("name = takara3"), page.only("name = TagEv"));
    page.edit(json!({"type": "place", "poses": [
        {"entry": chest, "pos": [-1200, 900.5, -600], "heading": 180},
        {"entry": trigger, "scale": [2, 1, 0.5]},
    ]}));
    page.act("save");
    let expected = before
        .replace(
            "(-1200.0, 831.0, -600.0), rot: (0, 0x4000, 0)",
            "(-1200.0, 900.5, -600.0), rot: (0, 0x8000, 0)",
        )
        .replace("scale: (25, 20, 25)", "scale: (50, 20, 13)");
    assert_eq!(scratch.text(ISLAND_TEXT), expected);
}

#[test]
fn an_edit_sends_only_its_own_file_and_the_findings() {
    let scratch = example();
    let mut page = Page::open(&scratch, "game", "Cove");
    let answer = page.set("name = Bk", "params.path_index", "7");
    let files = answer["update"]["stage"]["about"]["files"].as_array().unwrap();
    let sent = files.iter().filter(|it| it["isLeftOut"] == false).map(|it| &it["path"]);
    assert_eq!(Vec::from_iter(sent), [ISLAND]);
    let finding = &answer["update"]["stage"]["about"]["findings"][0];
    assert_eq!(
        (&finding["to"], &finding["field"]),
        (&page.only("name = Bk"), &json!("path_index"))
    );
    assert_eq!(codes(&page.act("undo")), [""; 0]);
    assert_eq!(page.status["unsaved"], json!([]));
}

#[test]
fn the_findings_after_each_edit_are_those_of_a_fresh_start() {
    let scratch = example();
    let mut page = Page::open(&scratch, "game", "Cove");
    let mut seen = std::collections::BTreeSet::new();
    for (query, field, text) in [
        ("chunk = PLYR and room = 0 and spawn_id = 0", "pos.x", "99999"),
        ("chunk = PLYR and room = 1 and spawn_id = 0", "params.spawn_id", "77"),
        ("name = Pig", "name", "Nobody"),
        ("chunk = STAG", "start_hour", "18"),
        ("chunk = PLYR and room = 0 and spawn_id = 0", "pos.x", "150"),
    ] {
        let answer = page.set(query, field, text);
        seen.insert(codes(&answer).join(" "));
        let fresh = page.act("save");
        assert_eq!(codes(&answer), codes(&fresh), "{query}");
    }
    assert_eq!(seen.len(), 4, "{seen:?}");
}

#[test]
fn another_stage_is_read_only_once_an_edited_exit_leads_there() {
    let scratch = example();
    for name in ["Stage.arc", "Room0.arc", "Room1.arc"] {
        scratch.write(&format!("game/Reef/{name}"), scratch.read(&format!("game/Cove/{name}")));
    }
    scratch.dzx("remove game --stage Reef --where 'item_flag >= 0' --all --in-place").ok();
    scratch.dzx("set game --stage Cove --where 'chunk = SCLS and room = 0' dest_stage=Reef spawn_id=9 --in-place").ok();
    let mut page = Page::open(&scratch, "game", "Cove");
    let opened = json!({"update": page.ask(json!({"ask": "stage", "stage": "Cove"}))});
    assert_eq!(codes(&opened), [""; 0]);
    let exit = json!(["Cove", ISLAND, "SCLS", 0]);
    let set = |text| json!({"type": "set", "entries": [exit], "items": [], "field": "spawn_id", "text": text});
    assert_eq!(codes(&page.edit(set("8"))), ["missing-spawn"]);
    assert_eq!(codes(&page.edit(set("0"))), [""; 0]);
    let links = page.ask(json!({"ask": "relations", "entry": exit}))["links"].clone();
    assert_eq!(links[0]["to"], json!(["Reef", "Reef/Room1.arc/dzr/room.dzr", "PLYR", 0]));
}

#[test]
fn what_is_typed_means_what_the_form_shows() {
    let scratch = example();
    let mut page = Page::open(&scratch, "text", "Cove");
    page.set("name = Pig", "rot.y", " 90° ");
    page.set("name = kani", "rot.y", "0x1234");
    page.set("name = Bk", "params.path_index", "");
    page.set("chunk = EVNT and index = 0", "name", "a\", b");
    page.set("name = takara3", "pos.y", "By(9)");
    page.set("name = takara3", "params.item_id", "Piece of Heart");
    let chest = page.only("name = takara3");
    for (text, complaint) in
        [("PieceOfHart", "PieceOfHeart"), ("1), x: (2", "item_id"), ("999", "999")]
    {
        let edit = json!({"type": "set", "entries": [chest], "items": [], "field": "params.item_id", "text": text});
        assert!(page.try_edit(edit).unwrap_err().contains(complaint), "{text}");
    }
    page.act("save");
    let query = "name = Pig and rot.y = 0x4000 or name = kani and rot.y = 0x1234 or pos.y = 840 and item_id = PieceOfHeart or name = Bk and path_index = None";
    assert_eq!(scratch.dzx(&format!("find '{query}' text --count")).ok().stdout, "4\n");
    assert!(scratch.text("text/Cove/Stage.arc/dzs/stage.dzs.ron").contains(r#"name: "a\", b""#));
}

#[test]
fn a_copy_gets_its_own_flag_or_id_but_keeps_its_switches() {
    let scratch = example();
    let mut page = Page::open(&scratch, "game", "Cove");
    for query in ["name = takara2", "chunk = PLYR and room = 1"] {
        let entry = page.only(query);
        page.edit(json!({"type": "duplicate", "poses": [{"entry": entry}]}));
    }
    page.only("name = takara2 and opened_flag != 2 and opened_flag != 1 and switch = 0x10");
    page.only("chunk = PLYR and room = 1 and spawn_id = 1");
}

/// Adds all that the palette offers, and opens the form of each.
fn add_everything(scratch: &Scratch, source: &str, stage: &'static str) {
    let mut page = Page::open(scratch, source, stage);
    let offers = page.ask(json!({"ask": "palette", "stage": stage}));
    let offers = offers.as_array().unwrap();
    assert!(offers.len() > 300, "{}", offers.len());
    let (actors, others): (Vec<_>, Vec<_>) = offers.iter().partition(|it| it["actor"].is_string());
    let mut refused = Vec::new();
    for offer in others.into_iter().chain(actors.into_iter().step_by(23)) {
        let pos = (offer["hasPos"] == true).then_some([10, 20, 30]);
        match page.try_edit(json!({"type": "add", "chunk": offer["chunk"], "title": offer["title"], "actor": offer["actor"], "room": 0, "pos": pos})) {
            Ok(answer) => {
                let entry = &answer["done"]["selected"][0];
                let form = page.ask(json!({"ask": "form", "entry": entry, "items": []}));
                assert!(form["fields"] != json!([]) || form["lists"] != json!([]), "{offer}");
                page.ask(json!({"ask": "relations", "entry": entry}));
                page.act("undo");
            }
            Err(why) if why.contains("it holds one entry") => {}
            Err(why) => refused.push(format!("{} {}: {why}", offer["chunk"], offer["actor"])),
        }
    }
    assert_eq!(refused, [""; 0]);
    assert_eq!(page.status["unsaved"], json!([]));
}

#[test]
fn all_that_the_palette_offers_can_be_added_in_every_game() {
    add_everything(&example(), "game", "Cove");
    for (game, stage, files) in [
        ("tp", "Isle", ["Isle/STG_00.arc/dzs/stage.dzs", "Isle/R00_00.arc/dzr/room.dzr"]),
        (
            "ss",
            "F000",
            [
                "F000/F000_stg_l0.arc/dat/stage.bzs",
                "F000/F000_stg_l0.arc/rarc/F000_r00.arc/dat/room.bzs",
            ],
        ),
        ("oot", "ydan", ["ydan_scene.zscene", "ydan_room_0.zroom"]),
    ] {
        let scratch = Scratch::new();
        for (kind, file) in ["stage", "room"].into_iter().zip(files) {
            scratch.write(
                &format!("text/{file}.ron"),
                scratch.dzx(&format!("new {kind} --game {game}")).ok().stdout,
            );
        }
        add_everything(&scratch, "text", stage);
    }
}

#[test]
fn the_palette_puts_an_actor_in_a_chunk_that_suits_it() {
    let scratch = Scratch::new();
    scratch
        .write("Isle/R00_00.arc/dzr/room.dzr.ron", scratch.dzx("new room --game tp").ok().stdout);
    let offers =
        Page::open(&scratch, "Isle", "Isle").ask(json!({"ask": "palette", "stage": "Isle"}));
    for (actor, chunk) in [("E_oc", "ACTR"), ("SwAreaC", "SCOB"), ("tboxA0", "TRES")] {
        let offer = offers.as_array().unwrap().iter().find(|it| it["actor"] == actor).unwrap();
        assert_eq!([&offer["chunk"], &offer["isUsual"]], [&json!(chunk), &json!(true)], "{actor}");
    }
}

#[test]
fn an_ocarina_exit_leads_to_the_start_that_its_entrance_names() {
    let scene = |starts| {
        let commands = vec![
            ocarina::rooms(1),
            ocarina::players(2),
            ocarina::spawns(starts),
            ocarina::exits(&[0x004]),
        ];
        ocarina::scene(&[commands])
    };
    let room = ocarina::room_of(&[], &[0x0008]);
    let scratch = Scratch::with(&[
        ("game/ydan_scene.zscene", &scene(&[[0, 0]])),
        ("game/ydan_room_0.zroom", &room),
        ("game/ddan_scene.zscene", &scene(&[[1, 0]])),
    ]);
    let mut page = Page::open(&scratch, "game", "ydan");
    let exit = page.only("stage = ydan and chunk = EXIT");
    let link = page.ask(json!({"ask": "relations", "entry": exit}))["links"][0].clone();
    assert_eq!(
        link,
        json!({"text": "Follow to Dodongo's Cavern, spawn 0", "to": ["ddan", "ddan_scene.zscene", "PLYR", 1]})
    );

    let written = scratch.dzx("map game -o - --format html").ok().stdout;
    assert!(written.contains(r#"["Follow to Dodongo's Cavern, spawn 0",[0,"#));
    let picture = scratch.dzx("map game --stage ydan --room 0 -o - --format html").ok().stdout;
    assert!(picture.contains(r#""name":"Exit 0""#) && picture.contains(r#""key":"PLYR""#));
}

#[test]
fn an_events_actions_and_properties_have_forms() {
    let scratch = example();
    let event = r#"(event: "CoveView", ends: ["TIMEKEEPER.WAIT"], actors: [(actor: "TIMEKEEPER", actions: [
        (action: "COUNTDOWN", properties: (Timer: 30)), // half a second
        (action: "WAIT"),
    ])])"#;
    scratch.write(EVENTS, format!("Layout(format: 2, game: WindWaker, kind: Events, chunks: [(magic: \"EVTS\", entries: [{event}])])"));
    let before = scratch.text(EVENTS);
    let mut page = Page::open(&scratch, "text", "Cove");
    let number = page.only("chunk = EVNT and index = 0");
    let entry = page.ask(json!({"ask": "relations", "entry": number}))["links"][0]["to"].clone();
    assert_eq!(entry, json!(["Cove", "Cove/Stage.arc/dat/event_list.dat", "EVTS", 0]));

    let items = json!([["actors", 0], ["actions", 0]]);
    let form = page.ask(json!({"ask": "form", "entry": entry, "items": items}));
    let parts = form["fields"].as_array().unwrap().iter().map(|it| &it["parts"][0]);
    assert!(
        parts.into_iter().any(|it| it["name"] == "properties.Timer" && it["text"] == "30"),
        "{form}"
    );
    let actions =
        page.ask(json!({"ask": "choices", "entry": entry, "items": items, "field": "action"}));
    assert!(actions.as_array().unwrap().iter().any(|it| it["value"] == "\"WAIT\""));
    page.edit(json!({"type": "set", "entries": [entry], "items": items, "field": "properties.Timer", "text": "5"}));
    page.act("save");
    assert_eq!(scratch.text(EVENTS), before.replace("Timer: 30", "Timer: 5"));

    let waited_for =
        json!({"type": "remove", "entries": [entry], "items": [["actors", 0], ["actions", 1]]});
    assert!(page.try_edit(waited_for).unwrap_err().contains("WAIT"));
    for (items, list, after) in [
        (json!([]), "ends", Value::Null),
        (json!([]), "actors", Value::Null),
        (json!([["actors", 0]]), "actions", json!(1)),
    ] {
        page.edit(json!({"type": "addItem", "entry": entry, "items": items, "list": list, "after": after}));
    }
    page.edit(json!({"type": "duplicate", "poses": [{"entry": entry}]}));
    page.act("save");
    scratch.dzx("find 'event = CoveView_2' text --include events").ok();
}

#[test]
fn a_lone_file_of_no_stage_can_be_edited() {
    let scratch = example();
    scratch.write("a long folder/my room.arc", scratch.read("game/Cove/Room1.arc"));
    let mut page = Page::open(&scratch, "a long folder/my room.arc", "");
    let entry = page.only("name = Fkeeth");
    page.stage = entry[0].as_str().unwrap().to_owned().leak();
    page.edit(json!({"type": "setLayer", "entries": [entry], "layer": 3}));
    page.act("save");
    scratch.dzx("find 'name = Fkeeth and layer = 3' 'a long folder/my room.arc'").ok();
}

#[test]
fn no_request_panics_or_edits_by_mistake() {
    let scratch = example();
    let mut page = Page::open(&scratch, "game", "Cove");
    let path = page.only("chunk = RPAT");
    let sound = [
        json!({"ask": "form", "entry": path, "items": [["points", 1]]}),
        json!({"ask": "flagUsers", "entry": page.only("name = takara3"), "flag": 0}),
        json!({"ask": "choices", "entry": path, "items": [], "field": "next"}),
        json!({"type": "place", "poses": [{"entry": path, "points": [[1, 2, 3]], "scale": [1, 1, 1], "heading": 5}]}),
        json!({"type": "addItem", "entry": path, "items": [], "list": "points", "after": 1, "pos": [1, 2, 3]}),
        json!({"type": "add", "chunk": "ACTR", "actor": "Bk", "room": 1, "layer": 2, "pos": [1, 2, 3]}),
        json!({"type": "setRoom", "entries": [page.only("name = Pig")], "room": 1}),
    ];
    fn leaves(value: &Value, at: String) -> Vec<String> {
        match value {
            Value::Array(all) => all
                .iter()
                .enumerate()
                .flat_map(|(i, it)| leaves(it, format!("{at}/{i}")))
                .chain([at.clone()])
                .collect(),
            Value::Object(all) => {
                all.iter().flat_map(|(key, it)| leaves(it, format!("{at}/{key}"))).collect()
            }
            _ => vec![at],
        }
    }
    let odd = [
        json!(null),
        json!(""),
        json!("../é\0"),
        json!([]),
        json!(-1),
        json!(255),
        json!(u64::MAX),
        json!(1e38),
    ];
    for request in &sound {
        for (leaf, value) in leaves(request, String::new())
            .iter()
            .flat_map(|leaf| odd.iter().map(move |it| (leaf, it)))
        {
            let mut request = request.clone();
            *request.pointer_mut(leaf).unwrap() = value.clone();
            _ = if request.get("ask").is_some() {
                page.try_ask(request)
            } else {
                page.try_edit(request)
            };
            while page.status["undo"].is_string() {
                page.act("undo");
            }
            assert_eq!(page.status["unsaved"], json!([]), "{leaf} = {value}");
        }
    }
    assert!(page.editor.answer(b"{\"ask\":").is_err());
    page.status["revision"] = json!(1);
    assert!(page.try_edit(sound[6].clone()).unwrap_err().contains("changed meanwhile"));
}
