//! The floor: collision, vector maps and the plain grid.

use super::{Picture, example};
use crate::{
    build::{
        archive::{Noise, rarc},
        collision::{LAVA, Surface, Triangle, WATER, dzb, slab},
        layout::{file, room_settings},
    },
    support::Scratch,
};

fn floor_of(triangles: &[Triangle]) -> Picture {
    let (floor, room) = (dzb(0, triangles), file(&[room_settings()]));
    let archive = rarc(&[("dzb/room.dzb", &floor), ("dzr/room.dzr", &room)]);
    Picture::of(&Scratch::with(&[("Room0.arc", &archive)]), "Room0.arc")
}

fn fills(picture: &Picture) -> Vec<String> {
    let paths = picture.paths("floor").into_iter();
    let filled = paths.filter(|(class, _)| !class.is_empty() && !class.contains("line"));
    filled.map(|(class, d)| format!("{class} {d}")).collect()
}

#[test]
fn many_triangles_become_one_outline() {
    let square = |place: u16| {
        let [x, z] = [place % 20, place / 20].map(|step| 50.0 * f32::from(step));
        slab([x, z], [x + 50.0, z + 50.0], 7.0, Surface::default())
    };
    let picture = floor_of(&(0..400).flat_map(square).collect::<Vec<_>>());
    assert_eq!(fills(&picture), ["h5 M0 0l0 1000 1000 0 0-1000z"]);
}

#[test]
fn terrain_comes_from_the_surface_and_the_branch() {
    let void = Surface { void: true, ..Surface::default() };
    let cases =
        [(Surface::flagged(WATER), "Water"), (Surface::flagged(LAVA), "Lava"), (void, "Void")];
    for (surface, terrain) in cases {
        let picture = floor_of(&slab([0.0; 2], [90.0; 2], 0.0, surface));
        assert_eq!(fills(&picture), [format!("{terrain} M0 0l0 90 90 0 0-90z")]);
    }
}

#[test]
fn water_covers_a_slope_up_to_the_shore_and_no_further() {
    let rise = |(corners, surface): Triangle| (corners.map(|[x, _, z]| [x, x / 100.0, z]), surface);
    let slope = slab([0.0; 2], [900.0; 2], 0.0, Surface::default()).map(rise);
    let water = slab([0.0; 2], [900.0; 2], 3.0, Surface::flagged(WATER));
    let expected = [
        "h5 M0 0l0 900 300 0 0-900z",
        "Water M0 0l0 900 900 0 0-900z",
        "h5 M300 0l0 900 600 0 0-900z",
    ];
    assert_eq!(fills(&floor_of(&[slope, water].concat())), expected);
}

#[test]
fn only_the_edge_of_a_floor_has_a_rim() {
    // A ramp ends on a cut, where a level floor and then an exit go on.
    let rise = |(corners, surface): Triangle| (corners.map(|[x, _, z]| [x, x / 10.0, z]), surface);
    let ramp = slab([0.0; 2], [100.0; 2], 0.0, Surface::default()).map(rise);
    let level = slab([100.0, 0.0], [200.0, 100.0], 10.0, Surface::default());
    let exit = slab([200.0, 0.0], [300.0, 100.0], 10.0, Surface::exit(0));
    let paths = floor_of(&[ramp, level, exit].concat()).paths("floor");
    let rims: Vec<_> = paths.iter().filter(|path| path.0.contains("rim")).map(|it| &it.1).collect();
    assert_eq!(rims, ["M0 0l0 100 100 0M100 0l-100 0", "M100 100l200 0 0-100-200 0"]);
}

#[test]
fn a_peak_leaves_a_hole_in_the_band_below() {
    let base = [[0.0, 0.0, 0.0], [0.0, 0.0, 90.0], [90.0, 0.0, 90.0], [90.0, 0.0, 0.0]];
    let side = |at: usize| ([base[at], base[(at + 1) % 4], [45.0, 15.0, 45.0]], Surface::default());
    let expected = ["h4 M0 0l0 90 90 0 0-90zM30 60l0-30 30 0 0 30z", "h6 M30 60l30 0 0-30-30 0z"];
    assert_eq!(fills(&floor_of(&[0, 1, 2, 3].map(side))), expected);
}

#[test]
fn the_bands_of_any_tangle_of_triangles_add_up_to_its_area() {
    let cross = |a: [f32; 2], b: [f32; 2]| {
        f64::from(a[1]) * f64::from(b[0]) - f64::from(a[0]) * f64::from(b[1])
    };
    let ring_area = |ring: &str| {
        let numbers = ring.replace(['M', 'l'], " ").replace('-', " -");
        let numbers: Vec<f32> = numbers.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let mut at = [0.0; 2];
        let swept = |&step: &[f32; 2]| {
            at = [at[0] + step[0], at[1] + step[1]];
            cross(at, step)
        };
        numbers.as_chunks().0.iter().skip(1).map(swept).sum::<f64>()
    };
    for seed in 1..20 {
        let mut noise = Noise(seed);
        // Few vertices on few heights, so that edges are shared many times and lie on cuts.
        let vertices =
            [(); 9].map(|()| [90, 6, 90].map(|bound| 1000.0 * noise.below(bound) as f32));
        let triangles = [(); 60].map(|()| {
            let surface =
                Surface { exit: Some(0).filter(|_| noise.below(4) == 0), ..Surface::default() };
            ([(); 3].map(|()| vertices[noise.below(9)]), surface)
        });
        let area = |([a, b, c], _): &Triangle| {
            cross([b[0] - a[0], b[2] - a[2]], [c[0] - a[0], c[2] - a[2]])
        };
        // Steep ones are no floor.
        let triangles: Vec<_> = triangles.into_iter().filter(|it| area(it) > 1e8).collect();
        let fills = fills(&floor_of(&triangles));
        let ground = fills.iter().filter_map(|fill| fill.strip_prefix('h')?.split_once(' '));
        let drawn: f64 = ground.flat_map(|(_, d)| d.split('z')).map(ring_area).sum();
        let ratio = drawn / triangles.iter().map(area).sum::<f64>();
        assert!((ratio - 1.0).abs() < 1e-4, "seed {seed}: {ratio}");
    }
}

#[test]
fn higher_floors_are_drawn_later_and_ceilings_not_at_all() {
    let level = |y| slab([0.0; 2], [90.0; 2], y, Surface::default());
    let ceiling = level(900.0).map(|([a, b, c], surface)| ([a, c, b], surface));
    let picture = floor_of(&[level(110.0), ceiling, level(0.0)].concat());
    assert_eq!(fills(&picture), ["h0 M0 0l0 90 90 0 0-90z", "h11 M0 0l0 90 90 0 0-90z"]);
}

#[test]
fn extreme_triangles_are_survived() {
    let far = [1e9, 1e18, f32::MAX].map(|it| slab([-it; 2], [it; 2], it, Surface::exit(0)));
    let steep = [[0.0, -3e9, 0.0], [0.0, 3e9, 4e9], [9.0, 0.0, 0.0]];
    let picture = floor_of(&[far.as_flattened(), &[(steep, Surface::default())]].concat());
    assert!(!picture.0.contains("NaN") && !picture.0.contains("inf"));
}

#[test]
fn hazards_are_marked_and_a_room_with_no_floor_has_a_grid() {
    let scratch = example();
    let picture = Picture::of(&scratch, "game --room 1");
    let mut hazards = picture.texts("floor", "title");
    hazards.dedup();
    assert_eq!(hazards, ["Void", "Water", "Lava", "Exit floor"]);
    assert!(!picture.0.contains("line grid"));
    assert!(Picture::of(&scratch, "text --room 1").0.contains("line grid"));
}

#[test]
fn a_twilight_princess_room_brings_its_vector_map_back_into_the_world() {
    let layout = |kind, chunks| {
        format!("Layout(format: 1, game: TwilightPrincess, kind: {kind}, chunks: [{chunks}])")
    };
    let map = r#"
        (magic: "FILI", entries: [(offset: (1000, 0), yaw: Deg(90))]),
        (magic: "MPAT", entries: [(
            vertices: [(x: 1000, z: 0), (x: 1200, z: 0), (x: 1000, z: -100), (x: 1200, z: -100)],
            floors: [(floor: -1, groups: [(polygons: [(corners: [0, 1, 2, 3, 99])], lines: [(corners: [0, 1])])])],
        )])"#;
    let scratch = Scratch::new();
    scratch.write("D_X/STG_00.arc/dzs/room3.dzs.ron", layout("Map", map));
    scratch.write("D_X/R03_00.arc/dzr/room.dzr.ron", layout("Room", ""));
    let picture = Picture::of(&scratch, "D_X --room 3");
    let outlines: Vec<_> = picture.paths("floor").into_iter().map(|path| path.1).collect();
    assert_eq!(outlines, ["M0 0l100 0 0 200-100 0z", "M0 0l0 200"]);
    assert!(picture.texts("legend", "text").contains(&"B1".to_owned()));
}
