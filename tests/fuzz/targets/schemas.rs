//! Layouts stay exact under any schema that loads. Any other has a printable report.

#![no_main]

use dzx_core::{Game, Layout, Schemas, binary, schema::GameSchema, text};
use dzx_fuzz::{SAMPLES, assert_exact, assert_printable, build::Noise, read_as};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let schemas = match Schemas::with_texts([("input", source)]) {
        Ok(schemas) => schemas,
        Err(mistakes) => return assert_printable(&mistakes),
    };
    let Some(game) = Game::ALL.into_iter().find(|game| source.contains(&game.to_string())) else {
        return;
    };
    if let Some(sample) = SAMPLES.iter().find(|sample| sample.game() == game) {
        let (old, bytes) =
            (text::write(sample, &Default::default()), binary::write(sample).unwrap());
        let packed = text::pack("old", &old, schemas).unwrap_or_else(|error| panic!("{error}"));
        assert!(packed.bytes == bytes, "text from before the schema packs to the same bytes");
    }
    let mut noise = Noise(source.len() as u64 | 1);
    for layout in own_parts(schemas, game, source, &mut noise) {
        let Ok(mut bytes) = binary::write(&layout) else { continue };
        for _ in 0..4 {
            if let Ok(read) = binary::read(&bytes, &read_as(Some(game), None, schemas)) {
                assert_exact(&read, &bytes, schemas);
            }
            let at = noise.below(bytes.len());
            bytes[at] = noise.below(4) as u8;
        }
    }
});

/// Layouts with the chunks and actors that `source` names: at their defaults, and full of noise.
fn own_parts(schemas: Schemas, game: Game, source: &str, noise: &mut Noise) -> Vec<Layout> {
    let (schema, mut layouts) = (schemas.game(game), Vec::new());
    let mut defaults = Layout::empty(schemas, game, None);
    for name in source.split('"').skip(1).step_by(2).take(64) {
        if let Ok(table) = defaults.table_or_add(name, None) {
            let mut entry = table.add();
            let (record, size) = (entry.as_entry().record(), entry.as_entry().record().size());
            for list in record.lists() {
                _ = entry.list_mut(list.name()).map(|items| _ = items.add());
            }
            layouts.extend(from_hex(schemas, game, name, &noise.bytes(2 * size)));
        }
        if let Some((magic, bytes)) = noisy_actor(&mut defaults, schema, name, noise) {
            layouts.extend(from_hex(schemas, game, &magic, &bytes));
        }
    }
    layouts.push(defaults);
    layouts
}

/// Adds the actor to `layout`, and gives its chunk and two copies with noise in all but the name.
fn noisy_actor(
    layout: &mut Layout,
    schema: &'static GameSchema,
    name: &str,
    noise: &mut Noise,
) -> Option<(String, Vec<u8>)> {
    let holds_actors = |chunk: &&dzx_core::schema::ChunkSchema| {
        chunk.records().first().is_some_and(|record| record.actor_field().is_some())
    };
    let magic = schema.chunks().find(holds_actors)?.base().to_string();
    let actor = layout.table_or_add(&magic, None).ok()?.add_actor(name).ok()?;
    let actor = actor.as_entry();
    let name = actor.actor().and(actor.record().actor_field())?.bytes();
    let mut copy = || {
        let mut bytes = noise.bytes(actor.record().size());
        bytes[name.clone()].copy_from_slice(&actor.bytes()[name.clone()]);
        bytes
    };
    Some((magic, [copy(), copy()].concat()))
}

fn from_hex(schemas: Schemas, game: Game, magic: &str, bytes: &[u8]) -> Option<Layout> {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let text = format!(
        r#"(format: 1, game: {game}, chunks: [(magic: {magic:?}, count: 2, hex: "{hex}")])"#
    );
    Some(text::read("noise", &text, schemas).ok()?.layout)
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    dzx_fuzz::mutate_text(data, len, max_len, seed)
});
