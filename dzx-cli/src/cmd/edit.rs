//! `dzx set`, `dzx add`, `dzx remove` and `dzx apply`: each makes patches, and one engine runs them.

use std::path::{Path, PathBuf};

use dzx_core::{
    Schemas,
    patch::{Command, Options, Patch},
};

use crate::{console::Console, editing::EditArgs};

const SET: &str = "\
A value is written as in layout text. FIELD+=N and FIELD-=N change a number. 'FIELD=Free()' takes a
flag that nothing uses, and 'FIELD=Masked(0xFF00, 0x2A00)' sets only some bits. An actor
whose new name is of another class starts from that class's defaults.

Examples:
  dzx set Room44.arc --where \"name = takara3\" item_id=PieceOfHeart --in-place
  dzx set game.iso --stage sea --room 26 --where \"chunk = PLYR and spawn_id = 1\" pos.z+=1000 -o mod/
  dzx set stages/ --where \"name = Bk\" --all weapon=Machete --dry-run
  dzx set Room2.arc --floor \"100,0,-250\" --radius 150 --cut exit=3 --in-place";

const ADD: &str = "\
Whatever the entry leaves out takes the actor's default, except that a chest or a spawn point gets
its file's room. The chunk is made if it is missing. In Skyward Sword, a new actor gets an unused id
and its name and archives are listed in OBJN and ARCN; in Ocarina of Time its objects are listed.

Examples:
  dzx add Room44.arc --chunk ACTR \"(name: Bk, pos: (0, 500, 0))\" --in-place
  dzx add . --stage sea --room 44 --chunk TRES \"(name: takara3, params: (opened_flag: Free()))\"";

const REMOVE: &str = "\
Removing from a table that others point into renumbers them, in all of the stage's files and their
collision. It is refused while something points at the entry. It is also refused if rooms or
collision that may point into the table are neither in SOURCE, beside it nor in the --baseline.
A chunk that loses its last entry is removed.

Examples:
  dzx remove Room3.arc --where \"name = AND_SW2\" --in-place
  dzx remove Room3.arc --where \"name = AND_SW2\" --blank --in-place
  dzx remove game/ --stage sea --room none --where \"chunk = EVNT and index = 4\" --dry-run";

const APPLY: &str = "\
Patches run in the order given, and either all of their changes are written or none.

Examples:
  dzx apply game.iso better-chests.ron -o mod.iso
  dzx apply game/ one.ron two.ron --var hard=true -o mod/
  dzx apply Room44.arc mod.ron --dry-run";

// Which entries an edit works on.
#[derive(clap::Args)]
#[group(skip)]
struct SelectArgs {
    /// The entry, as `dzx find` would pick it; exactly one has to match
    #[arg(long = "where", value_name = "QUERY", required = true)]
    query: Option<String>,

    /// Take every match, of which there has to be one at least
    #[arg(long, conflicts_with_all = ["count", "nth"])]
    all: bool,

    /// Expect so many matches
    #[arg(long, value_name = "N")]
    count: Option<u32>,

    /// Take only this one of the matches, from 0
    #[arg(long, value_name = "N")]
    nth: Option<u32>,

    /// Refuse unless the field has this value now
    #[arg(long, value_name = "FIELD=VALUE")]
    old: Vec<String>,
}

// Collision, picked by a point in place of a query.
#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("point").conflicts_with_all(["query", "all", "count", "nth"])))]
struct SurfaceArgs {
    /// Change the surface of the floor at this point
    #[arg(long, value_name = "X,Y,Z", group = "point", allow_hyphen_values = true)]
    floor: Option<String>,

    /// Change the surface of the wall that is nearest to this point
    #[arg(long, value_name = "X,Y,Z", group = "point", allow_hyphen_values = true)]
    wall: Option<String>,

    /// Take the triangles within this distance, not the whole flat face or zone
    #[arg(long, value_name = "UNITS", requires = "point")]
    radius: Option<String>,

    /// Cut the triangles along a square of that radius
    #[arg(long, requires = "radius")]
    cut: bool,
}

/// Change fields of the entries that a query picks, or of the floor or wall at a point
#[derive(clap::Args)]
#[command(after_long_help = SET)]
#[command(mut_arg("query", |it| it.required(false).required_unless_present("point")))]
pub struct Set {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// The fields and their new values
    #[arg(value_name = "FIELD=VALUE", required = true)]
    fields: Vec<String>,

    #[command(flatten)]
    selecting: SelectArgs,

    #[command(flatten)]
    surface: SurfaceArgs,

    #[command(flatten)]
    editing: EditArgs,
}

/// Add an entry to a chunk
#[derive(clap::Args)]
#[command(after_long_help = ADD)]
pub struct Add {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// The entry, as layout text writes it
    entry: String,

    /// The chunk that gets it
    #[arg(long, value_name = "MAGIC", required_unless_present_any = ["list", "query"])]
    chunk: Option<String>,

    /// Add it to this list, such as `points` or `actions`, of the entry that --where picks
    #[arg(long, value_name = "NAME", requires = "query")]
    list: Option<String>,

    /// The entry that has the list, as `dzx find` would pick it
    #[arg(long = "where", value_name = "QUERY", requires = "list")]
    query: Option<String>,

    /// The layer of that chunk; `none` is the one that always loads
    #[arg(long, value_name = "N")]
    layer: Option<String>,

    /// Put it before the entry with this index, or the action or actor with this name, not last
    #[arg(long, value_name = "INDEX")]
    before: Option<String>,

    /// Add it to every layout of the source, not just the only one
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    editing: EditArgs,
}

/// Remove the entries that a query picks
#[derive(clap::Args)]
#[command(after_long_help = REMOVE)]
pub struct Remove {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    #[command(flatten)]
    selecting: SelectArgs,

    /// Empty the actor's name instead, so that the entries after it keep their indexes
    #[arg(long)]
    blank: bool,

    #[command(flatten)]
    editing: EditArgs,
}

/// Apply patches
#[derive(clap::Args)]
#[command(after_long_help = APPLY)]
pub struct Apply {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// Patches in RON or JSON; - is standard input
    #[arg(value_name = "PATCH", required = true)]
    patches: Vec<PathBuf>,

    /// Give a variable of the patches a value
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,

    /// Take variables from a struct in RON or JSON; --var wins over it
    #[arg(long = "vars", value_name = "FILE")]
    variable_files: Vec<PathBuf>,

    #[command(flatten)]
    editing: EditArgs,
}

impl SelectArgs {
    fn command(&self, action: &str) -> Command {
        let mut command = Command::new(action);
        self.query.iter().for_each(|query| command.text("where", "--where", query));
        if self.all {
            command.term("count", "--count", "All");
        }
        self.count.inspect(|count| command.term("count", "--count", &count.to_string()));
        self.nth.inspect(|nth| command.term("nth", "--nth", &nth.to_string()));
        self.old.iter().for_each(|field| command.field("old", "--old", field));
        command
    }
}

impl Set {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = self.selecting.command("Set");
        let SurfaceArgs { floor, wall, radius, cut } = &self.surface;
        for (key, point) in [("floor", floor), ("wall", wall)] {
            let point = point.as_ref().map(|it| format!("({})", it.trim_matches(['(', ')', ' '])));
            point.inspect(|point| command.term(key, &format!("--{key}"), point));
        }
        radius.iter().for_each(|radius| command.term("radius", "--radius", radius));
        if *cut {
            command.term("cut", "--cut", "true");
        }
        self.fields.iter().for_each(|field| command.field("new", "", field));
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Add {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = Command::new("Add");
        self.chunk.inspect(|chunk| command.text("chunk", "--chunk", chunk));
        self.query.inspect(|query| command.text("where", "--where", query));
        self.list.inspect(|list| command.text("list", "--list", list));
        command.term("entry", "", &self.entry);
        self.layer.inspect(|layer| command.term("layer", "--layer", layer));
        self.before.inspect(|before| match before.parse::<u32>() {
            Ok(_) => command.term("before", "--before", before),
            Err(_) => command.text("before", "--before", before),
        });
        if self.all {
            command.term("count", "--count", "All");
        }
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Remove {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = self.selecting.command("Remove");
        command.term("blank", "--blank", &self.blank.to_string());
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Apply {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json_with_mistakes(self.editing.json);
        let patches = console.keep_good(self.patches.iter().map(Patch::open));
        if console.has_failed() {
            return Ok(());
        }
        let mut options = Options::default();
        self.variable_files.iter().try_for_each(|path| options.open_variables(path))?;
        self.variables.iter().try_for_each(|variable| options.read_variable(variable))?;
        let inputs: Vec<&Path> =
            self.patches.iter().chain(&self.variable_files).map(|it| &**it).collect();
        let variables: String = self.variables.iter().flat_map(|it| [" --var ", it]).collect();
        let job = self.editing.job(&format!("apply{variables}"), &self.source, &inputs);
        self.editing.run(&job, &patches, options, schemas, console)
    }
}
