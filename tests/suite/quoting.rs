//! Command lines as cmd.exe passes them on, and as people type them without quotes.

use crate::support::{DZX, Run, Scratch, example};

fn run(scratch: &Scratch, words: &str) -> Run {
    Run::of(words.into(), scratch.command(DZX).args(words.split(' ')), b"")
}

#[test]
fn single_quotes_that_the_shell_kept_are_named_as_the_cause() {
    let scratch = example();
    for (words, cure) in [
        ("find 'name = Pig' game", "\"name = Pig\""),
        ("find 'name=Pig' game", "\"name=Pig\""),
        ("set game --where='name = Pig' pos.y=1 -o mod", "\"name = Pig\""),
        ("add game --room 0 --chunk ACTR '(name: Bk)' -o mod", "\"(name: Bk)\""),
        ("dump game -o 'my text'", "\"my text\""),
    ] {
        run(&scratch, words).fails("cmd.exe does not take as quotes").fails(cure);
    }
    assert!(!scratch.path("mod").exists());

    scratch.write("'room'", scratch.read("game/Cove/Room0.arc"));
    run(&scratch, "list 'room'").ok();
    run(&scratch, "find name='Pig' game").ok();
}

#[test]
fn a_query_without_quotes_is_named_as_the_cause() {
    let scratch = example();
    run(&scratch, "find name = Pig game").fails("`name = Pig` arrived in pieces");
    run(&scratch, "set game --where name=Pig pos.y += 5 -o mod").fails("\"pos.y += 5\"");
}

#[cfg(windows)]
#[test]
fn wildcards_are_expanded() {
    let scratch = example();
    let [wild, named] = ["game\\Cove\\Room*.arc", "game\\Cove\\Room0.arc game\\Cove\\Room1.arc"]
        .map(|files| run(&scratch, &format!("verify {files}")).ok().stdout);
    assert_eq!(wild, named);
    run(&scratch, "find name~kusa* game").ok();
}
