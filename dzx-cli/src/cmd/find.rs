//! `dzx find`

use std::{borrow::Cow, collections::BTreeMap, path::PathBuf};

use dzx_core::{
    Kind, Schemas, Value, binary,
    diagnostic::Diagnostics,
    project::Location,
    query::{self, Cell, Column, EntryRef, Query},
    schema::Magic,
    text,
};
use serde::{Serialize, Serializer};

use crate::{
    args::{IncludeArgs, SourceArgs},
    console::{Console, Place},
    table::Rows,
};

const EXAMPLES: &str = r#"A QUERY is comparisons (= != < <= > >=, in (…), ~ for a pattern) joined by and, or, not and
brackets. It names a field (item_id, pos.x, params & 0xFF), the place (stage, room, chunk, layer,
index), class, or a role (switch, item, path, exit), meaning any field that refers to one.
near(x, y, z, radius) tests distance.

Examples:
  dzx find "stage = sea and room = 44 and name ~ kusa*" game.rvz
  dzx find "item = PieceOfHeart" game.rvz --skip-test-stages
  dzx find "switch = 0x2A" game.rvz --stage sea      in whatever bits each actor keeps it
  dzx find "name = Bk" game.rvz --fields "params,rot.z" --tsv
  dzx find "category = Enemy" game.rvz --by name     a census

Exit codes: 0 something matched; 1 nothing did; 2 a mistake in the query, or a file that cannot be read."#;

/// Show the entries that match a query
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Find {
    /// What to look for, such as 'name = Bk and room = 3'
    query: String,

    /// Layouts, archives, folders or disc images; - is standard input
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// Show these fields, places or roles, with commas between them
    #[arg(long, value_name = "NAMES", conflicts_with_all = ["by", "count"])]
    fields: Option<String>,

    /// Show each distinct value of these, and how many matches have it
    #[arg(long, value_name = "NAMES", visible_alias = "distinct")]
    by: Option<String>,

    /// Print only the number of matches
    #[arg(long, conflicts_with = "by")]
    count: bool,

    /// Leave out the stages that the retail game never enters
    #[arg(long)]
    skip_test_stages: bool,

    /// Print a line of JSON for each match or group
    #[arg(long)]
    json: bool,

    /// Separate the columns by tabs, and always show the same ones
    #[arg(long, conflicts_with = "json")]
    tsv: bool,

    #[command(flatten)]
    reading: SourceArgs,

    #[command(flatten)]
    include: IncludeArgs,
}

const ADDRESS: [&str; 7] = ["file", "stage", "room", "chunk", "layer", "index", "name"];

/// As much of a match as is to be printed.
enum Match {
    Counted,
    Groups(Vec<Vec<Option<Cell>>>),
    Json(String),
    /// Its row, and whether stage and room fail to tell which file it is.
    Row(Rows, bool),
}

/// A match, without its `fields`.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    chunk: Magic,
    layer: Option<u8>,
    index: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    within: Vec<(&'static str, usize)>,
    offset: Option<usize>,
    address: String,
}

#[derive(Serialize)]
struct GroupReport<'a> {
    count: usize,
    fields: Named<'a>,
}

/// Cells by their columns' names. One that the entry lacks is left out.
struct Named<'a>(Vec<(&'a str, Cells)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Cells {
    One(Value<'static>),
    Many(Vec<Value<'static>>),
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cells)| (name, cells)))
    }
}

impl Find {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let in_query = |list| Diagnostics::new("query", &self.query, list);
        let query = Query::parse(&self.query).map_err(in_query)?;
        let (option, names) = match (&self.by, &self.fields) {
            (Some(names), _) => ("--by", &**names),
            (_, names) => ("--fields", names.as_deref().unwrap_or("pos")),
        };
        let in_names = |list| Diagnostics::new(option, names, list);
        let named = query::parse_columns(names).map_err(in_names)?;
        let columns = self.columns(&query, &named);

        let sources: Vec<_> = self
            .sources
            .iter()
            .map(|it| self.reading.open(it, schemas, console).map(|it| self.include.apply(it)))
            .collect();
        let sources = console.keep_good(sources);
        let mut lacks_objects = false;
        for column in query.columns().iter().chain(&columns) {
            lacks_objects |= column.read_objects(&sources)?;
        }
        let wanted = |place: query::Place| !(self.skip_test_stages && place.is_test_stage());
        let search = query.search_layouts(&sources, wanted, |location, layout, sites| {
            let offsets = (self.json && !sites.is_empty()).then(|| binary::offsets(layout).ok());
            let offset = |site: &EntryRef| {
                offsets.as_ref()?.as_ref()?.get(site.chunk, site.index, &site.item_path())
            };
            sites.iter().map(|site| self.show((location, offset(site)), site, &columns)).collect()
        });
        let query::Search { matches: found, games, errors, unread, .. } =
            search.map_err(in_query)?;
        errors.into_iter().for_each(|error| console.error(error));
        if games.is_empty() {
            return Ok(());
        }
        query::check_columns(&named, &games).map_err(in_names)?;

        for (file, chunk) in unread {
            console.warning(format_args!(
                "{file}: {chunk} could not be decoded, and was not searched"
            ));
        }
        if lacks_objects {
            console.warning("actors whose object files were not given may read more segments; search a ROM, or a project with its objects");
        }
        let count = found.len();
        if count == 0 {
            console.answer_no();
            console.diagnostics(&in_query(query.warnings(&games)));
        }
        match () {
            () if self.count && self.json => console.json(&BTreeMap::from([("count", count)])),
            () if self.count => console.line(count),
            () if count == 0 => console.note("nothing matches"),
            () => self.print(found, &columns, console),
        }
        Ok(())
    }

    /// Without `--fields`, what the query asks about comes first.
    fn columns(&self, query: &Query, named: &[Column]) -> Vec<Column> {
        let is_chosen = self.fields.is_some() || self.by.is_some();
        // The column `name` has the keys of an event's items already.
        let is_key = |it: &Column| {
            query.asks_for_events() && ["event", "actor", "action"].contains(&it.title())
        };
        let asked = query.columns().into_iter().filter(|it| !is_chosen && !is_key(it));
        let mut columns: Vec<Column> = Vec::new();
        for column in asked.chain(named.iter().cloned()) {
            let is_shown = self.by.is_none() && !self.json && ADDRESS.contains(&column.title());
            if !is_shown && columns.iter().all(|known| known.title() != column.title()) {
                columns.push(column);
            }
        }
        columns
    }

    fn show(
        &self,
        (location, offset): (&Location, Option<usize>),
        site: &EntryRef,
        columns: &[Column],
    ) -> Match {
        match () {
            () if self.count => Match::Counted,
            () if self.by.is_some() => Match::Groups(query::groups(columns, site)),
            () if self.json => {
                Match::Json(self.json_of(&report(location, offset, site), site, columns))
            }
            () => {
                let query::Place { stage, room, kind, .. } = site.place;
                let usual = if room.is_some() { Kind::Room } else { Kind::Stage };
                let is_told = kind == Some(usual) || kind == Some(Kind::Events);
                Match::Row(row(location, site, columns), stage.is_none() || !is_told)
            }
        }
    }

    fn json_of(&self, report: &Report, site: &EntryRef, columns: &[Column]) -> String {
        let fields = if self.fields.is_some() {
            let named = columns.iter().filter_map(|column| {
                let mut values = column.cells(site).into_iter().map(|cell| cell.value);
                let cells = match column.is_multiple(site) {
                    true => Cells::Many(values.collect()),
                    false => Cells::One(values.next_back()?),
                };
                Some((column.title(), cells))
            });
            to_json(&Named(named.collect()))
        } else {
            let options = text::Options { json: true, ..text::Options::default() };
            text::write_entry(site.entry, None, 0, &options)
        };
        // The entry is JSON already, so it goes in as text. The items of its lists are on lines of
        // their own, and strings hold no line ends.
        let head = to_json(report);
        let mut line = String::with_capacity(head.len() + fields.len() + 12);
        line.extend([&head[..head.len() - 1], ",\"fields\":"]);
        line.extend(fields.split('\n').map(str::trim_start).chain(["}"]));
        line
    }

    fn print(&self, found: Vec<Match>, columns: &[Column], console: &mut Console) {
        let (mut rows, mut groups) = (Vec::new(), BTreeMap::<_, usize>::new());
        let mut needs_file = self.sources.len() > 1;
        for shown in found {
            match shown {
                Match::Counted => {}
                Match::Groups(own) => {
                    own.into_iter().for_each(|it| *groups.entry(it).or_default() += 1)
                }
                Match::Json(line) => console.json_text(&line),
                Match::Row(row, is_unclear) => {
                    rows.push(row);
                    needs_file |= is_unclear;
                }
            }
        }
        let names = || columns.iter().map(Column::title);
        for (group, count) in groups {
            if self.json {
                let named = names()
                    .zip(group)
                    .filter_map(|(name, cell)| Some((name, Cells::One(cell?.value))));
                console.json(&GroupReport { count, fields: Named(named.collect()) });
            } else {
                let cells =
                    group.into_iter().map(|cell| cell.map(|cell| cell.text).unwrap_or_default());
                rows.push(Rows::of(&Vec::from_iter(cells.chain([count.to_string()]))));
            }
        }
        let headings: Vec<_> = match self.by {
            Some(_) => names().chain(["count"]).collect(),
            None => ADDRESS.into_iter().chain(names()).collect(),
        };
        // A column that nobody asked for is left out if it is empty.
        let is_shown = |column: usize, is_used: bool| {
            let is_added =
                column < ADDRESS.len() || self.fields.is_none() && column + 1 == headings.len();
            self.by.is_some() || !is_added || (column > 0 || needs_file) && is_used
        };
        if self.tsv {
            console.tabbed(&headings, &rows);
        } else if !self.json {
            console.aligned(&headings, &rows, is_shown, "-");
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn report<'a>(location: &'a Location, offset: Option<usize>, site: &EntryRef) -> Report<'a> {
    Report {
        place: location.into(),
        chunk: site.chunk.magic(),
        layer: site.chunk.layer(),
        index: site.index,
        within: site.item_path(),
        offset,
        address: site.address(),
    }
}

fn row(location: &Location, site: &EntryRef, columns: &[Column]) -> Rows {
    let number =
        |number: Option<u8>| number.map(|it| Cow::from(it.to_string())).unwrap_or_default();
    let address = [
        location.path().into(),
        location.stage().unwrap_or_default().into(),
        number(location.room()),
        site.chunk.magic().to_string().into(),
        number(site.chunk.layer()),
        site.label().into(),
        site.name_text().unwrap_or_default(),
    ];
    Rows::of(&Vec::from_iter(address.into_iter().chain(columns.iter().map(|it| it.text(site)))))
}
