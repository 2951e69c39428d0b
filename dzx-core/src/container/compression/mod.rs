//! Nintendo's compressed streams.
//!
//! Each is a run of tokens: a literal byte, or a copy of earlier output. Yaz0 and LZ11 differ only
//! in what [`codec::Codec`] describes, and share the decoder, the encoder and the splice.

mod bits;
mod codec;
mod decode;
mod matcher;
mod spans;
mod sparse;
mod splice;
mod tokens;
mod trailer;
mod yay0;

use std::{cell::RefCell, ops::Range};

use super::Error;
use crate::diagnostic::Cause;
use codec::{Codec, Lz11, Yaz0};
use sparse::Sparse;

/// Gives a range of a file's bytes.
pub(crate) type Ranges<'a> = Box<dyn Fn(Range<usize>) -> Result<Vec<u8>, Cause> + 'a>;

/// How far back a copy can reach.
const WINDOW: usize = 0x1000;
/// The shortest copy.
const MIN_COPY: usize = 3;

/// A kind of compression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(super) enum Compression {
    /// Used from the Nintendo 64 to the Wii U.
    Yaz0,
    /// An older relative of Yaz0, which the GameCube games also load.
    Yay0,
    /// Used by Skyward Sword, in files that end with `.LZ`.
    Lz11,
}

/// Decodes a bare compressed stream. Bytes after its end are ignored.
///
/// # Errors
/// If the bytes are no such stream, are damaged, or declare more than 256 MiB.
pub fn decompress(bytes: &[u8]) -> Result<Vec<u8>, Cause> {
    Ok(Compression::of(bytes).ok_or(Error::NotCompressed)?.decode(bytes)?.data)
}

/// A stream's contents, with an index that makes re-encoding an edit cheap.
pub(super) struct Decoded {
    pub compression: Compression,
    pub data: Vec<u8>,
    index: decode::Index,
}

impl Compression {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'Y', b'a', b'z', b'0', ..] => Some(Self::Yaz0),
            [b'Y', b'a', b'y', b'0', ..] => Some(Self::Yay0),
            [Lz11::SIGNATURE, ..] => Some(Self::Lz11),
            _ => None,
        }
    }

    pub(super) fn decode(self, stream: &[u8]) -> Result<Decoded, Error> {
        let (data, index) = match self {
            Self::Yaz0 => decode::decode::<Yaz0>(stream)?,
            Self::Lz11 => decode::decode::<Lz11>(stream)?,
            Self::Yay0 => (yay0::decode(stream, usize::MAX)?.0, decode::Index::default()),
        };
        Ok(Decoded { compression: self, data, index })
    }

    /// The size of a stream's contents, and a way to decode only some of them.
    pub(super) fn ranges(self, stream: Vec<u8>) -> Result<(usize, Ranges<'static>), Error> {
        fn sparse<C: Codec + 'static>(stream: Vec<u8>) -> Result<(usize, Ranges<'static>), Error> {
            let sparse = Sparse::<C>::new(stream)?;
            let (size, sparse) = (sparse.size, RefCell::new(sparse));
            Ok((size, Box::new(move |range| Ok(sparse.borrow_mut().read(range)?))))
        }
        match self {
            Self::Yaz0 => sparse::<Yaz0>(stream),
            Self::Lz11 => sparse::<Lz11>(stream),
            Self::Yay0 => {
                let data = self.decode(&stream)?.data;
                Ok((data.len(), Box::new(move |range| Ok(data[range].to_vec()))))
            }
        }
    }

    /// A new stream. Only a Yaz0 header has room for the `alignment` that its contents need.
    pub(super) fn encode(self, data: &[u8], alignment: u32) -> Result<Vec<u8>, Error> {
        match self {
            Self::Yaz0 => {
                let header = [*b"Yaz0", [0; 4], alignment.to_be_bytes(), [0; 4]];
                splice::encode::<Yaz0>(header.as_flattened(), data)
            }
            Self::Lz11 => splice::encode::<Lz11>(&[0; 4], data),
            Self::Yay0 => yay0::encode_like(b"Yay0\0\0\0\0\0\0\0\0\0\0\0\0", data),
        }
    }

    /// Enough of the contents to hold a signature, from the first bytes of a stream.
    pub(super) fn decode_start(self, head: &[u8]) -> Result<Vec<u8>, Error> {
        const SIGNATURE: usize = 4;
        match self {
            Self::Yaz0 => decode::decode_start::<Yaz0>(head, SIGNATURE),
            Self::Lz11 => decode::decode_start::<Lz11>(head, SIGNATURE),
            Self::Yay0 => Ok(yay0::decode(head, SIGNATURE)?.0),
        }
    }
}

impl Decoded {
    /// Encodes `data` with the header and trailer of `stream`, which `self` was decoded from. The
    /// result is verified by decoding it.
    pub fn encode_changed(&self, stream: &[u8], data: &[u8]) -> Result<Vec<u8>, Error> {
        match self.compression {
            Compression::Yaz0 => splice::splice::<Yaz0>(stream, self, data),
            Compression::Lz11 => splice::splice::<Lz11>(stream, self, data),
            Compression::Yay0 => yay0::encode_like(stream, data),
        }
    }
}
