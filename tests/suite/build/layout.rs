//! Layout files: `.dzr`, `.dzs` and `.bzs`.

/// Big-endian bytes, added field by field.
#[derive(Clone, Default)]
pub struct Be(pub Vec<u8>);

impl Be {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }

    pub fn u16(self, number: u16) -> Self {
        self.bytes(&number.to_be_bytes())
    }

    pub fn u32(self, number: u32) -> Self {
        self.bytes(&number.to_be_bytes())
    }

    pub fn f32s(self, numbers: &[f32]) -> Self {
        numbers.iter().fold(self, |bytes, number| bytes.u32(number.to_bits()))
    }

    /// Text in a field of `size` bytes.
    pub fn text(self, text: impl AsRef<[u8]>, size: usize) -> Self {
        self.bytes(text.as_ref()).bytes(&vec![0; size - text.as_ref().len()])
    }
}

/// One header and its body.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub magic: [u8; 4],
    pub count: u32,
    pub body: Vec<u8>,
    /// The places in `body` of 32-bit offsets from its start, which become file offsets.
    pub pointers: Vec<usize>,
}

pub fn chunk(magic: impl AsRef<[u8]>, count: u32, body: impl Into<Vec<u8>>) -> Chunk {
    let magic = magic.as_ref().try_into().unwrap();
    Chunk { magic, count, body: body.into(), pointers: Vec::new() }
}

pub fn table(magic: &str, entries: &[Vec<u8>]) -> Chunk {
    chunk(magic, entries.len() as u32, entries.concat())
}

/// An actor of The Wind Waker or Twilight Princess, with no set id.
pub fn actor(name: impl AsRef<[u8]>, params: u32, pos: [f32; 3], rot: [u16; 3]) -> Vec<u8> {
    let entry = Be::new().text(name, 8).u32(params).f32s(&pos);
    rot.into_iter().fold(entry, Be::u16).u16(0xFFFF).0
}

/// An [`actor`] with a scale, in tenths.
pub fn scaled(actor: Vec<u8>, scale: [u8; 3]) -> Vec<u8> {
    Be(actor).bytes(&scale).bytes(&[0xFF]).0
}

/// A spawn of The Wind Waker.
pub fn spawn(id: u8, room: u8, pos: [f32; 3]) -> Vec<u8> {
    actor("Link", 0xFFFF_0000 | u32::from(room), pos, [0, 0, 0xFF00 | u16::from(id)])
}

/// An exit of The Wind Waker.
pub fn exit(stage: &str, room: u8, spawn: u8) -> Vec<u8> {
    Be::new().text(stage, 8).bytes(&[spawn, room, 0, 0xFF]).0
}

/// The room settings of The Wind Waker.
pub fn room_settings() -> Chunk {
    chunk("FILI", 1, Be::new().u32(0x1FEC_7F80).f32s(&[0.0]).0)
}

/// The stage settings of The Wind Waker.
pub fn stage_settings(save_slot: u8) -> Chunk {
    let entry = Be::new().f32s(&[1.0, 160_000.0]).bytes(&[0, save_slot << 1]).u16(0x07F8);
    chunk("STAG", 1, entry.u32(0x0002_FF00).u32(0xFF00_1388).0)
}

/// `RTBL`, from the bytes of each list of rooms.
pub fn room_table(lists: &[&[u8]]) -> Chunk {
    let count = lists.len();
    let mut body =
        (0..count).fold(Be::new(), |body, index| body.u32((4 * count + 8 * index) as u32));
    let mut rooms = 12 * count;
    for list in lists {
        body = body.bytes(&[list.len() as u8, 0, 1, 0]).u32(rooms as u32);
        rooms += list.len();
    }
    let pointers = (0..count).flat_map(|index| [4 * index, 4 * count + 8 * index + 4]).collect();
    Chunk { pointers, ..chunk("RTBL", count as u32, body.bytes(&lists.concat()).0) }
}

/// `RPAT` and `RPPN`, from the points of each path.
pub fn paths(routes: &[&[[f32; 3]]]) -> [Chunk; 2] {
    let (mut heads, mut points) = (Vec::new(), Vec::new());
    for route in routes {
        let head = Be::new().u16(route.len() as u16).u16(0xFFFF).bytes(&[0xFF, 0, 0xFF, 0xFF]);
        heads.push(head.u32(16 * points.len() as u32).0);
        points.extend(route.iter().map(|point| Be::new().u32(u32::MAX).f32s(point).0));
    }
    [table("RPAT", &heads), table("RPPN", &points)]
}

/// How a `.dzr` or `.dzs` is laid out. The default is the ordinary way.
#[derive(Clone, Debug)]
pub struct Style {
    /// Header indexes in the order of their bodies, if not that of the headers.
    pub order: Vec<usize>,
    pub fill: u8,
    pub align: usize,
    pub trailer: Vec<u8>,
    pub end_align: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self { order: Vec::new(), fill: 0xFF, align: 4, trailer: Vec::new(), end_align: 32 }
    }
}

impl Style {
    /// The way of a room of Twilight Princess.
    pub fn twilight_room() -> Self {
        let trailer = [0, 16, 16, 16].repeat(2).into_iter().fold(Be::new(), Be::u32).0;
        Self { trailer, ..Self::default() }
    }

    pub fn file(&self, chunks: &[Chunk]) -> Vec<u8> {
        let mut file = Be::new().u32(chunks.len() as u32).bytes(&vec![0; 12 * chunks.len()]).0;
        for position in 0..chunks.len() {
            let index = self.order.get(position).copied().unwrap_or(position);
            let (Chunk { magic, count, body, pointers }, start) = (&chunks[index], file.len());
            let header = Be::new().bytes(magic).u32(*count).u32(start as u32).0;
            file[4 + 12 * index..][..12].copy_from_slice(&header);
            file.extend(body);
            for at in pointers.iter().map(|pointer| start + pointer) {
                file = poke(&file, at, &(word(&file, at) + start as u32).to_be_bytes());
            }
            pad(&mut file, self.align, self.fill);
        }
        file.extend(&self.trailer);
        pad(&mut file, self.end_align, self.fill);
        file
    }
}

/// An ordinary `.dzr` or `.dzs`.
pub fn file(chunks: &[Chunk]) -> Vec<u8> {
    Style::default().file(chunks)
}

/// Each header of a `.dzr` or `.dzs`: magic, count and offset.
pub fn headers(file: &[u8]) -> Vec<([u8; 4], u32, usize)> {
    let header =
        |at: usize| (word(file, at).to_be_bytes(), word(file, at + 4), word(file, at + 8) as usize);
    (0..word(file, 0) as usize).map(|index| header(4 + 12 * index)).collect()
}

/// The entries, each of `size` bytes, of the first chunk of a `.dzr` or `.dzs` with this magic.
pub fn entries<'a>(file: &'a [u8], magic: &str, size: usize) -> Vec<&'a [u8]> {
    let (_, count, offset) =
        headers(file).into_iter().find(|header| header.0 == magic.as_bytes()).unwrap();
    file[offset..].chunks(size).take(count as usize).collect()
}

/// An ordinary `.bzs`: `root`, then a `LAY ` that holds the chunks of each layer.
pub fn bzs(root: &[Chunk], layers: &[(usize, &[Chunk])]) -> Vec<u8> {
    let mut body = Be::new().u16(0).u16(0xFFFF).u32(0).0.repeat(29);
    for (layer, chunks) in layers {
        let slot =
            Be::new().u16(chunks.len() as u16).u16(0xFFFF).u32((body.len() - 8 * layer) as u32);
        body = poke(&body, 8 * layer, &slot.0);
        body.extend(node_table(chunks));
    }
    let nodes = [root, &[chunk("LAY ", 29, body)]].concat();
    let mut file = Be::new()
        .bytes(b"V001")
        .u16(nodes.len() as u16)
        .u16(0xFFFF)
        .u32(12)
        .bytes(&node_table(&nodes))
        .0;
    pad(&mut file, 32, 0xFF);
    file
}

fn node_table(chunks: &[Chunk]) -> Vec<u8> {
    let (mut nodes, mut bodies) = (Be::new(), Vec::new());
    for (index, chunk) in chunks.iter().enumerate() {
        let offset = 12 * (chunks.len() - index) + bodies.len();
        nodes = nodes.bytes(&chunk.magic).u16(chunk.count as u16).u16(0xFFFF).u32(offset as u32);
        bodies.extend(&chunk.body);
        pad(&mut bodies, 4, 0xFF);
    }
    nodes.bytes(&bodies).0
}

/// An actor of Skyward Sword.
pub fn object(name: &str, params: [u32; 2], pos: [f32; 3], id: u16) -> Vec<u8> {
    Be::new()
        .u32(params[0])
        .u32(params[1])
        .f32s(&pos)
        .bytes(&[0; 6])
        .u16(0xFC00 | id)
        .text(name, 8)
        .0
}

/// `OBJN` or `ARCN`.
pub fn names(magic: &str, names: &[&str]) -> Chunk {
    let (mut offsets, mut strings) = (Be::new(), Be::new());
    for name in names {
        offsets = offsets.u16((2 * names.len() + strings.0.len()) as u16);
        strings = strings.text(name, name.len() + 1);
    }
    chunk(magic, names.len() as u32, offsets.bytes(&strings.0).0)
}

/// A copy of `file` with `bytes` written at `at`.
pub fn poke(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

pub fn word(file: &[u8], at: usize) -> u32 {
    u32::from_be_bytes(file[at..at + 4].try_into().unwrap())
}

fn pad(bytes: &mut Vec<u8>, align: usize, fill: u8) {
    bytes.resize(bytes.len().next_multiple_of(align), fill);
}
