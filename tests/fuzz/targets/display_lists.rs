//! The display lists found in any object lie inside it, in order.

#![no_main]

use dzx_core::ocarina::display_lists;

const COMMAND_SIZE: usize = 8;

libfuzzer_sys::fuzz_target!(|object: &[u8]| {
    let lists = display_lists(object);
    assert!(lists.is_sorted_by(|a, b| a.offset < b.offset));
    assert!(lists.iter().all(|list| list.offset + list.commands * COMMAND_SIZE <= object.len()));
});
