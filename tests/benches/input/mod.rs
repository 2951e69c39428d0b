//! The files that the benchmarks work on.
//!
//! `DZX_BENCH_CORPUS` may name a folder that holds any of these. Those that it lacks are generated.
//!
//! | Name | Holds |
//! |---|---|
//! | `wind-waker/`, `wind-waker.iso`, `wind-waker.rvz`, `wind-waker-text/` | an extracted disc, its images and its dump |
//! | `ocarina-of-time.z64` | a ROM |
//! | `wind-waker-room/`, and the same for each other game | one room |
//! | `wind-waker-loose/`, `twilight-princess-loose/`, `skyward-sword-loose/` | a game's layouts, as `sea/Room44/room.dzr` |
//! | `large/10000-actors.dzr`, `large/100000-actors.dzr` | one crowded room each |
//! | `large/plain/Room44.arc`, `large/compressed/Room44.arc` | one room archive of about 700 KB, with a floor of 10,000 triangles |
//! | `collision/` | loose DZBs of The Wind Waker |
//! | `full-size.iso` | a 1.4 GB image of The Wind Waker |

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../suite/build/mod.rs"]
pub mod build;
mod games;

use std::{
    env, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use build::{
    archive::{Files, Noise, rarc, yaz0},
    disc::{converted, gamecube},
};
use dzx_core::{Project, convert};
use tempfile::TempDir;

const FULL_SIZE: u64 = 1_459_978_240;

/// The user's files, and a folder for generated ones that is removed when this is dropped.
pub struct Corpus {
    given: Option<PathBuf>,
    scratch: TempDir,
}

impl Corpus {
    pub fn open() -> Self {
        let given = env::var_os("DZX_BENCH_CORPUS").map(PathBuf::from);
        assert!(given.as_deref().is_none_or(Path::is_dir), "DZX_BENCH_CORPUS names no folder");
        Self { given, scratch: TempDir::new().unwrap() }
    }

    /// Where a file or folder of the table above is.
    pub fn path(&self, name: &str) -> PathBuf {
        let given = self.given.as_ref().map(|folder| folder.join(name));
        given.filter(|path| path.exists()).unwrap_or_else(|| self.generated(name))
    }

    /// Removes the generated files now, since a static is never dropped.
    #[allow(dead_code, reason = "not every program needs it")]
    pub fn clear(&self) {
        fs::remove_dir_all(&self.scratch).unwrap();
    }

    #[allow(clippy::print_stderr, reason = "a figure means little without its input")]
    fn generated(&self, name: &str) -> PathBuf {
        let path = self.scratch.path().join(name);
        if !path.exists() {
            eprintln!("generating {name}");
            generate(self, name, &path);
        }
        path
    }
}

fn generate(corpus: &Corpus, name: &str, path: &Path) {
    let tree = |files: Files| files.iter().for_each(|(name, bytes)| write(&path.join(name), bytes));
    let archive = || {
        let (model, floor, room) = (Noise(1).model(500_000), games::hills(), games::crowd(480));
        rarc(&[("bdl/model.bdl", &model), ("dzb/room.dzb", &floor), ("dzr/room.dzr", &room)])
    };
    let room = |mut game: Files| tree(game.split_off(game.len() - 1));
    match name {
        "wind-waker" => tree(games::wind_waker_archives("files/res/Stage")),
        "wind-waker-loose" => tree(games::wind_waker()),
        "twilight-princess-loose" => tree(games::twilight_princess()),
        "skyward-sword-loose" => tree(games::skyward_sword()),
        "collision" => write(&path.join("room.dzb"), &games::hills()),
        "wind-waker-room" => room(games::wind_waker()),
        "twilight-princess-room" => room(games::twilight_princess()),
        "skyward-sword-room" => room(games::skyward_sword()),
        "ocarina-of-time-room" => write(&path.join("ydan_room_0.zroom"), &games::ocarina_room(0)),
        "ocarina-of-time.z64" => write(path, &games::ocarina_of_time()),
        "wind-waker.iso" => write(path, &image()),
        "wind-waker.rvz" => write(
            path,
            &converted(&image(), nod::common::Format::Rvz, nod::common::Compression::Zstandard(1)),
        ),
        "wind-waker-text" => {
            let game = Project::open(corpus.path("wind-waker")).unwrap();
            let dumps = convert::dump(&game, &Default::default()).into_iter().map(Result::unwrap);
            convert::plan_dumps(&game, dumps.collect(), path)
                .unwrap()
                .commit(&Default::default())
                .unwrap();
        }
        "large/10000-actors.dzr" => write(path, &games::crowd(10_000)),
        "large/100000-actors.dzr" => write(path, &games::crowd(100_000)),
        "large/plain/Room44.arc" => write(path, &archive()),
        "large/compressed/Room44.arc" => write(path, &yaz0(&archive())),
        "full-size.iso" => full_size_image(path),
        _ => panic!("no input is called {name}"),
    }
}

fn image() -> Vec<u8> {
    let archives = games::wind_waker_archives("res/Stage");
    let files: Vec<_> = archives.iter().map(|(name, bytes)| (&name[..], &bytes[..])).collect();
    gamecube("GZLE01", &files)
}

/// The filler is not zero, so that nothing can be gained by leaving holes in a copy.
fn full_size_image(path: &Path) {
    let start = image();
    let mut image = (&start[..]).chain(io::repeat(0xA5)).take(FULL_SIZE);
    let mut file = io::BufWriter::with_capacity(1 << 20, fs::File::create(path).unwrap());
    io::copy(&mut image, &mut file).unwrap();
    file.into_inner().unwrap().sync_all().unwrap();
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}
