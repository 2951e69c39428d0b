//! `dzx flags --free`

use dzx_core::flags::Free;
use serde::Serialize;

use super::Answer;
use crate::console::Console;

#[derive(Serialize)]
struct FreeReport<'a> {
    stage: Option<&'a str>,
    room: Option<u8>,
    kind: &'a str,
    stage_id: Option<u16>,
    flag: i64,
    scope: &'static str,
    run: i64,
    saved: bool,
    doubts: &'a [String],
}

impl Answer<'_> {
    /// Prints the runs of at `least` so many flags; or of them, the `only` flag.
    pub(super) fn print_free(
        &self,
        only: Option<i64>,
        least: i64,
        has_slot: bool,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let by_scope = self.report.free(least)?;
        if by_scope.values().all(|(_, runs)| runs.is_empty()) {
            console.answer_no();
            let is_elsewhere = has_slot && self.report.scopes().is_empty();
            console.note(if is_elsewhere {
                "nothing given has that save slot"
            } else {
                "nothing that fits is free"
            });
            return Ok(());
        } else if !console.is_json() {
            let ranges = by_scope.values().flat_map(|it| it.1.chunk_by(|a, b| a.doc == b.doc));
            let rows: Vec<_> = ranges.map(|runs| self.free_row(only, runs)).collect();
            console.table(&["scope", "kept", "count", "free"], &rows);
        } else {
            for (scope, (home, runs)) in &by_scope {
                let (doubts, room) = (&self.survey.doubts([scope]), scope.room());
                for Free { flags, saved, .. } in runs {
                    for flag in only.map_or(flags.start..=flags.end - least, |it| it..=it) {
                        console.json(&FreeReport {
                            stage: Some(&*home.stage).filter(|it| room.is_some() && !it.is_empty()),
                            room,
                            kind: self.report.kind(),
                            stage_id: home.slot,
                            flag,
                            scope: scope.kind(),
                            run: flags.end - flag,
                            saved: *saved,
                            doubts,
                        });
                    }
                }
            }
        }
        self.survey.doubts(by_scope.keys()).into_iter().for_each(|doubt| console.warning(doubt));
        console.note("event scripts, and game code that nobody has read, can use flags too");
        Ok(())
    }

    fn free_row(&self, only: Option<i64>, runs: &[Free]) -> [String; 4] {
        let ends = |free: &Free| only.map_or((free.flags.start, free.flags.end - 1), |it| (it, it));
        let spell = |(first, last)| {
            let [from, to] = [first, last].map(|flag| self.report.spell(flag));
            if first == last { from } else { format!("{from}-{to}") }
        };
        [
            runs[0].scope.to_string(),
            runs[0].doc.to_owned(),
            runs.iter().map(ends).map(|(first, last)| last + 1 - first).sum::<i64>().to_string(),
            runs.iter().map(ends).map(spell).collect::<Vec<_>>().join(", "),
        ]
    }
}
