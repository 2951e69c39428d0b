//! The Wind Waker's `event_list.dat`, as far as the checks need it.

use std::collections::HashSet;

use crate::util::bytes::until_nul;

const EVENT_SIZE: usize = 0xB0;
const NAME_SIZE: usize = 0x20;

/// The names of its events, unless it is damaged.
pub(crate) fn names(list: &[u8]) -> Option<HashSet<Vec<u8>>> {
    let [offset, count, ..] = list.as_chunks().0 else { return None };
    let [offset, count] = [offset, count].map(|word| u32::from_be_bytes(*word) as usize);
    let events = list.get(offset..)?.get(..count.checked_mul(EVENT_SIZE)?)?;
    Some(events.chunks(EVENT_SIZE).map(|event| until_nul(&event[..NAME_SIZE]).to_vec()).collect())
}
