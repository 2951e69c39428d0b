//! Archives and compression.

use crate::build::archive::*;
use dzx_core::container::Archive;

#[test]
fn an_edit_equals_a_fresh_build() {
    let old = yaz0(&rarc(&[("dzr/room.dzr", b"old"), ("dat/after.bin", b"after")]));
    let new = yaz0(&rarc(&[("dzr/room.dzr", &[7; 40]), ("dat/after.bin", b"after")]));
    assert_eq!(Archive::open(&old).unwrap().replace(&[(0, &[7; 40])]).unwrap(), new);
}
