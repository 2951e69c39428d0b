//! Invented games of about the retail size: some 650 layouts and 19,000 actors each.

use dzx_core::{Game, Schemas};

use super::build::{
    archive::{Files, Noise, rarc, yaz0},
    collision::{Surface, dzb, slab},
    events::event_list,
    layout::*,
    ocarina,
};

const STAGES: usize = 130;
const ROOMS: [u8; 4] = [0, 1, 2, 44];
/// In a room, outside its layers and on its one layer.
const ACTORS: [usize; 2] = [28, 8];

/// Places actors of every name that a game has, so that all of its classes are met.
struct Placer {
    names: Vec<&'static str>,
    noise: Noise,
}

impl Placer {
    fn new(game: Game) -> Self {
        let actors = Schemas::builtin().game(game).classes().flat_map(|class| &class.actors);
        Self { names: actors.map(|actor| &actor.name[..]).collect(), noise: Noise(1) }
    }

    fn spot(&mut self) -> [f32; 3] {
        [(); 3].map(|()| self.noise.below(800_000) as f32 / 97.0)
    }

    /// A name, a parameter word whose upper fields are "none", and a position.
    fn next(&mut self) -> (&'static str, u32, [f32; 3]) {
        let name = self.names[self.noise.below(self.names.len())];
        (name, 0xFFFF_FF00 | self.noise.below(256) as u32, self.spot())
    }

    fn actors(&mut self, magic: &str, count: usize) -> Chunk {
        let entry = |_| {
            let (name, params, pos) = self.next();
            actor(name, params, pos, [0, self.noise.below(0x1_0000) as u16, 0])
        };
        table(magic, &(0..count).map(entry).collect::<Vec<_>>())
    }

    /// The actors and paths of a room of The Wind Waker or Twilight Princess.
    fn furniture(&mut self) -> Vec<Chunk> {
        let [paths, points] = paths(&[&[(); 6].map(|()| self.spot())]);
        vec![self.actors("ACTR", ACTORS[0]), self.actors("ACT0", ACTORS[1]), paths, points]
    }

    /// A layer of Skyward Sword.
    fn layer(&mut self, count: usize) -> [Chunk; 2] {
        let (mut used, mut entries) = (Vec::new(), Vec::new());
        for id in 0..count {
            let (name, params, pos) = self.next();
            used.push(name);
            entries.push(object(name, [params, u32::MAX], pos, id as u16));
        }
        [names("OBJN", &used), table("OBJ ", &entries)]
    }
}

/// A room of The Wind Waker with so many actors.
pub fn crowd(count: usize) -> Vec<u8> {
    file(&[room_settings(), Placer::new(Game::WindWaker).actors("ACTR", count)])
}

/// A collision of 10,000 triangles.
pub fn hills() -> Vec<u8> {
    let lift = |[x, _, z]: [f32; 3]| [x, 400.0 * (x / 900.0).sin() * (z / 700.0).cos(), z];
    let square = |place: u16| {
        let [x, z] = [place % 71, place / 71].map(|step| 116.0 * f32::from(step));
        let level = slab([x, z], [x + 116.0, z + 116.0], 0.0, Surface::default());
        level.map(|(corners, surface)| (corners.map(lift), surface))
    };
    dzb(44, &(0..5000).flat_map(square).collect::<Vec<_>>())
}

pub fn wind_waker() -> Files {
    let mut placer = Placer::new(Game::WindWaker);
    let name = |stage: usize| if stage == 0 { "sea".into() } else { format!("S{stage}") };
    let mut files = Files::new();
    for stage in 0..STAGES {
        let settings = [stage_settings((stage % 16) as u8), room_table(&[&ROOMS])];
        files.push((format!("{}/Stage/stage.dzs", name(stage)), file(&settings)));
        for room in ROOMS {
            let mut chunks = vec![
                room_settings(),
                table("SCLS", &[exit(&name((stage + 1) % STAGES), room, 0)]),
                table("PLYR", &[spawn(0, room, placer.spot())]),
            ];
            chunks.extend(placer.furniture());
            files.push((format!("{}/Room{room}/room.dzr", name(stage)), file(&chunks)));
        }
    }
    files
}

/// [`wind_waker`] as archives under `folder`, of which every third is compressed.
pub fn wind_waker_archives(folder: &str) -> Files {
    let square = |index: u8| {
        let [x, z] = [index % 10, index / 10].map(|step| 850.0 * f32::from(step));
        let surface = Surface { exit: (index == 0).then_some(0), ..Surface::default() };
        slab([x, z], [x + 850.0, z + 850.0], 0.0, surface)
    };
    let floor: Vec<_> = (0..100).flat_map(square).collect();
    let archive = |(index, (path, layout)): (usize, (String, Vec<u8>))| {
        let (name, _) = path.rsplit_once('/').unwrap();
        let plain = match name.split_once("/Room") {
            Some((_, room)) => {
                let collision = dzb(room.parse().unwrap(), &floor);
                rarc(&[("dzb/room.dzb", &collision), ("dzr/room.dzr", &layout)])
            }
            None => rarc(&[("dat/event_list.dat", &event_list(&[])), ("dzs/stage.dzs", &layout)]),
        };
        (format!("{folder}/{name}.arc"), if index % 3 == 0 { yaz0(&plain) } else { plain })
    };
    wind_waker().into_iter().enumerate().map(archive).collect()
}

pub fn twilight_princess() -> Files {
    let mut placer = Placer::new(Game::TwilightPrincess);
    let mut files = Files::new();
    for stage in 0..STAGES {
        let settings = file(&[chunk("STAG", 1, [0; 0x3C]), room_table(&[&ROOMS])]);
        files.push((format!("F_SP{stage:03}/STG_00/stage.dzs"), settings));
        for room in ROOMS {
            let chunks = [vec![chunk("FILI", 1, [0; 0x20])], placer.furniture()].concat();
            let path = format!("F_SP{stage:03}/R{room:02}_00/room.dzr");
            files.push((path, Style::twilight_room().file(&chunks)));
        }
    }
    files
}

pub fn skyward_sword() -> Files {
    let mut placer = Placer::new(Game::SkywardSword);
    let mut files = Files::new();
    for stage in (0..STAGES).map(|stage| format!("F{stage:03}")) {
        let folder = format!("{stage}/{stage}_stg_l0");
        files.push((format!("{folder}/dat/stage.bzs"), bzs(&[chunk("STIF", 1, [0; 0x14])], &[])));
        for room in ROOMS {
            let [always, other] = ACTORS.map(|count| placer.layer(count));
            let layout = bzs(&[chunk("PLY ", 1, [0; 0x18])], &[(0, &always), (1, &other)]);
            files.push((format!("{folder}/rarc/{stage}_r{room:02}/dat/room.bzs"), layout));
        }
    }
    files
}

/// 20 actors, and 40 KB that stand for its mesh.
pub fn ocarina_room(seed: u16) -> Vec<u8> {
    let actors: Vec<_> = (0..20).map(|place| 0x20 + (seed * 7 + place) % 0x30).collect();
    [ocarina::room_of(&[0x0E], &actors), Noise(1).model(40_000)].concat()
}

/// 80 scenes of four rooms, which nearly fill the builder's table of files.
pub fn ocarina_of_time() -> Vec<u8> {
    let rooms = |scene: u8| (0..4).map(move |room| ocarina_room(u16::from(scene) * 4 + room));
    let rom = ocarina::Rom {
        compressed: true,
        objects: (1..50).map(|id| (id, Noise(1).model(0x10000))).collect(),
        actors: (0x20..0x50).map(|id| (id, 6, 1)).collect(),
        scenes: (0..80).map(|id| (id, 0, ocarina::dungeon(4), rooms(id).collect())).collect(),
        ..ocarina::Rom::default()
    };
    rom.z64()
}
