//! Query steps over many entries go through an index, which must find what a search does.

use dzx_core::{
    Game, Kind, Layout, Schemas,
    patch::Patch,
    query::{Place, Query},
};

use crate::build::archive::Noise;

const NAMES: [&str; 7] = ["Bk", "item", "takara", "AND_SW2", "kotubo", "swood", "Mine"];

fn room() -> Layout {
    let (mut room, random) =
        (Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room)), &mut Noise(5));
    for _ in 0..600 {
        let table = room.table_or_add("ACTR", [None, Some(1)][random.below(2)]).unwrap();
        let mut actor = table.add_actor(NAMES[random.below(NAMES.len())]).unwrap();
        let params = u32::from_be_bytes([0; 4].map(|_| [0, 1, 2, 3, 0xFF][random.below(5)]));
        actor.set("params", params).unwrap().set("rot.y", 0x4000 * random.below(4) as i64).unwrap();
        actor.set("pos", [[-0.0, 0.0, 1.5, 2.0][random.below(4)], 0.0, 0.0]).unwrap();
    }
    let paths = room.table_or_add("RPAT", None).unwrap();
    paths.add().list_mut("points").unwrap().add().set("pos", [1.5, 0.0, 0.0]).unwrap();
    room
}

fn run(room: &mut Layout, steps: &str) {
    let patch =
        Patch::read("p.ron", &format!("Patch(format: 2, game: WindWaker, steps: [{steps}])"));
    patch.unwrap().apply_to(room).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn a_repeated_query_finds_what_a_search_does() {
    let edits = r#"Set(where: "name = swood and pos.x = 2", count: All, new: (pos: (x: 1.5), rot: (y: 0x4000))),
        Replace(where: "name = kotubo and pos.x = 0", count: All, actor: "Bk"),
        Remove(where: "name = item and layer = 1", count: All),
        Add(chunk: "ACTR", layer: 2, entry: (name: "Bk", pos: (1.5, 0, 0))),
        AddChunk(body: (magic: "ACT3", entries: [(name: "Bk", pos: (1.5, 0, 0))]))"#;
    let mut edited = room();
    run(&mut edited, edits);
    let queries = [
        "name = Bk",
        "name in (item, Mine)",
        "pos.x = 0",
        "pos.x = 1.5",
        "pos = (1.5, 0, 0)",
        "rot.y = Deg(90)",
        "rot.y = -16384",
        "switch = 2",
        "switch = 4",
        "switch = None",
        "item = Heart",
        "item_id = 1",
        "params & 0xFF00 = 0x0100",
        "class = D_A_BK",
        "category = Enemy",
        "layer = 1",
        "layer = None",
        "file_kind = room",
        "pos.x >= 0",
        "pos.x <= 0",
        "pos.x > 1 and pos.x < 2",
        "pos.x >= 2 and pos.y < 1",
        "switch > 1 and switch < 4",
        "chunk = ACT1",
        "chunk = ACTR and layer = 1",
        "chunk = RPPN",
        "list = points",
        "name = Bk and (pos.x = 2 or switch = 1)",
        "weapon = Machete2",
    ];
    for query in queries {
        let [before, after] = [&room(), &edited].map(|layout| {
            let count =
                Query::parse(query).unwrap().find(layout, Place::new(layout, None, None)).len();
            assert!(count > 0, "{query}");
            format!(r#"Find(where: "{query}", count: {count})"#)
        });
        run(&mut room(), &format!("{before}, {before}, {edits}, {after}"));
    }
}
