//! Archives and compression.

mod archives;
mod damage;
mod members;
mod splice;
mod streams;

use dzx_core::container::Archive;

use crate::repo::seeded;

use crate::build::archive::Files;

fn index_of(archive: &Archive, path: &str) -> usize {
    archive.members().iter().position(|member| member == path).expect(path)
}

/// The file with one member replaced by dzx.
fn replaced(file: &[u8], path: &str, data: &[u8]) -> Vec<u8> {
    let archive = Archive::open(file).unwrap();
    archive.replace(&[(index_of(&archive, path), data)]).unwrap()
}

/// Every member as dzx reads it, sorted by path.
fn contents(file: &[u8]) -> Files {
    let archive = Archive::open(file).unwrap();
    let members = archive.members().iter().enumerate();
    sorted(members.map(|(i, m)| (m.clone(), archive.read(i).unwrap().into())).collect())
}

fn sorted(mut files: Files) -> Files {
    files.sort();
    files
}

fn owned(members: &[(&str, &[u8])]) -> Files {
    sorted(members.iter().map(|&(path, data)| (path.into(), data.into())).collect())
}
