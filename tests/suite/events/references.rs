//! Queries see into events, and editors follow names between layouts and events.

use dzx_core::{Kind, MemberKind, Project, xref};

use super::two_stages;
use crate::support::example;

#[test]
fn queries_pick_events_actors_actions_and_properties() {
    let scratch = two_stages();
    let queries = [
        "'event ~ \"g*\"'",
        "'event = door and actor = TIMEKEEPER'",
        "'stage = Isle and actor = CAMERA and Fovy = 60 and Timer > 10'",
        "'properties.Eye.x > 1000' --stage Cave",
        "'action = 001wait' --fields prm0,event",
        "'item = Telescope' --json",
        "'wait ~ \"Link.*\"'",
        "'list = actions' --by actor",
    ];
    let runs = queries.map(|query| scratch.dzx(&format!("find {query} game")).ok().to_string());
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn a_query_about_layouts_does_not_match_in_events() {
    let scratch = two_stages();
    for query in ["name = Link", "event != None", "event != 3"] {
        scratch.dzx(&format!("find '{query}' game --include events")).exits(1);
    }
    scratch.dzx("find 'properties.Timr = 3' game").fails("did you mean `properties.Timer`?");
}

#[test]
fn a_bare_property_says_how_to_search_events() {
    let scratch = two_stages();
    let run = scratch.dzx("find 'Timer > 10' game").exits(1);
    assert!(run.stderr.contains("write `properties.Timer`"), "{run}");
    scratch.dzx("find 'properties.Timer > 10' game").ok();
    for query in ["event = gift and Timer > 10", "pos.y > 10"] {
        let run = scratch.dzx(&format!("find '{query}' game")).exits(1);
        assert!(!run.stderr.contains("property"), "{run}");
    }
}

#[test]
fn the_address_of_a_match_picks_it_again() {
    let scratch = two_stages();
    for found in scratch.dzx("find 'list = actions' game --json").ok().json() {
        let address = found["address"].as_str().unwrap();
        assert_eq!(
            scratch.dzx(&format!("find '{address}' game --json")).ok().json(),
            std::slice::from_ref(&found)
        );
    }
}

#[test]
fn an_entry_leads_to_its_event_and_back() {
    let scratch = example();
    let found = scratch.dzx("find 'script = CoveView' game --by chunk").ok().stdout;
    assert_eq!(found, "chunk  count\nEVNT   1\nEVTS   1\n");

    let project = Project::open(scratch.path("game")).unwrap();
    let (index, documents) =
        (xref::Index::new(&project), project.including([MemberKind::Events]).load().documents);
    let [stage, list] = [Kind::Stage, Kind::Events]
        .map(|kind| documents.iter().find(|it| it.layout.kind() == Some(kind)).unwrap());
    let view = index.view(&stage.location, &stage.layout);
    let entry = stage.layout.chunk("EVNT").unwrap().entries().nth(1).unwrap();
    let site = xref::Site { chunk: None, entry, field: entry.field("name").unwrap() };
    let event = xref::target(&view, site).unwrap().spots.remove(0);
    assert_eq!(
        (&event.location, event.entry, &*event.label),
        (&list.location, Some((0, 1)), "ChestAppears")
    );
    assert_eq!(xref::choices(&view, site)[0].value, "\"CoveView\"");

    let view = index.view(&list.location, &list.layout);
    let back = xref::referrers(&view, &event);
    assert_eq!(
        Vec::from_iter(back.iter().map(|it| (&it.location, it.field))),
        [(&stage.location, Some("name"))]
    );

    let cove_view = list.layout.entries().next().unwrap().2;
    let spots = |items: &[(&str, usize)]| {
        let entry = cove_view.item(items).unwrap();
        let site = xref::Site { chunk: None, entry, field: entry.fields().next().unwrap() };
        xref::target(&view, site).map_or(Vec::new(), |it| it.spots)
    };
    assert_eq!(spots(&[("ends", 0)])[0].items, [("actors", 1), ("actions", 2)]);
    assert!(spots(&[("actors", 1)]).is_empty(), "Link's spawn points play no part");
}
