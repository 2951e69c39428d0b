//! Parses each game's schema files and embeds them, so that no run pays for reading RON.

#[expect(dead_code, reason = "shared with the library")]
mod definition;
#[expect(dead_code, reason = "shared with the library")]
mod packed;

use std::{env, error::Error, fmt::Write, fs, marker::PhantomData, path::Path};

use definition::{About, ClassDef, FORMAT, Game, Schema};
use packed::{Encoded, Packed, actor_key};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// `format-N/unchanged.ron`: the items that an old format shares with the current one.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Unchanged {
    records: Vec<String>,
    classes: Vec<String>,
    enums: Vec<String>,
    stages: Vec<String>,
}

fn main() -> Result<()> {
    let (root, out) = (env::var("CARGO_MANIFEST_DIR")?, env::var("OUT_DIR")?);
    let (mut packed, mut framings, mut texts) = (String::new(), String::new(), String::new());
    for game in Game::ALL {
        let folder = Path::new(&root).join(game.slug());
        println!("cargo::rerun-if-changed={}", game.slug());
        let mut current = Vec::new();
        for found in walkdir::WalkDir::new(&folder).sort_by_file_name() {
            let path = found?.path().to_owned();
            let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
            if !name.ends_with(".ron") {
                continue;
            } else if name.contains("tables/") || name.starts_with("templates/") {
                writeln!(texts, "(Game::{game}, {name:?}, include_str!({path:?})),")?;
            } else if !name.starts_with("format-") {
                current.push(read(&path)?);
            }
        }
        packed.push('[');
        for format in 1..=FORMAT {
            let old = folder.join(format!("format-{format}"));
            let old = (format < FORMAT).then(|| old_format(&old, &current)).transpose()?;
            let files = old.as_ref().map_or(&*current, std::slice::from_ref);
            let about = files.iter().find_map(|file| file.about.as_ref());
            let about = about.ok_or_else(|| format!("{game}: no file says `about`"))?;
            if format == FORMAT {
                write!(framings, "Framing::{:?},", about.framing)?;
            }
            let blob = Path::new(&out).join(format!("{}-{format}", game.slug()));
            fs::write(&blob, pack(about, files).map_err(|error| format!("{game}: {error}"))?)?;
            writeln!(packed, "include_bytes!({blob:?}),")?;
        }
        packed.push_str("],");
    }
    let code = format!(
        "static PACKED: [[&[u8]; {FORMAT}]; Game::ALL.len()] = [{packed}];
         static FRAMINGS: [Framing; Game::ALL.len()] = [{framings}];
         static TEXTS: &[(Game, &str, &str)] = &[{texts}];"
    );
    Ok(fs::write(Path::new(&out).join("embedded.rs"), code)?)
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let parsed = definition::from_ron(&fs::read_to_string(path)?);
    Ok(parsed.map_err(|error| format!("{}:{error}", path.display()))?)
}

/// The whole schema of an old format: what its folder holds, and what it shares with `current`.
fn old_format(folder: &Path, current: &[Schema]) -> Result<Schema> {
    let (mut old, list): (Schema, _) =
        (read(&folder.join("schema.ron"))?, folder.join("unchanged.ron"));
    let same: Unchanged = if list.exists() { read(&list)? } else { Unchanged::default() };
    let files = || current.iter();
    old.records.extend(pick(&same.records, files().flat_map(|f| &f.records), |r| &r.name)?);
    old.enums.extend(pick(&same.enums, files().flat_map(|f| &f.enums), |e| &e.name)?);
    old.stages.extend(pick(&same.stages, files().flat_map(|f| &f.stages), |s| &s.name)?);
    let classes = pick(&same.classes, files().flat_map(|f| &f.classes), |c| &c.name)?;
    // These keys serve the checks, which always use the current format.
    let without_checks = |class| ClassDef { needs: vec![], faults: vec![], warp: None, ..class };
    old.classes.extend(classes.into_iter().map(without_checks));
    Ok(old)
}

fn pick<'a, T: Clone>(
    names: &[String],
    items: impl Iterator<Item = &'a T> + Clone,
    name: fn(&'a T) -> &'a str,
) -> Result<Vec<T>> {
    let find = |wanted: &String| {
        let found = items.clone().find(|item| name(item) == wanted).cloned();
        found.ok_or_else(|| format!("an unchanged.ron lists {wanted}, which is gone").into())
    };
    names.iter().map(find).collect()
}

fn pack(about: &About, files: &[Schema]) -> Result<Vec<u8>> {
    let records = encode(files.iter().flat_map(|f| &f.records), |r| &r.name)?;
    let enums = encode(files.iter().flat_map(|f| &f.enums), |e| &e.name)?;
    let classes = encode(files.iter().flat_map(|f| &f.classes), |c| &c.name)?;
    let all_performers = || files.iter().flat_map(|f| &f.performers);
    let performers = encode(all_performers(), |p| &p.name)?;
    let aliases = all_performers().zip(0..).flat_map(|(performer, place)| {
        performer.aliases.iter().map(move |alias| (alias.as_str(), place))
    });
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
        performers: borrow(&performers),
        aliases: aliases.collect(),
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
