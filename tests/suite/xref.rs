//! What a field can hold and where it leads, in the example game.

use dzx_core::{
    Project,
    xref::{self, Choice, Index, Site, View},
};

use crate::repo;

/// Asks about a field of an entry in a room of the example.
fn ask<T>(
    room: u8,
    (magic, index, field): (&str, usize, &str),
    question: fn(&View, Site) -> T,
) -> T {
    let project = Project::open(repo::path("examples/game")).unwrap();
    let (documents, xrefs) = (project.load().documents, Index::new(&project));
    let room = documents.iter().find(|it| it.location.room() == Some(room)).unwrap();
    let chunk = room.layout.chunk(magic).unwrap();
    let entry = chunk.entries().nth(index).unwrap();
    let site = Site { chunk: Some(chunk), entry, field: entry.field(field).unwrap() };
    question(&xrefs.view(&room.location, &room.layout), site)
}

fn lines(choices: &[Choice]) -> Vec<String> {
    choices.iter().map(|it| format!("{} {}", it.value, it.label)).collect()
}

#[test]
fn an_exit_takes_the_spawn_ids_of_its_destination() {
    assert_eq!(
        lines(&ask(1, ("SCLS", 0, "spawn_id"), xref::choices)),
        ["0 Link at (150, 60, 1100)", "1 Link at (1200, 402, 300)", "2 Link at (-300, 410, -1350)"]
    );
    assert_eq!(
        lines(&ask(1, ("SCLS", 0, "dest_room"), xref::choices)),
        ["0 ", "1 ", "None unused"]
    );
    let stages = lines(&ask(1, ("SCLS", 0, "dest_stage"), xref::choices));
    assert_eq!(stages[0], "\"Cove\" ");
    assert!(stages.iter().any(|it| it.starts_with("\"sea\"")));
}

#[test]
fn an_index_leads_into_the_stage_file_and_back() {
    let site = ("ACTR", 0, "event_index");
    assert_eq!(
        lines(&ask(1, site, xref::choices)),
        ["0 CoveView", "1 ChestAppears", "None unused"]
    );
    let back = ask(1, site, |view, site| {
        let target = xref::target(view, site).unwrap();
        assert_eq!((&*target.label, target.spots[0].location.room()), ("ChestAppears", None));
        xref::referrers(view, &target.spots[0])
    });
    assert_eq!(Vec::from_iter(back.iter().map(|it| it.field)), [Some("event_index")]);
}

#[test]
fn a_flag_leads_to_what_sets_it() {
    let site = ("ACTR", 1, "switch_to_check");
    let target = ask(1, site, xref::target).unwrap();
    assert_eq!(target.label, "set by Kbota_A, used by takara2");
    assert_eq!(target.spots[0].field, Some("switch_to_set"));
    assert_eq!(ask(1, site, xref::flag_users).len(), 3);
}

#[test]
fn a_flag_is_not_called_free_while_part_of_its_save_slot_is_missing() {
    let site = ("TRES", 0, "opened_flag");
    let flags = lines(&ask(1, site, xref::flag_choices));
    // The game's code sets 0, and the other room has 1.
    assert_eq!(flags[..2], ["3 may be free", "4 may be free"]);
    assert_eq!(flags.last().unwrap(), "2 used by takara2");
    assert_eq!(ask(1, site, xref::free_flag), None);
}
