//! What a patch made from a diff holds, and how it meets a room that differs.

use dzx_core::patch::Patch;
use insta::assert_snapshot;

use super::{
    editors::{paths_out_of_order, shared_room_lists},
    *,
};
use crate::build::layout::{chunk, exit, paths, room_table, spawn, table};

fn patch(old: &[Chunk], new: &[Chunk]) -> Patch {
    let [old, new] = [old, new].map(room);
    let text = Diff::between(&old, &new).to_patch(&old, &new).unwrap().to_string();
    Patch::read("patch.ron", &text).unwrap_or_else(|error| panic!("{error}"))
}

fn applied(patch: &Patch, chunks: &[Chunk]) -> Option<Layout> {
    let mut layout = room(chunks);
    patch.apply_to(&mut layout).ok().map(|_| layout)
}

fn with_paths(routes: &[&[[f32; 3]]], actors: &[Vec<u8>]) -> Vec<Chunk> {
    [&paths(routes)[..], &[table("ACTR", actors)]].concat()
}

const ROUTES: [&[[f32; 3]]; 3] = [&[[1.0; 3], [2.0; 3]], &[[3.0; 3], [4.0; 3]], &[[5.0; 3]]];

#[test]
fn a_patch_holds_only_the_changes() {
    let side = |is_new: bool| {
        let pick = |old, new| if is_new { new } else { old };
        let pig = actor("Pig", 0xFF00_0000, [30.0, 0.0, 0.0], [0; 3]);
        let (mut actors, mut later) = (
            vec![crab(777.0), crab(1.0), pick(crab(1.0), crab(2.0)), pick(crab(30.0), pig)],
            vec![],
        );
        if is_new { &mut later } else { &mut actors }.push(guard(0xFF, 5.0));
        later.extend(is_new.then(|| actor("Ajav", 2, [1.0; 3], [0; 3])));
        let route: &[_] = if is_new { &[[1.0; 3], [1.0, 2.0, 3.0], [2.0; 3]] } else { ROUTES[0] };
        let chunks = [
            table("SCLS", &[exit("Hut", 0, 0), pick(exit("Tower", 0, 0), exit("sea", 1, 0))]),
            table("PLYR", &[pick(spawn(1, 0, [0.0; 3]), spawn(1, 0, [0.0, 0.0, 1000.0]))]),
            table(
                "TRES",
                &[chest(1, 777.0), pick(chest(RED_RUPEE, 9.0), chest(PIECE_OF_HEART, 9.0))],
            ),
            table("ACT2", &later),
        ];
        [&chunks[..], &with_paths(&[route, &[[777.0; 3]]], &actors)].concat()
    };
    let text = patch(&side(false), &side(true)).to_string();
    assert!(!text.contains("777") && !text.contains("Hut"), "{text}");
    assert_snapshot!(text);
}

#[test]
fn it_fits_a_room_whose_indexes_differ() {
    let side = |first: &[Vec<u8>], item, stage| {
        let exits: Vec<_> =
            first.iter().map(|_| exit("Extra", 0, 0)).chain([exit(stage, 0, 0)]).collect();
        [table("TRES", &[first, &[chest(item, 1.0)]].concat()), table("SCLS", &exits)]
    };
    let patch = patch(&side(&[], RED_RUPEE, "Hut"), &side(&[], PIECE_OF_HEART, "Cave"));
    let others = [chest(RED_RUPEE, 2.0), chest(RED_RUPEE, 3.0)];
    let patched = applied(&patch, &side(&others, RED_RUPEE, "Hut")).unwrap();
    assert!(Diff::between(&patched, &room(&side(&others, PIECE_OF_HEART, "Cave"))).is_empty());
    assert!(applied(&patch, &side(&[], 1, "Hut")).is_none(), "the chest holds another item");
}

#[test]
fn a_path_is_found_by_its_first_point() {
    let [a, b, c] = ROUTES;
    let longer = &[b[0], b[1], c[0]];
    let patched =
        applied(&patch(&paths(&[a, b]), &paths(&[a, longer])), &paths(&[b, c, a])).unwrap();
    assert!(Diff::between(&patched, &room(&paths(&[longer, c, a]))).is_empty());
}

#[test]
fn an_ocarina_room_is_patched_in_each_header() {
    use crate::build::ocarina::{CHEST, Command, ZELDA, actors, objects, room};
    let side = |main: &[(u16, u16)], later: &[(u16, u16)], loaded: &[u16]| {
        let header = |placed| vec![Command::Mesh, objects(loaded), actors(placed)];
        read(Game::OcarinaOfTime, &room(&[header(main), header(later)]))
    };
    let old = side(&[(CHEST, 1), (ZELDA, 0)], &[(CHEST, 1)], &[0x0E]);
    let new = side(&[(CHEST, 2)], &[(CHEST, 1), (ZELDA, 0)], &[0x0E, 0x19]);
    let diff = Diff::between(&old, &new);
    let (patch, mut patched) = (diff.to_patch(&old, &new).unwrap(), old.clone());
    patch.apply_to(&mut patched).unwrap();
    let patched = read(Game::OcarinaOfTime, &binary::write(&patched).unwrap());
    // The builder puts the mesh after the lists, so the two have it at different addresses.
    assert_eq!(Diff::between(&patched, &new).changes.len(), 1);
    assert_eq!(patch.left_out().count(), 1);
    let with_mesh = read(
        Game::OcarinaOfTime,
        &room(&[vec![Command::Mesh], vec![objects(&[1]), Command::Mesh]]),
    );
    let without = read(Game::OcarinaOfTime, &room(&[vec![Command::Mesh], vec![objects(&[1])]]));
    let refusal = Diff::between(&without, &with_mesh).to_patch(&without, &with_mesh).unwrap_err();
    assert!(refusal.to_string().contains("MESH (layer 1) points at data"), "{refusal}");
    assert_snapshot!(format!("{diff}\n{patch}"));
}

#[test]
fn a_changed_mesh_is_a_difference_that_a_patch_says_it_leaves_out() {
    use crate::build::ocarina::{CHEST, Command, actors, room};
    let [old, mut new] =
        [1, 2].map(|params| room(&[vec![actors(&[(CHEST, params)]), Command::Mesh]]));
    let scratch = crate::support::Scratch::with(&[("a.zroom", &old), ("b.zroom", &new)]);
    assert!(!scratch.dzx("diff a.zroom b.zroom").exits(1).stdout.contains("assets"));
    let end_of_list = new.iter().rposition(|&byte| byte == 0xDF).unwrap();
    new[end_of_list + 7] = 1;
    scratch.write("b.zroom", new);
    assert!(scratch.dzx("diff a.zroom b.zroom").exits(1).stdout.contains("~ assets: the mesh"));
    assert_eq!(scratch.dzx("diff a.zroom b.zroom --json").json()[1]["assets"], true);
    let written = scratch.dzx("diff a.zroom b.zroom --patch -o mod.ron").exits(1);
    let applied = scratch.dzx("apply a.zroom mod.ron -n").ok();
    for said in [written.stderr, scratch.text("mod.ron"), applied.stderr] {
        assert!(said.contains("is incomplete"), "{said}");
    }
}

#[test]
fn it_fails_where_a_position_means_something_else() {
    let [a, b, c] = ROUTES;
    let old = with_paths(&[a, b], &[guard(0, 0.0)]);
    let swapped = with_paths(&[b, a], &[guard(0, 0.0)]);
    let cases = [
        ("points at a path", with_paths(&[a, b], &[guard(1, 0.0)]), &swapped),
        ("moves a first point", with_paths(&[a, &[c[0], b[1]]], &[guard(0, 0.0)]), &swapped),
        ("removes a path", with_paths(&[a], &[guard(0, 0.0)]), &swapped),
        (
            "adds a path",
            with_paths(&[a, b, c], &[guard(2, 0.0)]),
            &with_paths(&[a, b, a], &[guard(0, 0.0)]),
        ),
        (
            "renumbers a path",
            with_paths(&[b], &[guard(0xFF, 0.0)]),
            &with_paths(&[a, b], &[guard(0, 0.0), guard(1, 9.0)]),
        ),
    ];
    for (name, new, other) in cases {
        let patch = patch(&old, &new);
        assert!(
            applied(&patch, &old).is_some() && applied(&patch, other).is_none(),
            "{name}: {patch}"
        );
    }
}

#[test]
fn an_ocarina_header_goes_with_its_commands() {
    use crate::build::ocarina::{CHEST, Command, actors, room};
    let echo = Command::Plain([0x16, 0, 0, 0, 0, 0, 0, 5]);
    let old =
        read(Game::OcarinaOfTime, &room(&[vec![Command::Mesh], vec![echo, actors(&[(CHEST, 1)])]]));
    let (new, mut patched) =
        (read(Game::OcarinaOfTime, &room(&[vec![Command::Mesh]])), old.clone());
    Diff::between(&old, &new).to_patch(&old, &new).unwrap().apply_to(&mut patched).unwrap();
    let patched = read(Game::OcarinaOfTime, &binary::write(&patched).unwrap());
    assert!(patched.chunks().iter().all(|chunk| chunk.layer().is_none()));
}

#[test]
fn a_table_that_only_collision_points_into_can_shrink() {
    let patch = patch(&[room_table(&[&[0xC0], &[0xC1]])], &[room_table(&[&[0xC1]])]);
    assert!(applied(&patch, &[room_table(&[&[0xC0], &[0xC1], &[0xC2]])]).is_none());
}

#[test]
fn a_renumbering_is_spelt_out() {
    let [a, b, c] = ROUTES;
    assert_snapshot!(patch(
        &with_paths(&[a, b, c], &[guard(2, 0.0)]),
        &with_paths(&[a, c], &[guard(1, 0.0)])
    ));
}

#[test]
fn a_chunk_without_entries_to_edit_is_replaced_whole() {
    let [a, b, c] = [[1.0; 3], [2.0; 3], [3.0; 3]];
    let unknown = |byte| chunk("XYZW", 1, [byte; 4]);
    let old =
        |byte| [&[unknown(byte), shared_room_lists()], &paths_out_of_order(a, b)[..]].concat();
    let new = [&[unknown(2), room_table(&[&[0xC0]])], &paths(&[&[a], &[c]])[..]].concat();
    let patch = patch(&old(1), &new);
    assert!(Diff::between(&applied(&patch, &old(1)).unwrap(), &room(&new)).is_empty());
    assert!(applied(&patch, &old(3)).is_none(), "the chunk holds other bytes: {patch}");
}

#[test]
fn a_patch_that_would_not_store_the_same_bytes_is_refused() {
    let whole = file(&[table("ACTR", &[crab(1.0), crab(2.0)])]);
    let [old, new] = [&whole[..], &whole[..0x10 + 0x3A]].map(|it| read(Game::WindWaker, it));
    let refusal = Diff::between(&old, &new).to_patch(&old, &new).unwrap_err().to_string();
    assert!(refusal.contains("a patch cannot make this change"), "{refusal}");
    assert!(Diff::between(&new, &old).to_patch(&new, &old).is_ok());
}

#[test]
fn bits_that_only_lose_their_name_have_not_changed() {
    let [named, blank] = ["Bk", ""].map(|name| actor(name, 0xFF03_FF40, [0.0; 3], [0, 0, 0xFF]));
    let [named, blank] = [named, blank].map(|entry| [table("ACTR", &[entry])]);
    assert_eq!(shown(&named, &blank).trim(), r#"~ ACTR 0 Bk: name "Bk" → """#);
    for [old, new] in [[&named, &blank], [&blank, &named]] {
        assert_eq!(binary::write(&applied(&patch(old, new), old).unwrap()).unwrap(), file(new));
    }
}
