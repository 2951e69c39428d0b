//! Parses each game's schema files and embeds them, so that no run pays for reading RON.

#[expect(dead_code, reason = "shared with the library")]
mod definition;
#[expect(dead_code, reason = "shared with the library")]
mod packed;

use std::{env, error::Error, fmt::Write, fs, marker::PhantomData, path::Path};

use definition::{About, Game, Schema};
use packed::{Encoded, Packed, actor_key};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let (root, out) = (env::var("CARGO_MANIFEST_DIR")?, env::var("OUT_DIR")?);
    let (mut packed, mut framings, mut texts) = (String::new(), String::new(), String::new());
    for game in Game::ALL {
        let folder = Path::new(&root).join(game.slug());
        println!("cargo::rerun-if-changed={}", game.slug());
        let mut files = Vec::new();
        for found in walkdir::WalkDir::new(&folder).sort_by_file_name() {
            let path = found?.path().to_owned();
            let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
            if !name.ends_with(".ron") {
                continue;
            } else if name.starts_with("tables/") || name.starts_with("templates/") {
                writeln!(texts, "(Game::{game}, {name:?}, include_str!({path:?})),")?;
            } else {
                let file = definition::from_ron(&fs::read_to_string(&path)?);
                files.push(file.map_err(|error| format!("{}:{error}", path.display()))?);
            }
        }
        let about = files.iter().find_map(|file: &Schema| file.about.as_ref());
        let about = about.ok_or_else(|| format!("{game}: no file says `about`"))?;
        write!(framings, "Framing::{:?},", about.framing)?;
        let blob = Path::new(&out).join(game.slug());
        fs::write(&blob, pack(about, &files).map_err(|error| format!("{game}: {error}"))?)?;
        writeln!(packed, "include_bytes!({blob:?}),")?;
    }
    let code = format!(
        "static PACKED: [&[u8]; Game::ALL.len()] = [{packed}];
         static FRAMINGS: [Framing; Game::ALL.len()] = [{framings}];
         static TEXTS: &[(Game, &str, &str)] = &[{texts}];"
    );
    Ok(fs::write(Path::new(&out).join("embedded.rs"), code)?)
}

fn pack(about: &About, files: &[Schema]) -> Result<Vec<u8>> {
    let records = encode(files.iter().flat_map(|f| &f.records), |r| &r.name)?;
    let enums = encode(files.iter().flat_map(|f| &f.enums), |e| &e.name)?;
    let classes = encode(files.iter().flat_map(|f| &f.classes), |c| &c.name)?;
    let stages: Vec<_> = files.iter().flat_map(|f| &f.stages).collect();
    let stages = postcard::to_allocvec(&stages)?;

    let mut actors = Vec::new();
    for (class, place) in files.iter().flat_map(|f| &f.classes).zip(0..) {
        let keys = class.actors.iter().map(|a| actor_key(a.name.as_bytes(), a.id));
        actors.extend(keys.zip(0..).map(|(key, within)| (key, place, within)));
    }
    actors.sort_unstable();
    if let Some(pair) = actors.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let [first, second] = [pair[0], pair[1]].map(|actor| classes[actor.1 as usize].0);
        return Err(format!("{first} and {second} claim the same actor").into());
    }

    Ok(postcard::to_allocvec(&Packed {
        about: about.clone(),
        roles: files.iter().flat_map(|f| f.roles.clone()).collect(),
        chunks: files.iter().flat_map(|f| f.chunks.clone()).collect(),
        records: borrow(&records),
        enums: borrow(&enums),
        classes: borrow(&classes),
        actors,
        stages: Encoded(&stages, PhantomData),
    })?)
}

fn encode<'a, T: serde::Serialize>(
    items: impl Iterator<Item = &'a T>,
    name: fn(&'a T) -> &'a str,
) -> Result<Vec<(&'a str, Vec<u8>)>> {
    let mut encoded: Vec<(&str, _)> = Vec::new();
    for item in items {
        if encoded.iter().any(|other| other.0 == name(item)) {
            return Err(format!("{} is defined twice", name(item)).into());
        }
        encoded.push((name(item), postcard::to_allocvec(item)?));
    }
    Ok(encoded)
}

fn borrow<'a, T>(items: &'a [(&str, Vec<u8>)]) -> Vec<(&'a str, Encoded<'a, T>)> {
    let items = items.iter();
    items.map(|(name, bytes)| (*name, Encoded(bytes, PhantomData))).collect()
}
