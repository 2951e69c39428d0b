//! `dzx completions` and `dzx man`, and the licences that ship beside them.

use std::fs;

use crate::{repo, support::Scratch};

/// The commands that `dzx --help` lists.
fn commands(scratch: &Scratch) -> Vec<String> {
    let help = scratch.dzx("--help").ok().stdout;
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line[2..].split(' ').next());
    let commands: Vec<_> =
        names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect();
    assert!(commands.contains(&"dump".to_owned()), "{help}");
    commands
}

#[test]
fn every_shell_completes_every_command() {
    let scratch = Scratch::new();
    let commands = commands(&scratch);
    for shell in ["bash", "elvish", "fish", "PowerShell", "zsh"] {
        let script = scratch.dzx(&format!("completions {shell}")).ok().stdout;
        for word in commands.iter().map(String::as_str).chain(["in-place"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
    scratch.dzx("completions cmd").fails("powershell");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_an_option() {
    let scratch = Scratch::new();
    scratch.write("dzx.bash", scratch.dzx("completions bash").ok().stdout);
    let script = ". ./dzx.bash; COMP_WORDS=(dzx diff --ig); COMP_CWORD=2; _dzx dzx --ig diff; echo ${COMPREPLY[@]}";
    let run =
        crate::support::Run::of("bash".into(), scratch.command("bash").args(["-c", script]), b"");
    assert_eq!(run.ok().stdout, "--ignore-drift\n");
}

#[test]
fn every_command_has_a_manual_page() {
    let scratch = Scratch::new();
    scratch.dzx("man -o man1").ok();
    let (commands, pages) = (commands(&scratch), scratch.files("man1"));
    assert_eq!(pages.len(), 1 + commands.len());
    for command in commands {
        assert!(
            scratch
                .text(&format!("man1/dzx-{command}.1"))
                .contains(&format!(".TH dzx-{command} 1"))
        );
    }
    assert_eq!(scratch.dzx("man").ok().bytes, pages["dzx.1"]);
    assert_eq!(scratch.dzx("man pack").ok().bytes, pages["dzx-pack.1"]);
    scratch.dzx("man unpack").fails("there is no command `unpack`");

    scratch.edit("man1/dzx.1", ".TH dzx", ".TH older");
    scratch.dzx("man -o man1").fails("dzx.1");
    scratch.dzx("man -o man1 --force").ok();
    assert_eq!(scratch.files("man1"), pages);
}

#[test]
fn each_crate_has_the_licences() {
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        for member in ["schemas", "dzx-core", "dzx-cli"] {
            repo::assert_current(
                &format!("{member}/{licence}"),
                fs::read(repo::path(licence)).unwrap(),
            );
        }
    }
    // The licence of one source asks for its notice to go wherever the schemas do.
    repo::assert_current("schemas/CREDITS.md", fs::read(repo::path("CREDITS.md")).unwrap());
}
