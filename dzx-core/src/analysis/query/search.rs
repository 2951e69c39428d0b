//! A checked search of whole sources.

use super::{EntryRef, Place, Query};
use crate::{
    Game,
    diagnostic::{Diagnostic, Diagnostics, Error},
    model::schema::GameSchema,
    project::{Location, Project},
};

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

impl Query {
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
        for clause in self.comparisons() {
            let wrong = |it: Diagnostics| {
                vec![Diagnostic::error(clause.subject.span.clone(), it.to_string())]
            };
            clause.subject.read_objects(sources).map_err(wrong)?;
        }
        let scan = |source: &Project| {
            source.scan(|found| {
                let (layout, location) = (found.read::<crate::Layout>()?, found.location());
                let (place, schema) = (Place::of(&layout, location), layout.schema());
                if !wanted(place) {
                    return Ok((schema, Vec::new(), Vec::new()));
                }
                let unread = layout.hex_chunks().filter(|chunk| chunk.schema().is_some());
                let unread = unread.map(|chunk| (location.clone(), chunk.name())).collect();
                let sites = self.find(&layout, place);
                Ok((schema, sites.iter().map(|at| each(location, at)).collect(), unread))
            })
        };
        let mut all = Search {
            matches: Vec::new(),
            games: Vec::new(),
            errors: Vec::new(),
            unread: Vec::new(),
        };
        let mut met = [None; Game::ALL.len()];
        for result in sources.iter().flat_map(scan) {
            match result {
                Ok((schema, matches, unread)) => {
                    met[schema.game() as usize] = Some(schema);
                    all.matches.extend(matches);
                    all.unread.extend(unread);
                }
                Err(error) => all.errors.push(error),
            }
        }
        all.games.extend(met.into_iter().flatten());
        if !all.games.is_empty() {
            self.check(&all.games)?;
        }
        Ok(all)
    }
}
