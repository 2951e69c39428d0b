//! The trees that dzx builds, under the games' own searches.

use super::*;
use crate::build::{
    archive::Noise,
    walk::{self, Dzb, Kcl, Tree},
};

/// The file with a tree of dzx's own.
fn rebuilt(kind: Kind, file: &[u8]) -> Vec<u8> {
    let mut layout = read(TWILIGHT, kind, file).unwrap();
    layout.remove_chunk(layout.position("TREE", None).unwrap()).unwrap();
    binary::write(&layout).unwrap()
}

/// Checks it against all triangles at many points, and gives the tests that a search takes on average.
fn compare(tree: &dyn Tree, triangles: &[Corners], width: usize) -> usize {
    const PROBES: usize = 150;
    let all = Vec::from_iter(triangles.iter().map(|it| it.map(|corner| corner.map(f64::from))));
    assert_eq!(tree.all().len(), all.len());
    let (mut random, mut tests, mut walls) = (Noise(19), 0, 0);
    for _ in 0..PROBES {
        let [x, y, z] = [(width, 0.37), (300, 0.11), (width, 0.73)]
            .map(|(most, part)| random.below(most) as f64 + part);
        let column = tree.near([x, -1e6, z], [x, y, z]);
        let [found, expected] =
            [&column, &all].map(|it| walk::ground(it, [x, y, z]).unwrap_or(-1e9));
        assert!((found - expected).abs() < 0.01, "{found} for {expected} at {x}, {y}, {z}");
        let around = tree.near([x - 50.0, y, z - 50.0], [x + 50.0, y, z + 50.0]);
        let touched = walk::touched(&around, [x, y, z], 50.0);
        assert_eq!(touched, walk::touched(&all, [x, y, z], 50.0));
        (tests, walls) = (tests + column.len() + around.len(), walls + touched.len());
    }
    assert!(walls > 10, "{walls}");
    tests / (2 * PROBES)
}

#[test]
fn a_new_tree_finds_every_floor_and_wall_with_few_tests() {
    let triangles = hills(24);
    let dzb = rebuilt(Kind::Collision, &plain_dzb(&triangles));
    let kcl = rebuilt(Kind::Kcl, &plain_kcl(&triangles));
    let tests = [compare(&Dzb::new(&dzb), &triangles, 2400), compare(&Kcl(&kcl), &triangles, 2400)];
    assert!(tests[0] <= 14 && tests[1] <= 24, "{tests:?} of {}", triangles.len());
}

#[test]
fn the_stored_tree_is_kept_until_the_geometry_changes() {
    let mut triangles = hills(6);
    let scratch = Scratch::with(&[
        ("room.dzb", &plain_dzb(&triangles)),
        ("room.kcl", &plain_kcl(&triangles)),
    ]);
    scratch.dzx("set room.dzb --where 'chunk = SURF' material=Stone --in-place").ok();
    assert_eq!(word(&scratch.read("room.dzb"), 0x18), 1, "the tree is still one leaf");
    for name in ["room.dzb", "room.kcl"] {
        scratch.dzx(&format!("set {name} --where 'pos.x > 599' --all pos.x=900 --in-place")).ok();
    }
    triangles.iter_mut().flatten().filter(|it| it[0] == 600.0).for_each(|it| it[0] = 900.0);
    assert!(compare(&Dzb::new(&scratch.read("room.dzb")), &triangles, 900) < 15);
    assert!(compare(&Kcl(&scratch.read("room.kcl")), &triangles, 900) < 20);
}

#[test]
fn a_rebuilt_kcl_keeps_the_prisms_that_did_not_change() {
    let old = plain_kcl(&hills(4));
    let mut layout = read(TWILIGHT, Kind::Kcl, &old).unwrap();
    layout.table_or_add("TRIS", None).unwrap().remove(0).unwrap();
    let heights = |file: &[u8]| {
        Vec::from_iter(
            (word(file, 8)..word(file, 12)).step_by(0x10).skip(1).map(|at| word(file, at as usize)),
        )
    };
    assert_eq!(heights(&binary::write(&layout).unwrap()), heights(&old)[1..]);
}

#[test]
fn a_small_edit_to_a_kcl_changes_only_the_cubes_about_it() {
    let mut triangles = hills(24);
    let old = rebuilt(Kind::Kcl, &plain_kcl(&triangles));
    let scratch = Scratch::with(&[("room.kcl", &old)]);
    let corner = "--where 'pos.x > 2250 and pos.z > 2250' --all";
    scratch.dzx(&format!("set room.kcl {corner} pos.y+=150 --in-place")).ok();
    let raised = triangles.iter_mut().flatten().filter(|it| it[0] > 2250.0 && it[2] > 2250.0);
    raised.for_each(|it| it[1] += 150.0);
    let new = scratch.read("room.kcl");
    compare(&Kcl(&new), &triangles, 2400);
    let near = |file, at: f64| Kcl(file).near([at, -1e6, at + 20.0], [at, 1e3, at + 20.0]);
    assert!(walk::ground(&near(&new, 2350.0), [2350.0, 1e3, 2370.0]).unwrap() > 150.0);
    assert!((0..20).map(|it| f64::from(it) * 100.0).all(|at| near(&old, at) == near(&new, at)));

    // A tree that is made anew would split this one's only cube.
    scratch.write("room.kcl", plain_kcl(&hills(24)));
    scratch.dzx("remove room.kcl --where 'chunk = TRIS and index = 0' --in-place").ok();
    let kept = Kcl(&scratch.read("room.kcl")).near([50.0; 3], [50.0; 3]).len();
    assert_eq!(kept, triangles.len() - 1);
}

#[test]
fn triangles_that_no_split_separates_do_not_make_a_tree_grow() {
    let huge = [[-9000.0, 0.0, -9000.0], [-9000.0, 0.0, 9000.0], [9000.0, 0.0, 0.0]];
    let triangles = vec![huge; 2000];
    let dzb = rebuilt(Kind::Collision, &plain_dzb(&triangles));
    let kcl = rebuilt(Kind::Kcl, &plain_kcl(&triangles));
    assert_eq!([Dzb::new(&dzb).all().len(), Kcl(&kcl).near([0.0; 3], [0.0; 3]).len()], [2000; 2]);
    assert!(dzb.len() < 50_000 && kcl.len() < 200_000, "{} {}", dzb.len(), kcl.len());
}

#[test]
fn a_prism_whose_edges_all_but_never_meet_does_not_stop_a_rebuild() {
    let file = kcl(&square(0.0, 0));
    // The far edge of the first prism, turned to face almost as the edge before it does.
    let far = Vec::from_iter([-1.0, 0.0, 1e-12].into_iter().flat_map(f32::to_be_bytes));
    let file = poke(&file, word(&file, 4) as usize + 3 * 12, &far);
    let new = rebuilt(Kind::Kcl, &file);
    assert_eq!(Kcl(&new).all().len(), 1);
}
