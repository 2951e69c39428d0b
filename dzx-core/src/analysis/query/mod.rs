//! The query language, which picks entries by what they mean. `docs/reference/queries.md` describes it.
//!
//! ```
//! use dzx_core::{Game, Kind, Layout, Schemas, query::{Place, Query}};
//!
//! let mut room = Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room));
//! room.table_or_add("ACTR", None)?.add_actor("kusax7")?;
//! room.table_or_add("ACTR", Some(2))?.add_actor("Bk")?;
//!
//! let query = Query::parse(r#"stage = sea and name ~ "kusa*""#).expect("sound syntax");
//! query.check(&[room.schema()]).expect("names that the game has");
//! let found = query.find(&room, Place::new(&room, Some("sea"), Some(44)));
//! assert_eq!(found.len(), 1);
//! assert_eq!(found[0].address(), r#"stage = "sea" and room = 44 and chunk = "ACTR" and index = 0"#);
//! # Ok::<(), dzx_core::layout::Error>(())
//! ```

mod cell;
mod clause;
mod column;
mod fact;
mod field_test;
mod index;
mod parse;
mod validate;

use std::{collections::BTreeMap, fmt, sync::Arc};

pub use cell::Cell;
pub use column::Column;
pub(crate) use fact::FACTS;
pub(crate) use index::{ColumnIndex, Lookup};
use itertools::Itertools;

pub(crate) use crate::analysis::entry_ref::Item;
pub use crate::analysis::entry_ref::{EntryRef, Place};
use crate::{
    Layout,
    diagnostic::{Diagnostic, Diagnostics, Error},
    formats::MemberKind,
    model::{
        layout::Chunk,
        schema::{GameSchema, Storage},
    },
    project::{Location, Project},
};
use clause::Clause;

/// A test of entries. It is cheap to clone, can be shared between threads, and displays as it was
/// written.
#[derive(Clone, Debug)]
pub struct Query {
    text: Arc<str>,
    root: Arc<Node>,
    /// It tests `name`, so a list of names is searched only if it also asks for that chunk.
    skips_name_lists: bool,
}

/// What a [search](Query::search) found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Search<T> {
    /// What was made of each match, in the order of the sources, their paths and their entries.
    pub matches: Vec<T>,
    /// The games that the layouts are of.
    pub games: Vec<&'static GameSchema>,
    /// The files that could not be read.
    pub errors: Vec<Error>,
    /// The file and the name of each chunk that could not be decoded, and so was not searched.
    pub unread: Vec<(Location, String)>,
}

#[derive(Debug)]
enum Node {
    All(Vec<Node>),
    Any(Vec<Node>),
    Not(Box<Node>),
    Near { centre: [f64; 3], radius: f64 },
    Compare(Box<Clause>),
}

impl Query {
    /// Shows mistakes at their places in its text.
    pub fn locate(&self, mistakes: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics::new("query", &self.text, mistakes)
    }

    /// Reads a query. Its names and values are validated by [`Self::check`], once the game is known.
    ///
    /// # Errors
    /// The syntax is wrong. Spans count the bytes of `text`.
    pub fn parse(text: &str) -> Result<Self, Vec<Diagnostic>> {
        let root = parse::query(text).map_err(|mistake| vec![mistake])?;
        let query = Self { text: text.into(), root: Arc::new(root), skips_name_lists: false };
        let skips_name_lists = query.clauses().iter().any(|it| it.column.written() == "name");
        Ok(Self { skips_name_lists, ..query })
    }

    /// Searches lists of names too, if the caller has picked the chunks.
    pub(crate) fn with_name_lists(self, is_picked: bool) -> Self {
        Self { skips_name_lists: self.skips_name_lists && !is_picked, ..self }
    }

    /// Makes sure that each comparison means something in one of these games. Without this, a
    /// misspelt name just matches nothing. It costs least after the query has been used.
    ///
    /// # Errors
    /// A name that none of the games has, or a value that no field of that name can hold.
    pub fn check(&self, games: &[&'static GameSchema]) -> Result<(), Vec<Diagnostic>> {
        let clauses = self.clauses().into_iter();
        let mistakes = clauses.filter_map(|it| validate::clause(it, games)).collect_vec();
        if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
    }

    /// Warnings that may explain why nothing matched: names of actors and stages that are allowed,
    /// but that the retail games do not have, and properties of events that were not searched.
    pub fn warnings(&self, games: &[&'static GameSchema]) -> Vec<Diagnostic> {
        let clauses = self.clauses();
        let unsearched = clauses.iter().filter(|_| self.member_kinds().next().is_none());
        let unsearched =
            unsearched.filter_map(|it| validate::property(&it.column, &self.text, games));
        clauses.iter().flat_map(|it| validate::warnings(it, games)).chain(unsearched).collect()
    }

    /// Whether it holds for one entry.
    pub fn matches(&self, at: &EntryRef) -> bool {
        let is_asked_for = || self.clauses().iter().any(|it| it.picks_chunk_of(at));
        self.root.holds(at) && (!self.skips_name_lists || !is_name_list(at.chunk) || is_asked_for())
    }

    /// The entries of a layout for which it holds. The items of an entry's lists, such as the
    /// points of a path, are tried when the entry itself does not match. Unlike [`Self::search`],
    /// this does not [check](Self::check) the query.
    pub fn find<'a>(&self, layout: &'a Layout, place: Place<'a>) -> Vec<EntryRef<'a>> {
        let mut found = Vec::new();
        place.sites(layout).for_each(|at| self.outermost(at, &mut |at| found.push(at)));
        found
    }

    /// Calls `each` with every match in the layouts whose place is `wanted`, on all cores.
    ///
    /// # Errors
    /// The query fails its [check](Self::check) for the games that were met.
    pub fn search<T: Send>(
        &self,
        sources: &[Project],
        wanted: impl Fn(Place) -> bool + Sync,
        each: impl Fn(&Location, &EntryRef) -> T + Sync,
    ) -> Result<Search<T>, Vec<Diagnostic>> {
        let all = |location: &_, _: &_, found: &[EntryRef]| {
            found.iter().map(|at| each(location, at)).collect()
        };
        self.search_layouts(sources, wanted, all)
    }

    /// As [`search`](Self::search), calling `each` once with all the matches of a layout.
    ///
    /// # Errors
    /// As for that.
    pub fn search_layouts<T: Send>(
        &self,
        sources: &[Project],
        wanted: impl Fn(Place) -> bool + Sync,
        each: impl Fn(&Location, &Layout, &[EntryRef]) -> Vec<T> + Sync,
    ) -> Result<Search<T>, Vec<Diagnostic>> {
        self.prepare(sources)?;
        let scan = |source: &Project| {
            source.including(self.member_kinds()).scan(|found| {
                let (layout, location) = (found.read()?, found.location());
                let (place, schema) = (Place::of(&layout, location), layout.schema());
                if !wanted(place) {
                    return Ok((schema, Vec::new(), Vec::new()));
                }
                let unread = layout.hex_chunks().filter(|chunk| chunk.schema().is_some());
                let unread = unread.map(|chunk| (location.clone(), chunk.name())).collect();
                let sites = self.find(&layout, place);
                Ok((schema, each(location, &layout, &sites), unread))
            })
        };
        let (read, errors): (Vec<_>, _) = sources.iter().flat_map(scan).partition_result();
        let (mut games, mut matches, mut unread) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (schema, own_matches, own_unread) in read {
            games.insert(schema.game() as usize, schema);
            matches.extend(own_matches);
            unread.extend(own_unread);
        }
        let games = games.into_values().collect_vec();
        if !games.is_empty() {
            self.check(&games)?;
        }
        Ok(Search { matches, games, errors, unread })
    }

    /// Reads what its columns need from `sources` besides layouts.
    pub(crate) fn prepare(&self, sources: &[Project]) -> Result<(), Vec<Diagnostic>> {
        for clause in self.clauses() {
            let wrong = |it: Diagnostics| {
                vec![Diagnostic::error(clause.column.span.clone(), it.to_string())]
            };
            clause.column.read_objects(sources).map_err(wrong)?;
        }
        Ok(())
    }

    /// What it asks about, besides the place: the columns that show why an entry matched.
    pub fn columns(&self) -> Vec<Column> {
        let columns = self.clauses().into_iter().map(|clause| &clause.column);
        columns.filter(|it| !it.is_address()).unique_by(|it| it.title()).cloned().collect()
    }

    /// The kinds of member that a search reads for it, besides those that its sources show.
    pub fn member_kinds(&self) -> impl Iterator<Item = MemberKind> + use<> {
        let asks = |clause: &&Clause| clause.asks_for_events() || clause.asks_for_event_role();
        self.clauses().iter().any(asks).then_some(MemberKind::Events).into_iter()
    }

    /// Whether it asks for something that only an event list has.
    pub fn asks_for_events(&self) -> bool {
        self.clauses().iter().any(|clause| clause.asks_for_events())
    }

    /// The query as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Visits the entry if it matches, and otherwise the items of its lists that do.
    pub(crate) fn outermost<'a>(&self, at: EntryRef<'a>, visit: &mut impl FnMut(EntryRef<'a>)) {
        if self.matches(&at) {
            visit(at);
        } else {
            at.items().for_each(|item| self.outermost(item, visit));
        }
    }

    /// What every match has, as far as an index can answer for it.
    pub(crate) fn lookups(&self) -> Vec<Lookup<'_>> {
        let (mut found, mut pending) = (Vec::new(), vec![&*self.root]);
        while let Some(node) = pending.pop() {
            match node {
                Node::All(nodes) => pending.extend(nodes),
                Node::Any(nodes) if nodes.len() == 1 => pending.extend(nodes),
                Node::Compare(clause) => found.push(&**clause),
                _ => {}
            }
        }
        Lookup::of_all(&found)
    }

    fn clauses(&self) -> Vec<&Clause> {
        let (mut found, mut pending) = (Vec::new(), vec![&*self.root]);
        while let Some(node) = pending.pop() {
            match node {
                Node::All(nodes) | Node::Any(nodes) => pending.extend(nodes.iter().rev()),
                Node::Not(node) => pending.push(node),
                Node::Near { .. } => {}
                Node::Compare(clause) => found.push(&**clause),
            }
        }
        found
    }
}

/// Reads names with commas between them: `name, pos.y, params & 0xFF`.
///
/// # Errors
/// The syntax is wrong. Spans count the bytes of `text`.
pub fn parse_columns(text: &str) -> Result<Vec<Column>, Vec<Diagnostic>> {
    parse::columns(text).map_err(|mistake| vec![mistake])
}

/// Makes sure that one of these games has the name of each column.
///
/// # Errors
/// None has.
pub fn check_columns(
    columns: &[Column],
    games: &[&'static GameSchema],
) -> Result<(), Vec<Diagnostic>> {
    let mistakes = columns.iter().filter_map(|it| validate::column(it, games)).collect_vec();
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
}

/// The groups to which an entry belongs when entries are counted by `columns`: one for each choice
/// among its values. A column that it lacks is `None`.
pub fn groups(columns: &[Column], at: &EntryRef) -> Vec<Vec<Option<Cell>>> {
    let choices = |column: &Column| column.cells(at).into_iter().map(Some).pad_using(1, |_| None);
    columns.iter().map(choices).multi_cartesian_product().collect()
}

/// Whether a chunk only lists what to load, as `OBJN` does, so that `name` does not mean its rows.
/// In format 1 it did.
pub(crate) fn is_name_list(chunk: &Chunk) -> bool {
    chunk.storage() == Storage::Strings
        && chunk.table().is_some_and(|it| it.record().schema().format() > 1)
}

impl Node {
    fn holds(&self, at: &EntryRef) -> bool {
        match self {
            Self::All(nodes) => nodes.iter().all(|node| node.holds(at)),
            Self::Any(nodes) => nodes.iter().any(|node| node.holds(at)),
            Self::Not(node) => !node.holds(at),
            Self::Near { centre, radius } => at.entry.position().is_some_and(|position| {
                let steps = position.iter().zip(centre).map(|(&from, to)| f64::from(from) - to);
                steps.map(|step| step * step).sum::<f64>() <= radius * radius
            }),
            Self::Compare(clause) => clause.holds(at),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Query;

    /// Without these a patch still gives the right result, so nothing else would notice.
    #[test]
    fn what_every_match_has_is_looked_up() {
        let text = "pos.x > 1 and (name = Bk) and (layer = 1 or layer = 2) and pos.x < 9 and not index = 3";
        let query = Query::parse(text).unwrap();
        assert_eq!(Vec::from_iter(query.lookups().iter().map(|it| it.column())), ["name", "pos.x"]);
    }
}
