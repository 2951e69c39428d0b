use dzx_core::ide;

use super::{Editor, applied};
use crate::support::{Scratch, example};

fn formatted(text: &str, indent: &str) -> String {
    let edit =
        Editor::new(Scratch::new()).create("a.ron", text).ask(|it, _| ide::format(it, indent));
    edit.map_or(text.into(), |edit| applied(&edit))
}

#[test]
fn a_dump_is_formatted_already_and_comes_back_from_one_line() {
    let scratch = example();
    scratch.dzx("dump game -o all --include collision").ok();
    for (name, dump) in scratch.files("all") {
        let dump = String::from_utf8(dump).unwrap();
        assert_eq!(formatted(&dump, "    "), dump, "{name}");
        if name.contains(".dzr") {
            let lines = Vec::from_iter(dump.lines().map(|line| line.split(" //").next().unwrap()));
            assert_eq!(
                formatted(&lines.concat().replace(", ", " ,"), "    "),
                lines.join("\n") + "\n"
            );
        }
    }
}

#[test]
fn comments_spelling_and_line_ends_stay() {
    let messy = "// 宝箱\nLayout( format : 2,game:WindWaker , // why\n\n\n  chunks:[ /* a */ (magic:\"ACTR\",entries:[
// above
(name:\"a//b\",pos:( 0x10,-1e3 ,2 /* z */, ),rot: (0,Deg( 90 ),0)) // after
,(name: r#\"B\"k\"#, // inside
pos:(0,0,0)) // last
])])   // end";
    let tidy = "// 宝箱
Layout(
\tformat: 2,
\tgame: WindWaker, // why

\tchunks: [ /* a */
\t\t(magic: \"ACTR\", entries: [
\t\t\t// above
\t\t\t(name: \"a//b\", pos: (0x10, -1e3, 2 /* z */), rot: (0, Deg(90), 0)), // after
\t\t\t(name: r#\"B\"k\"#, // inside
\t\t\t\tpos: (0, 0, 0)), // last
\t\t]),
\t],
) // end
";
    for end in ["\n", "\r\n"] {
        let [messy, tidy] = [messy, tidy].map(|text| text.replace('\n', end));
        assert_eq!(formatted(&messy, "\t"), tidy);
        assert_eq!(formatted(&tidy, "\t"), tidy);
    }
}

#[test]
fn a_patch_has_a_line_for_each_step() {
    let patch = r#"Patch(format:2,game:WindWaker,steps:[For(rows:[(a:1),(a:2)],steps:[Remove(where:"x  = 1")])])"#;
    let tidy = "Patch(
  format: 2,
  game: WindWaker,
  steps: [
    For(rows: [(a: 1), (a: 2)], steps: [
      Remove(where: \"x  = 1\"),
    ]),
  ],
)
";
    assert_eq!(formatted(patch, "  "), tidy);
}

#[test]
fn a_text_with_bad_syntax_is_left() {
    let text = "Layout(format:2,game:WindWaker,chunks:[(magic:)])";
    assert_eq!(formatted(text, "    "), text);
}
