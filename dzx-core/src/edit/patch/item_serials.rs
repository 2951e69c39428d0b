//! Numbers that stay with the items of lists while others are added and removed around them.

use foldhash::HashMap;

use crate::analysis::query::Item;

/// The serials of new items start here, above every index.
const FIRST_NEW: usize = 1 << 31;

/// The chunk id and the serial of an entry.
type Owner = (usize, usize);

/// The way from an entry down to an item: the name of each list, and the serial of the item in it.
pub(super) type ItemPath = Vec<(&'static str, usize)>;

/// The serials of the items of one file. In a list that has never changed, they are the indexes.
#[derive(Clone, Default)]
pub(super) struct ItemSerials {
    lists: HashMap<(Owner, ItemPath, &'static str), Vec<usize>>,
    given: usize,
}

impl ItemSerials {
    pub fn path(&self, owner: Owner, within: &[Item]) -> ItemPath {
        within.iter().fold(Vec::new(), |mut path, item| {
            let serials = self.lists.get(&(owner, path.clone(), item.list.name()));
            let serial = serials.and_then(|it| it.get(item.index).copied());
            path.push((item.list.name(), serial.unwrap_or(item.index)));
            path
        })
    }

    /// The index that the last item of `path` has in its list, unless it has been removed.
    pub fn index_of(&self, owner: Owner, path: &[(&'static str, usize)]) -> Option<usize> {
        let (&(list, serial), above) = path.split_last()?;
        match self.lists.get(&(owner, above.to_vec(), list)) {
            Some(serials) => serials.iter().position(|&other| other == serial),
            None => Some(serial),
        }
    }

    /// Notes that `item` was added or removed, which left its list with `len` items.
    pub fn shift(
        &mut self,
        owner: Owner,
        within: &[Item],
        item: Item,
        (is_added, len): (bool, usize),
    ) {
        let (key, new) = ((owner, self.path(owner, within), item.list.name()), self.take(1));
        let before = if is_added { len - 1 } else { len + 1 };
        let serials = self.lists.entry(key).or_insert_with(|| (0..before).collect());
        if is_added {
            serials.insert(item.index.min(serials.len()), new);
        } else if item.index < serials.len() {
            serials.remove(item.index);
        }
    }

    /// Gives new serials to all `len` items of a list.
    pub fn renew(&mut self, owner: Owner, within: &[Item], list: &'static str, len: usize) {
        let first = self.take(len);
        self.lists.insert((owner, self.path(owner, within), list), (first..first + len).collect());
    }

    /// Skips the serials that another version of the file has given out.
    pub fn skip_serials_of(&mut self, other: &Self) {
        self.given = self.given.max(other.given);
    }

    fn take(&mut self, count: usize) -> usize {
        self.given += count;
        FIRST_NEW + self.given - count
    }
}
