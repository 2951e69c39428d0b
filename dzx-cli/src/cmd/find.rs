//! `dzx find`

use std::{collections::BTreeMap, path::PathBuf};

use dzx_core::{
    Kind, Schemas,
    diagnostic::{Diagnostic, Diagnostics, printable},
    query::{self, Cell, Column, Query, Site},
    schema::Magic,
    source::Location,
    text,
};
use serde::{Serialize, Serializer};

use crate::{
    args::SourceArgs,
    console::{Console, Place},
};

const EXAMPLES: &str = r#"A QUERY is comparisons (= != < <= > >=, in (…), ~ for a pattern) joined by and, or, not and
brackets. It names a field (item_id, pos.x, params & 0xFF), the place (stage, room, chunk, layer,
index), class, or a role (switch, item, path, exit), meaning any field that refers to one.
near(x, y, z, radius) tests distance.

Examples:
  dzx find 'stage = sea and room = 44 and name ~ "kusa*"' game.rvz
  dzx find 'item = PieceOfHeart' game.rvz --skip-test-stages
  dzx find 'switch = 0x2A' game.rvz --stage sea      in whatever bits each actor keeps it
  dzx find 'name = Bk' game.rvz --fields params,rot.z --tsv
  dzx find 'category = Enemy' game.rvz --by name     a census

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
}

const ADDRESS: [&str; 7] = ["file", "stage", "room", "chunk", "layer", "index", "name"];

/// A match. Only the part that is to be printed is filled in.
#[derive(Default)]
struct Match {
    /// Stage and room do not tell which file it is.
    needs_file: bool,
    row: Vec<String>,
    json: String,
    groups: Vec<Vec<Option<Cell>>>,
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
    address: String,
}

#[derive(Serialize)]
struct GroupReport<'a> {
    count: usize,
    fields: Named<'a>,
}

/// Cells by their columns' names. One that the entry lacks is left out.
struct Named<'a>(Vec<(&'a str, Cells)>);

enum Cells {
    One(Cell),
    Many(Vec<Cell>),
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cells)| (name, cells)))
    }
}

impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::One(cell) => cell.value.serialize(serializer),
            Self::Many(cells) => serializer.collect_seq(cells.iter().map(|cell| &cell.value)),
        }
    }
}

impl Find {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let in_query = |list: Vec<Diagnostic>| Diagnostics::new("query", &self.query, list);
        let query = Query::parse(&self.query).map_err(in_query)?;
        let (option, names) = match (&self.by, &self.fields) {
            (Some(names), _) => ("--by", &**names),
            (_, names) => ("--fields", names.as_deref().unwrap_or("pos")),
        };
        let in_names = |list| Diagnostics::new(option, names, list);
        let named = Column::parse_list(names).map_err(in_names)?;
        let columns = self.columns(&query, &named);

        let sources =
            console.keep_good(self.sources.iter().map(|it| self.reading.open(it, schemas)));
        let wanted = |place: query::Place| !(self.skip_test_stages && place.is_test_stage());
        let search = query.search(&sources, wanted, |at, site| self.show(at, site, &columns));
        let query::Search { matches: found, games, errors, unread, .. } =
            search.map_err(in_query)?;
        errors.into_iter().for_each(|error| console.error(error));
        if games.is_empty() {
            return Ok(());
        }
        let mistakes: Vec<_> =
            named.iter().filter_map(|column| column.check(&games).err()).collect();
        if !mistakes.is_empty() {
            return Err(in_names(mistakes).into());
        }

        for (file, chunk) in unread {
            console.warning(format_args!(
                "{file}: {chunk} could not be decoded, and was not searched"
            ));
        }
        let count = found.len();
        if count == 0 {
            console.answer_no();
            console.diagnostics(&in_query(query.doubts(&games)));
        }
        match () {
            () if self.count && self.json => console.json(&BTreeMap::from([("count", count)])),
            () if self.count => console.line(count),
            () if count == 0 => console.note("nothing matches"),
            () if self.by.is_some() => self.print_groups(found, &columns, console),
            () if self.json => found.iter().for_each(|it| console.raw(&it.json)),
            () => self.print_rows(found, &columns, console),
        }
        Ok(())
    }

    /// Without `--fields`, what the query asks about comes first.
    fn columns(&self, query: &Query, named: &[Column]) -> Vec<Column> {
        let is_chosen = self.fields.is_some() || self.by.is_some();
        let asked = query.columns().into_iter().filter(|_| !is_chosen);
        let mut columns: Vec<Column> = Vec::new();
        for column in asked.chain(named.iter().cloned()) {
            let is_shown = self.by.is_none() && !self.json && ADDRESS.contains(&column.name());
            if !is_shown && columns.iter().all(|known| known.name() != column.name()) {
                columns.push(column);
            }
        }
        columns
    }

    fn show(&self, location: &Location, site: &Site, columns: &[Column]) -> Match {
        let query::Place { stage, room, kind, .. } = site.place;
        let usual = if room.is_some() { Kind::Room } else { Kind::Stage };
        let mut shown =
            Match { needs_file: stage.is_none() || kind != Some(usual), ..Match::default() };
        match () {
            () if self.count => {}
            () if self.by.is_some() => shown.groups = Column::groups(columns, site),
            () if self.json => self.add_json(location, site, columns, &mut shown.json),
            () => shown.row = row(location, site, columns),
        }
        shown
    }

    fn add_json(&self, location: &Location, site: &Site, columns: &[Column], out: &mut String) {
        let fields = if self.fields.is_some() {
            let named = columns.iter().filter_map(|column| {
                let mut cells = column.cells(site);
                let is_role = column.is_role(site);
                Some((
                    column.name(),
                    if is_role { Cells::Many(cells) } else { Cells::One(cells.pop()?) },
                ))
            });
            to_json(&Named(named.collect()))
        } else {
            let options = text::Options { json: true, ..text::Options::default() };
            text::write_entry(site.entry, None, 0, &options)
        };
        // The entry is JSON already, so it goes in as text. The items of its lists are on lines of
        // their own, and strings hold no line ends.
        let head = to_json(&report(location, site));
        out.extend([&head[..head.len() - 1], ",\"fields\":"]);
        out.extend(fields.split('\n').map(str::trim_start).chain(["}\n"]));
    }

    fn print_rows(&self, found: Vec<Match>, columns: &[Column], console: &mut Console) {
        let needs_file = self.sources.len() > 1 || found.iter().any(|it| it.needs_file);
        let mut rows: Vec<_> = found.into_iter().map(|it| it.row).collect();
        let mut headings: Vec<_> =
            ADDRESS.into_iter().chain(columns.iter().map(Column::name)).collect();
        let added =
            self.fields.is_none().then(|| headings.len() - 1).filter(|&last| last >= ADDRESS.len());
        for column in added.into_iter().chain((0..ADDRESS.len()).rev()).filter(|_| !self.tsv) {
            if (column == 0 && !needs_file) || rows.iter().all(|row| row[column].is_empty()) {
                headings.remove(column);
                rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self.print(&headings, rows, console);
    }

    fn print_groups(&self, found: Vec<Match>, columns: &[Column], console: &mut Console) {
        let counts = Column::count(found.into_iter().flat_map(|it| it.groups));
        let names = || columns.iter().map(Column::name);
        let mut rows = Vec::new();
        for (group, count) in counts {
            if self.json {
                let named =
                    names().zip(group).filter_map(|(name, cell)| Some((name, Cells::One(cell?))));
                console.json(&GroupReport { count, fields: Named(named.collect()) });
            } else {
                let cells =
                    group.into_iter().map(|cell| cell.map(|cell| cell.text).unwrap_or_default());
                rows.push(cells.chain([count.to_string()]).collect());
            }
        }
        if !self.json {
            self.print(&names().chain(["count"]).collect::<Vec<_>>(), rows, console);
        }
    }

    fn print(&self, headings: &[&str], mut rows: Vec<Vec<String>>, console: &mut Console) {
        if self.tsv {
            console.raw(&(headings.join("\t") + "\n"));
            for row in &rows {
                console.raw(
                    &(row.iter().map(|cell| printable(cell)).collect::<Vec<_>>().join("\t") + "\n"),
                );
            }
        } else {
            rows.iter_mut()
                .flatten()
                .filter(|cell| cell.is_empty())
                .for_each(|cell| cell.push('-'));
            console.table(headings, &rows);
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn report<'a>(location: &'a Location, site: &Site) -> Report<'a> {
    Report {
        place: location.into(),
        chunk: site.chunk.magic(),
        layer: site.chunk.layer(),
        index: site.index,
        within: site.within.iter().map(|item| (item.list.name(), item.index)).collect(),
        address: site.address(),
    }
}

fn row(location: &Location, site: &Site, columns: &[Column]) -> Vec<String> {
    let number = |number: Option<u8>| number.map(|number| number.to_string()).unwrap_or_default();
    let address = [
        location.path().to_owned(),
        location.stage().unwrap_or_default().to_owned(),
        number(location.room()),
        site.chunk.magic().to_string(),
        number(site.chunk.layer()),
        site.label(),
        site.name()
            .map(|name| Cell::new(name, site.entry.record().actor_field()).text)
            .unwrap_or_default(),
    ];
    let cells = columns.iter().map(|column| {
        let texts = column.cells(site).into_iter().map(|cell| cell.text);
        texts.reduce(|all, text| all + ", " + &text).unwrap_or_default()
    });
    address.into_iter().chain(cells).collect()
}
