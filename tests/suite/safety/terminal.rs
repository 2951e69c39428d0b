//! Names from a file reach no spreadsheet or terminal as commands.

use super::*;

#[test]
fn no_cell_is_a_formula() {
    let actors = ["=1+1", "@SUM(A1)", "-A1"].map(|name| actor(name, 0, [-5.0, 0.0, 0.0], [0; 3]));
    let scratch = Scratch::with(&[("+a.dzr", &file(&[table("ACTR", &actors)]))]);
    let run = scratch.dzx("find chunk=ACTR +a.dzr --fields pos.x --tsv").ok();
    let cells: Vec<_> = run.stdout.split(['\t', '\n']).collect();
    for cell in ["'=1+1", "'@SUM(A1)", "'-A1", "'+a.dzr", "-5.0"] {
        assert!(cells.contains(&cell), "no {cell} in {run}");
    }
}

#[test]
fn bidirectional_controls_in_a_path_are_escaped() {
    let scratch =
        Scratch::with(&[("in/a\u{202E}b.dzr", &room(&[1.0])), ("in/c\u{2066}d.dzr", b"cut")]);
    for command in [
        "list in",
        "list in --json",
        "find name=Bk in --tsv",
        "verify in",
        "check in",
        "set 'in/a\u{202E}b.dzr' --where name=Bk pos.x=2 --in-place",
    ] {
        let run = scratch.dzx(command);
        let printed = run.stdout + &run.stderr;
        assert!(
            printed.contains("\\u") && !printed.contains(['\u{202E}', '\u{2066}']),
            "{command}: {printed}"
        );
    }
}
