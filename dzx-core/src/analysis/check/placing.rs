//! Where each layout of a mod goes in its original.

use std::collections::HashSet;

use crate::{
    Kind, Layout,
    project::source::{Cause, Error, Location, Pairing, Source},
};

/// What becomes of one layout of a mod. The numbers are positions among the original's layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placing {
    /// It takes the place of this one.
    Replaces(usize),
    /// It is a new file in the stage of this one, which is the stage file if there is any.
    Joins(usize),
    /// It is a new file where its path says.
    New,
    /// The original has this file several times, and nothing tells which is meant.
    Ambiguous,
    /// Nothing tells its stage.
    Stray,
}

type Side<'a> = &'a [(&'a Location, &'a Layout)];

/// Pairs the layouts of `source` by path. Those that merely lie in some folder, such as a lone
/// `Room44.arc`, go to the one stage of the original that is selected. An original of another
/// game is refused.
pub(crate) fn place(
    source: &Source,
    new: Side,
    old: Side,
    is_selected: impl Fn(&Location) -> bool,
) -> Result<Vec<Placing>, Error> {
    let games: HashSet<_> = old.iter().map(|it| it.1.game()).collect();
    if let Some((&(location, layout), (other, original))) = new.first().zip(old.first())
        && !new.iter().any(|it| games.contains(&it.1.game()))
    {
        let (found, expected) = (layout.game(), original.game());
        let cause = Cause::WrongGame { found, other: other.to_string(), expected };
        return Err(Error { file: location.to_string(), cause: Box::new(cause) });
    }
    let pairing = Pairing::new(old.iter().map(|it| it.0));
    let partners = new.iter().map(|it| pairing.find(it.0));
    let stage_of = |location: &Location| location.stage().map(str::to_lowercase);
    let known: HashSet<_> = old.iter().filter_map(|it| stage_of(it.0)).collect();
    let is_told = |location: &Location| {
        stage_of(location).is_some_and(|stage| {
            known.contains(&stage) || is_named_in(location, &stage, source.is_tree())
        })
    };

    let mut selected: Vec<_> = (0..old.len()).filter(|&it| is_selected(old[it].0)).collect();
    if selected.iter().map(|&it| stage_of(old[it].0)).collect::<HashSet<_>>().len() > 1 {
        selected.clear();
    }
    // A selection of one file places a lone layout whatever its name, and else only narrows.
    let is_picked = new.len() == 1 && selected.len() == 1;
    let home = selected.first().copied().filter(|_| !new.iter().any(|it| is_told(it.0)));
    let place = |(&(location, layout), partner): (&(&Location, &Layout), Option<usize>)| {
        if let Some(partner) = partner {
            return Placing::Replaces(partner);
        }
        let is_same_file = |&(other, original): &(&Location, &Layout)| {
            (other.room(), original.kind()) == (location.room(), layout.kind())
                && stage_of(other).is_some_and(|it| Some(it) == stage_of(location))
        };
        if old.iter().filter(|it| is_same_file(it)).count() > 1 {
            return Placing::Ambiguous;
        }
        let Some(home) = home.filter(|&home| old[home].1.game() == layout.game()) else {
            return if is_told(location) { Placing::New } else { Placing::Stray };
        };
        let fits = |&it: &usize| {
            let (other, kind) = (old[it].0, old[it].1.kind());
            let is_its_room =
                stage_of(other) == stage_of(old[home].0) && other.room() == location.room();
            layout.kind().is_none_or(|own| Some(own) == kind)
                && if is_picked { it == home } else { is_its_room }
        };
        match (0..old.len()).find(fits) {
            Some(partner) => Placing::Replaces(partner),
            None if location.room().is_some() && !is_picked => {
                let is_main = |it: &(&Location, &Layout)| {
                    it.1.kind() == Some(Kind::Stage) && stage_of(it.0) == stage_of(old[home].0)
                };
                Placing::Joins(old.iter().position(is_main).unwrap_or(home))
            }
            None => Placing::Stray,
        }
    };
    Ok(new.iter().zip(partners).map(place).collect())
}

/// Whether `stage` is more than the name of whatever folder or file the user keeps the layout in.
fn is_named_in(location: &Location, stage: &str, is_tree: bool) -> bool {
    let is_it = |name: &str| {
        name.strip_prefix(stage).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    is_tree && location.tree_path().to_lowercase().split('/').any(is_it)
        || location.path().to_lowercase().replace('\\', "/").contains(&format!("stage/{stage}/"))
}
