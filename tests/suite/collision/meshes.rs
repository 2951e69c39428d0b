//! Collision to and from a plain mesh, and surfaces in words.

use dzx_core::collision::{self, Build, Face, Mesh, Terrain};

use super::*;
use crate::build::{archive::Noise, collision::WATER};

fn surface(game: Game, kind: Kind, words: &str) -> collision::Surface {
    collision::Surface::parse(Schemas::builtin().game(game), kind, words).unwrap()
}

fn build(game: Game, kind: Kind) -> Build<'static> {
    Build { schema: Schemas::builtin().game(game), kind, room: Some(3), old: None }
}

/// Squares of these surfaces, 100 units above one another, with every corner a vertex of its own.
fn stack(game: Game, kind: Kind, words: &[&str]) -> Mesh {
    let mut mesh = Mesh::default();
    for (index, words) in words.iter().enumerate() {
        mesh.surfaces.push(surface(game, kind, words));
        for (corners, _) in square(100.0 * index as f32, 0) {
            let vertices = [0, 1, 2].map(|it| mesh.vertices.len() + it);
            mesh.faces.push(Face { vertices, surface: index, group: None });
            mesh.vertices.extend(corners);
        }
    }
    mesh
}

#[test]
fn words_set_the_bits_that_the_game_reads() {
    let words = |game, kind, words| {
        let surface = surface(game, kind, words);
        Vec::from_iter((0..4).map(|at| word(surface.entry().bytes(), 4 * at)))
    };
    assert_eq!(
        words(WIND, Kind::Collision, "Stone, exit=2"),
        [0x07F8_4DFF, 0x3_00FF, 0xFFFF_FF00, 0]
    );
    assert_eq!(words(WIND, Kind::Collision, "ladder link_passes")[1..], [0x4FF, 0xFFFF_FF00, 4]);
    assert_eq!(words(TWILIGHT, Kind::Kcl, "grass climbable exit 5")[..2], [0x3FC5, 0x41FF]);
    assert_eq!(words(Game::SkywardSword, Kind::Kcl, "water")[3], 0xEC);
    let refused = |words| {
        let schema = Schemas::builtin().game(WIND);
        collision::Surface::parse(schema, Kind::Collision, words).unwrap_err().to_string()
    };
    assert!(refused("stoen").contains("did you mean `stone`"));
    assert!(refused("exit 64").contains("`exit` must be followed by 0 to 63"));
}

#[test]
fn any_surface_comes_back_from_its_words() {
    let mut random = Noise(7);
    for game in [TWILIGHT, Game::SkywardSword] {
        let rows = Vec::from_iter((0..200).map(|_| [0; 5].map(|_| word(&random.bytes(4), 0))));
        let faces = Vec::from_iter((0..200).map(|surface| square(0.0, surface)[0]));
        let [kcl, plc] = [(Kind::Kcl, kcl(&faces)), (Kind::Plc, plc(&rows))];
        let [kcl, plc] = [kcl, plc].map(|(kind, bytes)| read(game, kind, &bytes).unwrap());
        for own in Collision::new(&kcl, Some(&plc)).unwrap().mesh().surfaces {
            assert_eq!(surface(game, Kind::Kcl, &own.to_string()), own);
        }
    }
    for words in ["plain", "water", "stone exit 2", "material Lava", "lava sound 0 material Normal"]
    {
        assert_eq!(surface(WIND, Kind::Collision, words).to_string(), words);
    }
}

#[test]
fn a_mesh_from_nothing_gets_the_groups_and_the_room_that_the_game_needs() {
    for (game, kind) in
        [(WIND, Kind::Collision), (TWILIGHT, Kind::Kcl), (Game::SkywardSword, Kind::Collision)]
    {
        let mesh = stack(game, kind, &["stone", "water", "stone"]);
        let (layout, plc) = mesh.build(&build(game, kind)).unwrap();
        let again =
            |it: &Layout| read(game, it.kind().unwrap(), &binary::write(it).unwrap()).unwrap();
        assert_eq!(Collision::new(&layout, plc.as_ref()).unwrap().vertices().len(), 12);
        let collision = Collision::new(&again(&layout), plc.as_ref().map(again).as_ref()).unwrap();
        assert_eq!(collision.mesh().surfaces.len(), 2);
        assert_eq!(collision.triangles().filter(|it| it.terrain() == Terrain::Water).count(), 2);
        let (height, floor) = collision.floor_under([9.0, 150.0, 20.0]).unwrap();
        assert_eq!((height, floor.room()), (0.0, Some(3).filter(|_| game != Game::SkywardSword)));
    }
}

#[test]
fn a_mesh_with_the_old_triangles_changes_only_surfaces() {
    let water = slab([0.0; 2], [90.0; 2], 20.0, Surface::flagged(WATER));
    let file = dzb(3, &[slab([0.0; 2], [90.0; 2], 0.0, Surface::exit(1)), water].concat());
    let old = read(WIND, Kind::Collision, &file).unwrap();
    let build = Build { old: Some((&old, None)), ..build(WIND, Kind::Collision) };
    let bytes = |mesh: &Mesh| binary::write(&mesh.build(&build).unwrap().0).unwrap();
    let mut mesh = view(&file).mesh();
    mesh.faces.reverse();
    mesh.faces.iter_mut().for_each(|face| face.vertices.rotate_left(1));
    assert_eq!(bytes(&mesh), file);

    mesh.surfaces[0] = surface(WIND, Kind::Collision, "exit 4");
    let edited = bytes(&mesh);
    assert_eq!(view(&edited).floor_under([9.0; 3]).unwrap().1.exit(), Some(4));
    let nodes = word(&file, 0x1C) as usize;
    assert_eq!(edited[nodes..nodes + 0x28], file[nodes..nodes + 0x28]);

    // Water that becomes ground leaves the branch that made it water.
    mesh.surfaces[1] = surface(WIND, Kind::Collision, "sand");
    assert_eq!(view(&bytes(&mesh)).floor_under([9.0, 50.0, 9.0]).unwrap().0, 20.0);
}

#[test]
fn a_mesh_that_no_game_could_use_is_refused_with_the_cause() {
    let refused = |kind, edit: &dyn Fn(&mut Mesh)| {
        let mut mesh = stack(TWILIGHT, kind, &["plain"]);
        edit(&mut mesh);
        let built = mesh.build(&build(TWILIGHT, kind)).map_err(|it| it.to_string());
        built.and_then(|it| binary::write(&it.0).map_err(|it| it.to_string())).unwrap_err()
    };
    for kind in [Kind::Collision, Kind::Kcl] {
        assert_eq!(refused(kind, &|it| it.faces.clear()), "it has no triangles");
        assert_eq!(
            refused(kind, &|it| it.vertices.fill([1.0; 3])),
            "none of its 2 triangles has an area"
        );
        assert!(
            refused(kind, &|it| it.vertices[4][1] = f32::NAN)
                .contains("triangle 1 has a corner that is not finite")
        );
        assert!(
            refused(kind, &|it| it.faces.resize(65536, it.faces[0]))
                .contains("65536 triangles, but")
        );
        assert!(refused(kind, &|it| it.faces[0].vertices[0] = 6).contains("names vertex 6"));
    }
    assert!(refused(Kind::Kcl, &|it| it.vertices[0][0] = -1e8).contains("span more than"));
}
