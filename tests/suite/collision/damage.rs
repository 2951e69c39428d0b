//! Collision that cannot be read.

use super::*;
use crate::build::collision::WATER;

fn samples() -> [(Kind, Vec<u8>); 3] {
    let water = slab([0.0; 2], [90.0; 2], 20.0, Surface::flagged(WATER));
    let floor = [slab([0.0; 2], [90.0; 2], 0.0, Surface::exit(1)), water].concat();
    let surfaces = plc(&[twilight_surface(0, None)]);
    [(Kind::Collision, dzb(7, &floor)), (Kind::Kcl, kcl(&square(0.0, 0))), (Kind::Plc, surfaces)]
}

#[test]
fn damage_is_named() {
    let [(_, dzb), (_, kcl), (_, plc)] = samples();
    let [vertices, triangles, blocks, nodes, groups] =
        [0x04, 0x0C, 0x14, 0x1C, 0x24].map(|at| word(&dzb, at) as usize);
    let dzbs = [
        dzb[..20].to_vec(),
        poke(&dzb, 0x08, &[0xFF; 4]),
        poke(&dzb, 0x2C, &(vertices as u32).to_be_bytes()),
        poke(&dzb, triangles + 2, &[0, 9]),
        poke(&dzb, triangles + 16, &[0, 2]),
        poke(&dzb, triangles + 8, &[0, 5]),
        poke(&dzb, vertices + 12, &f32::NAN.to_be_bytes()),
        poke(&dzb, groups, &[1]),
        poke(&dzb, groups + 0x24, &[0, 2]),
        poke(&dzb, groups + 0x34 + 0x24, &[0, 2]),
        poke(&dzb, groups + 0x34 + 0x24, &[0, 9]),
        poke(&dzb, groups + 0x34 + 0x26, &[0, 1]),
        poke(&dzb, nodes, &[1, 0]),
        poke(&dzb, nodes + 4, &[0xFF, 0xFF]),
        poke(&dzb, blocks, &[0, 5]),
    ];
    let (prisms, octree) = (word(&kcl, 8) as usize + 0x10, word(&kcl, 12) as usize);
    let kcls = [
        kcl[..0x20].to_vec(),
        poke(&kcl, 4, &[1]),
        kcl[..kcl.len() - 2].to_vec(),
        poke(&kcl, octree, &[0; 4]),
        poke(&kcl, octree, &[0x7F]),
        poke(&kcl, octree + 4, &[0, 3]),
        poke(&kcl, prisms + 6, &[0, 8]),
    ];
    let plcs = [poke(&plc, 0, b"CLPS"), poke(&plc, 6, &[0, 9])];
    let files = [(Kind::Collision, &dzbs[..]), (Kind::Kcl, &kcls), (Kind::Plc, &plcs)];
    let messages = files.into_iter().flat_map(|(kind, files)| {
        files.iter().map(move |file| read(TWILIGHT, kind, file).unwrap_err().to_string())
    });
    insta::assert_snapshot!(Vec::from_iter(messages).join("\n"));
}

#[test]
fn a_file_with_any_changed_byte_is_refused_or_exact() {
    for (kind, file) in samples() {
        let mut refused = 0;
        for (at, byte) in (0..file.len()).flat_map(|at| [0, 1, 0x7F, 0xFF].map(|byte| (at, byte))) {
            let file = poke(&file, at, &[byte]);
            let Ok(mut layout) = read(TWILIGHT, kind, &file) else {
                refused += 1;
                continue;
            };
            assert_eq!(binary::write(&layout).unwrap(), file, "{kind} {at:#x} {byte}");
            if let Ok(collision) = Collision::new(&layout, None) {
                drop((collision.floor_under([9.0; 3]), collision.mesh()));
            }
            // With other geometry the tree is built anew, or that is refused.
            if kind != Kind::Plc {
                layout.table_or_add("VERT", None).unwrap().add();
                if let Ok(rebuilt) = binary::write(&layout) {
                    read(TWILIGHT, kind, &rebuilt).unwrap();
                }
            }
        }
        assert!(refused > 20, "{kind}: {refused}");
    }
}
