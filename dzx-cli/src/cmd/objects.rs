//! `dzx objects`, and the options that `dzx check` shares with it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dzx_core::{
    Schemas,
    ocarina::{self, Age, Load, ObjectPart, Report, Rom, Version},
    words::counted,
};
use serde::Serialize;

use crate::{
    args::{SourceArgs, number},
    console::{BAD, Console, HEADING, Place},
};

const EXAMPLES: &str = "\
Sizes come from the ROM, else from the object files in or near the folder, else from the built-in
table. A lone scene or room finds the other files of its scene by name.

Examples:
  dzx objects hack.z64 --scene 0x02              every room of Jabu-Jabu's belly
  dzx objects my-z64rom-project/ --age adult
  dzx objects room_3.zroom --rom hack.z64        one room, with the sizes of a ROM
  dzx objects scene.zscene --budget 0x200000 --json
  dzx objects object.zobj                        its display lists, textures, skeletons and more";

/// The cells in the bar of use.
const BAR: u64 = 30;

/// Show what fills Ocarina of Time's Object Space, or what an object file holds
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Objects {
    /// A scene, a room, a folder or a ROM; or an object file that ends in .zobj
    source: PathBuf,

    /// Also show each segment that an actor reads and does not set
    #[arg(long)]
    segments: bool,

    /// Print a line of JSON for each room, layer and age, or for each part of an object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    ocarina: OcarinaArgs,

    #[command(flatten)]
    reading: SourceArgs,
}

// What Ocarina of Time's files do not say. A doc comment here would become the subcommand's help.
#[derive(clap::Args)]
#[group(skip)]
pub struct OcarinaArgs {
    /// The id of the only scene, or the one to pick from several
    #[arg(long, value_name = "ID", value_parser = number::<u8>, help_heading = "Ocarina of Time")]
    scene: Option<u8>,

    /// Only this age
    #[arg(long, value_parser = age(), ignore_case = true, help_heading = "Ocarina of Time")]
    age: Option<Age>,

    /// The bytes of Object Space, where a hack has changed it
    #[arg(long, value_name = "N", value_parser = number::<u32>, help_heading = "Ocarina of Time")]
    budget: Option<u32>,

    /// The build of the game, where no ROM tells it
    #[arg(long, value_name = "V", value_parser = version(), ignore_case = true, help_heading = "Ocarina of Time")]
    game_version: Option<&'static Version>,

    /// Take object files and actor profiles from this ROM
    #[arg(long, value_name = "FILE", help_heading = "Ocarina of Time")]
    rom: Option<PathBuf>,
}

fn age() -> impl TypedValueParser<Value = Age> {
    PossibleValuesParser::new(["child", "adult"])
        .map(|name| if name.eq_ignore_ascii_case("child") { Age::Child } else { Age::Adult })
}

fn version() -> impl TypedValueParser<Value = &'static Version> {
    PossibleValuesParser::new(Version::all().iter().map(Version::name))
        .try_map(|name| Version::named(&name).ok_or("no such version"))
}

impl OcarinaArgs {
    pub fn options(&self, schemas: Schemas) -> anyhow::Result<ocarina::Options> {
        let rom = self.rom.as_ref().map(|path| Rom::open(path, schemas)).transpose()?.map(Arc::new);
        let (scene, age, budget, version) = (self.scene, self.age, self.budget, self.game_version);
        Ok(ocarina::Options { scene, age, budget, version, rom, segments: false })
    }
}

#[derive(Serialize)]
struct LoadRow<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    load: &'a Load,
}

#[derive(Serialize)]
struct PartRow<'a> {
    file: &'a str,
    #[serde(flatten)]
    part: &'a ObjectPart,
}

impl Objects {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        if self.source.extension().is_some_and(|it| it.eq_ignore_ascii_case("zobj")) {
            return object_parts(&self.source, console);
        }
        let source = self.reading.open_whole(&self.source, schemas, console)?;
        let options =
            ocarina::Options { segments: self.segments, ..self.ocarina.options(schemas)? };
        let mut report = ocarina::object_space(&source, &options)?;
        std::mem::take(&mut report.errors).into_iter().for_each(|error| console.error(error));
        let filter = source.filter(&self.reading.selection());
        report.loads.retain(|load| filter.matches(&load.location));
        ensure!(
            !report.loads.is_empty(),
            "{}: no room fits the selection; `dzx list` shows what it holds",
            self.source.display()
        );
        for load in &report.loads {
            if self.json {
                console.json(&LoadRow { place: (&load.location).into(), load });
            } else {
                print_load(load, console);
            }
        }
        summarise(&report, console);
        Ok(())
    }
}

fn object_parts(path: &Path, console: &mut Console) -> anyhow::Result<()> {
    let (file, parts) = (path.to_string_lossy(), ocarina::read_object_parts(path)?);
    let row = |part: &ObjectPart| {
        let reads = if let ObjectPart::DisplayList(list) = part { &list.reads[..] } else { &[] };
        let reads: Vec<_> =
            reads.iter().map(|(segment, content)| format!("{segment:02X} as {content}")).collect();
        [format!("0x{:06X}", part.offset()), part.to_string(), reads.join(", ")]
    };
    if console.is_json() {
        parts.iter().for_each(|part| console.json(&PartRow { file: &file, part }));
    } else if !parts.is_empty() {
        console.table(&["offset", "part", "reads"], &parts.iter().map(row).collect::<Vec<_>>());
    }
    let lists = parts.iter().filter(|part| matches!(part, ObjectPart::DisplayList(_))).count();
    let others = counted(parts.len() - lists, "other part");
    console.summary(format_args!("{} and {others}", counted(lists, "display list")));
    Ok(())
}

fn print_load(load: &Load, console: &mut Console) {
    let Load { location, layer, age, used, budget, slots, slot_limit, .. } = load;
    let scene = load.scene.map(|id| format!("scene {id:#04X}, ")).unwrap_or_default();
    let unusual = if load.is_usual { "" } else { " (not in ordinary play)" };
    let heading = format!("{location}: {scene}layer {layer}, {age}{unusual}");
    console.raw(&(console.paint(HEADING, &heading) + "\n"));

    let filled = (used * BAR).div_ceil(*budget.max(&1)).min(BAR) as usize;
    let bar = format!("[{:.<width$}]", "#".repeat(filled), width = BAR as usize);
    let unknown = if slots.iter().any(|slot| slot.size.is_none()) { "at least " } else { "" };
    let rest = |used: &u64| {
        format!("{:#X} {}", used.abs_diff(*budget), if used > budget { "OVER" } else { "free" })
    };
    let over = if slots.len() > *slot_limit { ", OVER" } else { "" };
    let count = format!("{} of {slot_limit} slots{over}", slots.len());
    let line = format!("{bar} {unknown}{used:#X} of {budget:#X} bytes, {}; {count}", rest(used));
    let style = |is_bad| if is_bad { BAD } else { Default::default() };
    console.raw(&(console.paint(style(load.overflows), &line) + "\n"));

    let row = |(place, slot): (usize, &ocarina::Slot)| {
        let start =
            load.address.map(|start| format!(" ({:#X})", start + slot.offset)).unwrap_or_default();
        let kind = match (slot.is_permanent, load.inherits) {
            (true, _) => " (permanent)",
            (_, true) => " (from the room before)",
            _ => "",
        };
        [
            place.to_string(),
            format!("0x{:06X}{start}", slot.offset),
            slot.size.map_or("unknown".into(), |size| format!("0x{size:05X}")),
            slot.size_source().unwrap_or("-".into()),
            format!("{}{kind}", slot.name),
        ]
    };
    let rows: Vec<_> = slots.iter().enumerate().map(row).collect();
    console.table(&["slot", "offset", "size", "size from", "object"], &rows);
    let pause = &load.pause_screen;
    let line = format!("the pause screen reuses {pause:#X} bytes, {}", rest(pause));
    console.raw(&(console.paint(style(pause > budget), &line) + "\n"));
    load.notes().for_each(|note| console.line(note));
    console.line("");
}

fn summarise(report: &Report, console: &mut Console) {
    console.summary(format_args!("sizes from {}", report.size_sources()));
    let over = report.loads.iter().filter(|load| load.overflows).count();
    console.summary(format_args!("overflows: {over} in {}", counted(report.loads.len(), "case")));

    let slots = report.loads.iter().flat_map(|load| &load.slots);
    let unknown: BTreeSet<_> = slots.filter(|it| it.size.is_none()).map(|it| &*it.name).collect();
    if !unknown.is_empty() {
        let names = Vec::from_iter(unknown).join(", ");
        console.note(format_args!(
            "counted as empty, for want of a size: {names}; give --rom, or the project's folder"
        ));
    }
    if report.loads.iter().any(|load| !load.has_scene) {
        console.note("a room's scene was not found, so its second keep is not counted");
    }
    if report.has_z64rom_budget {
        console.note(
            "this is a z64rom project, so the budget is that of its engine; --budget sets another",
        );
    }
}
