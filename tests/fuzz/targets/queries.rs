//! Any query runs or has a printable report, and `not` matches exactly what it does not.

#![no_main]

use std::hint::black_box;

use dzx_core::query::{Place, Query, parse_columns};
use dzx_fuzz::{SAMPLES, assert_locatable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let layout = &SAMPLES[text.len() % SAMPLES.len()];
    if let Err(mistakes) = parse_columns(text) {
        assert_locatable(text, mistakes);
    }
    let query = match Query::parse(text) {
        Ok(query) => query,
        Err(mistakes) => return assert_locatable(text, mistakes),
    };
    let place = Place::new(layout, Some("sea"), Some(44));
    // The brackets may pass the limit of nesting.
    if let Ok(opposite) = Query::parse(&format!("not ({text})")) {
        assert!(place.sites(layout).all(|site| query.matches(&site) != opposite.matches(&site)));
    }
    for site in query.find(layout, place).iter().take(3) {
        black_box(query.columns().iter().flat_map(|column| column.cells(site)).count());
        assert!(Query::parse(&site.address()).unwrap().matches(site), "{}", site.address());
    }
    assert_locatable(text, query.check(&[layout.schema()]).err().unwrap_or_default());
    assert_locatable(text, query.warnings(&[layout.schema()]));
});
