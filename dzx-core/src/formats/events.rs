//! The Wind Waker's `event_list.dat`, of which only the names of the events are read.

use std::collections::HashSet;

use super::{Member, MemberKind, Outgoing, ReadOptions};
use crate::{diagnostic::Cause, util::bytes::until_nul};

const EVENT_SIZE: usize = 0xB0;
const NAME_SIZE: usize = 0x20;

pub(crate) struct EventList {
    names: HashSet<Vec<u8>>,
}

impl EventList {
    pub fn contains(&self, name: &[u8]) -> bool {
        self.names.contains(name)
    }
}

impl Member for EventList {
    const KIND: MemberKind = MemberKind::Events;

    fn read(bytes: &[u8], _: &ReadOptions) -> Result<Self, Cause> {
        let events = || {
            let [offset, count] =
                bytes.as_chunks().0.first_chunk()?.map(|word| u32::from_be_bytes(word) as usize);
            bytes.get(offset..)?.get(..count.checked_mul(EVENT_SIZE)?)
        };
        let events = events().ok_or_else(|| Cause::refused("its events run past its end"))?;
        let names = events.chunks(EVENT_SIZE).map(|event| until_nul(&event[..NAME_SIZE]).to_vec());
        Ok(Self { names: names.collect() })
    }

    fn outgoing(&self) -> Vec<Outgoing<'_>> {
        // A script names actors and stages, and never an entry's position.
        Vec::new()
    }
}
